#include "lib/rpc/client.h"

#include "lib/base/clock.h"
#include "lib/rpc/bundler.h"
#include "lib/rpc/envelope.h"
#include "lib/rpc/reflection.h"
#include "lib/rpc/tokens.h"
#include "lockstock/rpc/v1/overload.pb-c.h"

#include <semaphore.h>

struct rpc_client {
    /* First, so that a stub finds its client. */
    ProtobufCService stub;
    struct arena arena;
    const char **method_names;
    struct bytes token;
    pool *pool;
    bool is_foreign;
};

struct pending {
    /* First, so that its `done` finds the call. */
    struct exchange exchange;
    struct rpc_outcall *call;
    /* NULL leaves the reply packed. */
    const ProtobufCMessageDescriptor *reply_type;
    ProtobufCClosure done;
    sem_t *is_done;
};

static void read_answer(const struct pending *pending, struct bytes answer)
{
    struct rpc_outcall *call = pending->call;
    /* Whoever reads a packed reply parses it, and once is enough. */
    if (!pending->reply_type && envelope_looks_ok(answer))
        call->status = (struct status){CODE_OK};
    else if (!envelope_decode_reply(call->arena, answer, pending->reply_type, &call->reply,
                                    &call->status))
        return;
    if (!call->reply)
        call->envelope = arena_bytes(call->arena, answer);
}

static void complete(struct exchange *exchange, struct bytes answer, const struct status *failure)
{
    struct pending pending = *(struct pending *)exchange;
    g_free(exchange);
    if (failure)
        pending.call->status = *failure;
    else
        read_answer(&pending, answer);
    if (!failure && pending.call->status.code == CODE_UNAVAILABLE)
        endpoint_shun(pending.exchange.carrier);
    /* The server's own timer may run out just before ours. */
    if (!failure && pending.call->status.code == CODE_DEADLINE_EXCEEDED)
        endpoint_note_late(pending.exchange.carrier);
    if (pending.done)
        pending.done(pending.call->reply, pending.call);
    else
        sem_post(pending.is_done);
}

static void begin_request(rpc_client *client, struct encoder *encoder, const char *method,
                          const struct rpc_outcall *call)
{
    struct request_envelope envelope = {
        .method = bytes_of(method),
        .token = call->token ? bytes_of(call->token) : client->token,
        .traceparent = bytes_of(call->traceparent ? call->traceparent : ""),
        .timeout_ms = MAX(call->deadline_ms - clock_now_ms(), 1),
    };
    encoder_open(encoder);
    envelope_begin_request(encoder, &envelope);
}

static bool is_sendable(const struct exchange *exchange, struct status *status)
{
    /* Refused here, because a server would close the connection on one that is far too big. */
    if (nng_msg_len(exchange->request) > DOCUMENT_MAX_SIZE)
        return status_too_large(status, "the request has %zu bytes; the limit is 4 MiB",
                                nng_msg_len(exchange->request));
    return exchange->deadline_ms > clock_now_ms() ||
           status_set(status, CODE_DEADLINE_EXCEEDED, "the time ran out before the call was sent");
}

static void send_request(rpc_client *client, struct encoder *encoder,
                         const ProtobufCMessageDescriptor *reply_type, ProtobufCClosure done,
                         struct rpc_outcall *call)
{
    sem_t is_done;
    if (!done)
        sem_init(&is_done, 0, 0);
    call->reply = NULL;
    call->envelope = (struct bytes){0};
    struct pending *pending = g_new(struct pending, 1);
    *pending = (struct pending){{transport_message(encoder), call->deadline_ms, complete},
                                call,
                                reply_type,
                                done,
                                &is_done};

    struct status failure;
    if (!is_sendable(&pending->exchange, &failure)) {
        nng_msg_free(pending->exchange.request);
        complete(&pending->exchange, (struct bytes){0}, &failure);
    } else if (done && !client->is_foreign) {
        bundler_send(client->pool, &pending->exchange);
    } else {
        pool_send(client->pool, &pending->exchange);
    }
    if (done)
        return;
    while (sem_wait(&is_done) != 0)
        continue;
    sem_destroy(&is_done);
}

static void invoke(ProtobufCService *stub, unsigned index, const ProtobufCMessage *request,
                   ProtobufCClosure done, void *call)
{
    rpc_client *client = (rpc_client *)stub;
    struct encoder encoder;
    begin_request(client, &encoder, client->method_names[index], call);
    encode_request(&encoder, request);
    send_request(client, &encoder, stub->descriptor->methods[index].output, done, call);
}

void rpc_client_send(rpc_client *client, const char *method, struct bytes body,
                     ProtobufCClosure done, struct rpc_outcall *call)
{
    struct encoder encoder;
    begin_request(client, &encoder, method, call);
    encode_packed(&encoder, body);
    send_request(client, &encoder, NULL, done, call);
}

rpc_client *rpc_client_open(const struct rpc_client_config *config, struct status *status)
{
    pool *pool = pool_open(config->urls, &config->tls, !config->is_foreign, status);
    if (!pool)
        return NULL;
    rpc_client *client = g_new(rpc_client, 1);
    *client = (rpc_client){
        .stub = {config->service, invoke, NULL}, .pool = pool, .is_foreign = config->is_foreign};
    client->token = arena_bytes(&client->arena, tokens_first(config->tokens ? config->tokens : ""));
    client->method_names = ARENA_ARRAY(&client->arena, const char *, config->service->n_methods);
    for (unsigned i = 0; i < config->service->n_methods; i++)
        client->method_names[i] = reflection_method_name(&client->arena, config->service, i);
    return client;
}

ProtobufCService *rpc_client_stub(rpc_client *client)
{
    return &client->stub;
}

void rpc_client_stop(rpc_client *client)
{
    if (client)
        pool_stop(client->pool);
}

void rpc_client_free(rpc_client *client)
{
    if (!client)
        return;
    pool_free(client->pool);
    arena_clear(&client->arena);
    g_free(client);
}

const void *rpc_outcall_details(const struct rpc_outcall *call,
                                const ProtobufCMessageDescriptor *type)
{
    struct status ignored;
    struct document document;
    if (!document_open(&document, call->envelope, DOCUMENT_MAX_VALUES, &ignored))
        return NULL;
    const void *details = decode_object(call->arena, type, document_find(&document.root, "details"),
                                        DECODE_TOLERANT, &ignored);
    document_close(&document);
    return details;
}

int64_t rpc_outcall_retry_after_ms(const struct rpc_outcall *call)
{
    const Rpc__Overload *overload = call->status.code == CODE_RESOURCE_EXHAUSTED
                                        ? rpc_outcall_details(call, &rpc__overload__descriptor)
                                        : NULL;
    return overload ? CLAMP(overload->retry_after_ms, 0, MINUTE_MS) : 0;
}
