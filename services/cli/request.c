#include "services/cli/request.h"

#include "lib/base/backoff.h"
#include "lib/base/clock.h"
#include "proto/contract/limits.h"
#include "services/cli/view/output.h"

#include <semaphore.h>

enum { RETRY_FIRST_MS = 250, RETRY_CAP_MS = 2000 };

enum peer request_peer(const char *method)
{
    return g_str_has_prefix(method, STOCK_METHOD("")) ? PEER_STOCK : PEER_ORDER;
}

static void count_answer(const ProtobufCMessage *reply, void *call)
{
    (void)reply;
    sem_post(((struct rpc_outcall *)call)->context);
}

static void start(struct cli *cli, struct arena *arena, struct request *request, sem_t *answers)
{
    /* Answers come on several threads, so each has an arena of its own. */
    struct arena *own = INNER_ARENA(arena);
    request->call = (struct rpc_outcall){own, cli_deadline_ms(cli), .context = answers};
    struct bytes body;
    rpc_client *client = request->client ? request->client : cli_client(cli, request->peer);
    if (client && json_to_msgpack(own, request->body, &body, &cli->status)) {
        rpc_client_send(client, request->method, body, count_answer, &request->call);
    } else {
        request->call.status = cli->status;
        sem_post(answers);
    }
}

/* Even a command that does not retry asks another replica, which may have its database. */
static bool is_worth_a_retry(const struct cli *cli, const struct request *request)
{
    enum code code = request->call.status.code;
    return cli->retries > 0 ? code_is_retryable(code)
                            : code == CODE_UNAVAILABLE && !request->client &&
                                  strchr(cli->options.urls[request->peer], ',');
}

void request_send_all(struct cli *cli, struct arena *arena, struct request *requests, size_t count)
{
    struct backoff backoff = {RETRY_FIRST_MS, RETRY_CAP_MS};
    sem_t answers;
    sem_init(&answers, 0, 0);
    for (int retry = 0; retry <= MAX(cli->retries, 1); retry++) {
        size_t awaited = 0;
        for (size_t i = 0; i < count; i++) {
            if (retry > 0 && !is_worth_a_retry(cli, &requests[i]))
                continue;
            if (awaited++ == 0 && retry > 0)
                clock_sleep_ms(backoff_next_ms(&backoff));
            start(cli, arena, &requests[i], &answers);
        }
        while (awaited > 0)
            awaited -= sem_wait(&answers) == 0;
    }
    sem_destroy(&answers);
}

json_t *request_reply(struct cli *cli, const struct request *request)
{
    const struct rpc_outcall *call = &request->call;
    struct status unreadable;
    json_t *envelope = json_from_msgpack(call->arena, call->envelope, &unreadable);
    if (call->status.code != CODE_OK) {
        json_t *details = json_object_get(envelope, "details");
        cli->status = call->status;
        cli->details = json_is_object(details) ? json_build(&cli->arena, "O", details) : NULL;
        return NULL;
    }
    if (!envelope) {
        status_set(&cli->status, CODE_UNKNOWN, "cannot read the reply: %s", unreadable.message);
        return NULL;
    }
    json_t *body = json_object_get(envelope, "body");
    return json_is_object(body) ? body : json_build(call->arena, "{}");
}

json_t *request_send(struct cli *cli, struct arena *arena, const char *method, json_t *body)
{
    struct request request = {request_peer(method), method, body};
    request_send_all(cli, arena, &request, 1);
    return request_reply(cli, &request);
}

json_t *request_levels(struct cli *cli, struct arena *arena, const json_t *skus)
{
    json_t *levels = json_build(arena, "[]");
    for (size_t first = 0, most = LIMIT_KEYS; first < json_array_size(skus);) {
        size_t size = MIN(most, json_array_size(skus) - first);
        json_t *some = json_array();
        for (size_t i = first; i < first + size; i++)
            json_array_append(some, json_array_get(skus, i));
        const json_t *reply =
            request_send(cli, arena, STOCK_METHOD("Get"), json_build(arena, "{so}", "skus", some));
        if (reply) {
            json_array_extend(levels, json_object_get(reply, "levels"));
            first += size;
        } else if (size > 1 && status_is_too_large(&cli->status)) {
            /* SKUs that are in many warehouses may not fit in one reply. */
            most = size / 2;
        } else {
            return NULL;
        }
    }
    return levels;
}

bool request_stock_time(struct cli *cli, int64_t *now_ms)
{
    const json_t *reply =
        request_send(cli, &cli->arena, STOCK_METHOD("Ping"), json_build(&cli->arena, "{}"));
    *now_ms = member_number(reply, "now_ms");
    return reply != NULL;
}

enum exit_status request_show(struct cli *cli, const json_t *reply)
{
    if (!reply)
        return failure_report(cli);
    cli->reply = reply;
    if (cli->options.is_json)
        output_json(reply);
    else
        cli->command->view(cli, reply);
    return EXIT_DONE;
}

enum exit_status request_run(struct cli *cli)
{
    return request_show(cli, request_send(cli, &cli->arena, cli->command->method, cli->given));
}
