#include "grpc/health/v1/health.pb-c.h"
#include "lib/codec/encode.h"
#include "lib/codec/json.h"
#include "lockstock/v1/stock.pb-c.h"
#include "services/cli/failure.h"
#include "services/cli/request.h"
#include "services/cli/status/commands.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"

#include <semaphore.h>

static const struct column columns[] = {
    {"SERVICE", "name", CELL_TEXT},
    {"STATUS", "status", CELL_TEXT},
    {"URL", "url", CELL_TEXT},
    {"CAUSE", "cause", CELL_TEXT},
    {0},
};

/* An arena each, because the answers come on other threads. */
struct probe {
    struct arena arena;
    struct rpc_outcall call;
};

static void end_probe(const ProtobufCMessage *reply, void *call)
{
    (void)reply;
    sem_post(((struct rpc_outcall *)call)->context);
}

/* All at once, so that two silent services cost one timeout. */
static void ask_all(struct cli *cli, struct probe *probes)
{
    sem_t answers;
    sem_init(&answers, 0, 0);
    for (enum peer peer = 0; peer < PEER_COUNT; peer++) {
        struct probe *probe = &probes[peer];
        /* By name, so that a URL which leads to the other service is not called healthy. */
        Rpc__HealthCheckRequest request = RPC__HEALTH_CHECK_REQUEST__INIT;
        request.service = rpc_client_stub(cli->clients[peer])->descriptor->name;
        probe->call =
            (struct rpc_outcall){&probe->arena, cli_deadline_ms(cli), .context = &answers};
        rpc_client_send(cli->clients[peer], "grpc.health.v1.Health/Check",
                        encode_to_arena(&probe->arena, &request.base), end_probe, &probe->call);
    }
    for (int left = PEER_COUNT; left > 0;)
        left -= sem_wait(&answers) == 0;
    sem_destroy(&answers);
}

/* Returns a new reference. */
static json_t *describe(struct cli *cli, enum peer peer, struct rpc_outcall *call)
{
    const json_t *answer = call->status.code == CODE_OK
                               ? json_from_msgpack(call->arena, call->envelope, &call->status)
                               : NULL;
    const json_t *body = json_object_get(answer, "body");
    const char *silence = call->envelope.size > 0 ? "UNKNOWN" : "UNREACHABLE";
    return json_pack("{ss ss ss ss}", "name", peer_name(peer), "status",
                     body ? member_text(body, "status") : silence, "url", cli_url(cli, peer),
                     "cause", body ? member_text(body, "cause") : call->status.message);
}

static void warn(json_t *warnings, const char *text)
{
    json_array_append_new(warnings, json_string(text));
}

/* Orders go on without these, so they do not count as health. Asking needs the token. */
static void find_stalled_releases(struct cli *cli, json_t *warnings)
{
    Ls__StatsRequest request = LS__STATS_REQUEST__INIT;
    const json_t *stats = request_send(cli, &cli->arena, STOCK_METHOD("Stats"), &request.base);
    if (!stats) {
        if (*cli->options.token)
            warn(warnings,
                 arena_printf(&cli->arena, "The broker and the worker could not be checked: %s: %s",
                              code_name(cli->status.code), cli->status.message));
        return;
    }
    if (!json_is_true(json_object_get(stats, "is_broker_reachable")))
        warn(warnings, "No stock is being released or deducted: the broker is unreachable.");
    else if (member_number(stats, "workers") == 0)
        warn(warnings, "No stock is being released or deducted: no release worker is consuming.");
    if (member_number(stats, "parked_messages") > 0)
        warn(warnings,
             "The worker has given up on some messages. See them with: lockstock parked list");
}

static enum exit_status run(struct cli *cli)
{
    if (!cli_client(cli, PEER_ORDER) || !cli_client(cli, PEER_STOCK))
        return failure_report(cli);
    struct probe probes[PEER_COUNT] = {0};
    ask_all(cli, probes);

    json_t *services = json_adopt(&cli->arena, json_array());
    bool is_healthy = true;
    for (enum peer peer = 0; peer < PEER_COUNT; peer++) {
        json_t *service = describe(cli, peer, &probes[peer].call);
        is_healthy &= text_equal(member_text(service, "status"), "SERVING");
        json_array_append_new(services, service);
        arena_clear(&probes[peer].arena);
    }

    json_t *warnings = json_adopt(&cli->arena, json_array());
    if (is_healthy)
        find_stalled_releases(cli, warnings);

    if (cli->options.is_json) {
        output_json(json_adopt(&cli->arena, json_pack("{sb sO sO}", "healthy", is_healthy,
                                                      "services", services, "warnings", warnings)));
    } else {
        table_print_rows(stdout, columns, services);
        for (size_t i = 0; i < json_array_size(warnings); i++)
            output_note("%s", json_string_value(json_array_get(warnings, i)));
        if (!is_healthy)
            output_note("Check the URL of a service that is not SERVING, with its scheme (tcp or "
                        "tls+tcp), then read its log.");
    }
    return is_healthy ? EXIT_DONE : EXIT_UNREACHABLE;
}

const struct command status_command = {
    .name = "status",
    .operands = "",
    .summary = "Check that both services can do their work",
    .description = "Exits with 0 if both are SERVING, and with 3 if not. It needs no token;\n"
                   "with one, it also says if the broker or the release worker is missing.",
    .examples = EXAMPLES("lockstock status --timeout 2s"),
    .run = run,
};
