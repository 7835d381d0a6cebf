#include "lib/rpc/call.h"

#include "lib/base/log.h"
#include "lib/base/metrics.h"
#include "lib/rpc/envelope.h"
#include "lib/rpc/route.h"
#include "lib/rpc/trace.h"

static const struct metric calls_total = {
    "lockstock_calls_total", METRIC_COUNTER, "Calls answered.", {"method", "code"}};
static const struct metric call_duration = {"lockstock_call_duration_seconds",
                                            METRIC_HISTOGRAM,
                                            "The time from admitting a call to its answer.",
                                            {"method"},
                                            metric_seconds_bounds};

struct running_call {
    struct rpc_call call;
    struct route *route;
    struct return_path path;
    size_t admitted_memory;
    enum code code;
    nng_msg *answer;
    int64_t started_us;
};

void route_count(const struct route *route, enum code code, int calls)
{
    metric_add(&calls_total, LABELS(route ? route->name : "unknown", code_name(code)), calls);
}

void route_announce(const struct route *route)
{
    static const enum code codes[] = {
        CODE_OK,       CODE_DEADLINE_EXCEEDED, CODE_RESOURCE_EXHAUSTED,
        CODE_INTERNAL, CODE_UNAVAILABLE,       CODE_DATA_LOSS};
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        route_count(route, codes[i], 0);
}

static void measure(const struct running_call *running)
{
    int64_t now_us = g_get_monotonic_time();
    int64_t spent_us = now_us - running->started_us;
    /* Past its deadline, that is what the caller has been told. */
    bool is_late = now_us / 1000 >= running->call.deadline_ms;
    route_count(running->route, is_late ? CODE_DEADLINE_EXCEEDED : running->code, 1);
    metric_observe(&call_duration, LABELS(running->route->name), (double)spent_us / G_USEC_PER_SEC);
    admission_note_duration(&running->route->load, spent_us);
}

bool rpc_reserve(struct rpc_call *call, size_t memory, struct status *status)
{
    struct running_call *running = (struct running_call *)call;
    struct route *route = running->route;
    size_t held = running->admitted_memory;
    if (memory > held && !admission_grow(route->admission, &route->load, held, memory - held))
        return status_set(status, CODE_RESOURCE_EXHAUSTED,
                          "too many large calls of %s are in flight; pause, and send the same "
                          "request again",
                          route->name);
    running->admitted_memory = MAX(held, memory);
    return true;
}

static void prepare(struct rpc_call *call, enum code code, nng_msg *answer)
{
    struct running_call *running = (struct running_call *)call;
    if (nng_msg_len(answer) > DOCUMENT_MAX_SIZE) {
        struct status status;
        status_too_large(&status, RPC_REPLY_TOO_LARGE);
        nng_msg_free(answer);
        answer = transport_error(&status, NULL);
        code = status.code;
    }
    nng_msg_free(running->answer);
    running->answer = answer;
    running->code = code;
}

size_t rpc_prepare_reply(struct rpc_call *call, const ProtobufCMessage *reply)
{
    struct encoder encoder;
    encoder_open(&encoder);
    envelope_write_reply(&encoder, reply);
    size_t size = encoder.size;
    prepare(call, CODE_OK, transport_message(&encoder));
    return size;
}

void rpc_prepare_refusal(struct rpc_call *call, const struct status *status,
                         const ProtobufCMessage *details)
{
    g_assert(status->code != CODE_OK);
    prepare(call, status->code, transport_error(status, details));
}

void rpc_prepare_error(struct rpc_call *call, const struct status *status)
{
    rpc_prepare_refusal(call, status, NULL);
}

static void log_call(struct running_call *running)
{
    struct rpc_call *call = &running->call;
    const ProtobufCMessage *request = call->request;
    const ProtobufCFieldDescriptor *id =
        protobuf_c_message_descriptor_get_field_by_name(request->descriptor, "order_id");
    log_debug("answered", LOG_TEXT("method", running->route->name),
              LOG_TEXT("code", code_name(running->code)),
              LOG_TEXT("order_id", id ? G_STRUCT_MEMBER(const char *, request, id->offset) : ""),
              LOG_TEXT("trace_id", trace_id(&call->arena, call->traceparent)));
}

void rpc_finish(struct rpc_call *call)
{
    struct running_call *running = (struct running_call *)call;
    struct route *route = running->route;
    g_assert(running->answer);
    if (log_is_enabled(LOG_DEBUG))
        log_call(running);
    measure(running);
    /* Leave first, so that a client which calls again on seeing the answer finds its place free. */
    admission_leave(route->admission, &route->load, running->admitted_memory);
    return_path_answer(running->path, running->answer);
    arena_clear(&call->arena);
    g_free(running);
}

void rpc_fail(struct rpc_call *call, const struct status *status)
{
    rpc_prepare_error(call, status);
    rpc_finish(call);
}

static void reply_and_finish(const ProtobufCMessage *reply, void *call)
{
    rpc_prepare_reply(call, reply);
    rpc_finish(call);
}

bool route_start_call(struct route *route, struct return_path path, const struct rpc_call *call)
{
    size_t memory = call->arena.size;
    if (!admission_enter(route->admission, &route->load, memory))
        return false;
    struct running_call *running = g_new(struct running_call, 1);
    *running =
        (struct running_call){*call, route, path, memory, CODE_OK, NULL, g_get_monotonic_time()};
    running->call.crowd = route->load.calls;
    if (!path.place)
        listener_set_deadline(path.ticket, call->deadline_ms);
    route->service->invoke(route->service, route->index, call->request, reply_and_finish, running);
    return true;
}
