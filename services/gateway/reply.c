#include "services/gateway/reply.h"

#include "lib/base/clock.h"
#include "lib/base/metrics.h"
#include "lib/codec/document.h"
#include "lib/codec/json.h"
#include "lib/codec/json_text.h"

#include <stdlib.h>

#define SECURITY_POLICY                                                                            \
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; "                 \
    "frame-ancestors 'none'"

static unsigned http_status_of(enum code code)
{
    static const unsigned statuses[CODE_COUNT] = {
        [CODE_OK] = MHD_HTTP_OK,
        [CODE_INVALID_ARGUMENT] = MHD_HTTP_BAD_REQUEST,
        [CODE_OUT_OF_RANGE] = MHD_HTTP_BAD_REQUEST,
        [CODE_UNAUTHENTICATED] = MHD_HTTP_UNAUTHORIZED,
        [CODE_PERMISSION_DENIED] = MHD_HTTP_FORBIDDEN,
        [CODE_NOT_FOUND] = MHD_HTTP_NOT_FOUND,
        [CODE_ALREADY_EXISTS] = MHD_HTTP_CONFLICT,
        [CODE_ABORTED] = MHD_HTTP_CONFLICT,
        [CODE_FAILED_PRECONDITION] = MHD_HTTP_CONFLICT,
        [CODE_RESOURCE_EXHAUSTED] = MHD_HTTP_TOO_MANY_REQUESTS,
        [CODE_UNIMPLEMENTED] = MHD_HTTP_NOT_IMPLEMENTED,
        [CODE_UNAVAILABLE] = MHD_HTTP_SERVICE_UNAVAILABLE,
        [CODE_DEADLINE_EXCEEDED] = MHD_HTTP_GATEWAY_TIMEOUT,
    };
    return statuses[code] ? statuses[code] : MHD_HTTP_INTERNAL_SERVER_ERROR;
}

static struct reply json_reply(struct arena *arena, unsigned http_status, const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT);
    if (!text)
        g_error("out of memory");
    return (struct reply){http_status, CONTENT_TYPE_JSON, bytes_of(arena_adopt(arena, text, free))};
}

struct reply reply_from_status(struct arena *arena, const struct status *status)
{
    unsigned http_status = http_status_of(status->code);
    if (status_is_too_large(status))
        http_status = MHD_HTTP_CONTENT_TOO_LARGE;
    else if (text_equal(status->reason, REASON_LONG_TARGET))
        http_status = MHD_HTTP_URI_TOO_LONG;
    else if (text_equal(status->reason, REASON_SLOW_REQUEST))
        http_status = MHD_HTTP_REQUEST_TIMEOUT;
    else if (text_equal(status->reason, REASON_WRONG_VERB))
        http_status = MHD_HTTP_METHOD_NOT_ALLOWED;
    return json_reply(arena, http_status, json_from_status(arena, status));
}

void reply_set_pause(struct arena *arena, struct reply *reply, int64_t pause_ms)
{
    if (pause_ms > 0)
        reply->retry_after =
            arena_printf(arena, "%d", (int)((pause_ms + SECOND_MS - 1) / SECOND_MS));
}

/* Health succeeds whatever it has to say, but a load balancer reads only the status. */
static bool says_not_serving(const msgpack_object *answer)
{
    const msgpack_object *status = document_find_as(answer, "status", MSGPACK_OBJECT_STR);
    return status && bytes_equal(document_bytes(status), bytes_of("NOT_SERVING"));
}

/* Its body is empty if the envelope is no good. */
static struct reply reply_from_envelope(struct arena *arena, const struct rpc_outcall *call)
{
    struct reply reply = {.content_type = CONTENT_TYPE_JSON};
    struct document envelope;
    struct status unread;
    if (!document_open(&envelope, call->envelope, DOCUMENT_MAX_VALUES, &unread))
        return reply;
    const msgpack_object *answer =
        call->status.code == CODE_OK ? document_find_as(&envelope.root, "body", MSGPACK_OBJECT_MAP)
                                     : &envelope.root;
    reply.http_status =
        http_status_of(says_not_serving(answer) ? CODE_UNAVAILABLE : call->status.code);
    if (answer)
        reply.body = json_text_of(arena, answer);
    document_close(&envelope);
    return reply;
}

struct reply reply_from_call(struct arena *arena, const struct rpc_outcall *call)
{
    static const struct status unwritable = {CODE_UNKNOWN, "",
                                             "cannot write the service's reply as JSON"};
    if (call->envelope.size == 0)
        return reply_from_status(arena, &call->status);
    struct reply reply = reply_from_envelope(arena, call);
    if (reply.body.size == 0)
        reply = reply_from_status(arena, &unwritable);
    reply_set_pause(arena, &reply, rpc_outcall_retry_after_ms(call));
    return reply;
}

bool reply_queue(const struct reply *reply, struct MHD_Connection *connection, bool is_last)
{
    unsigned status = reply->http_status;
    bool is_busy = status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE;
    const struct {
        const char *name, *value;
        bool is_due;
    } headers[] = {
        {"Content-Type", reply->content_type, true},
        {"X-Content-Type-Options", "nosniff", true},
        {"Cache-Control", "no-store", true},
        {"Cross-Origin-Resource-Policy", "same-origin", true},
        {"Content-Security-Policy", SECURITY_POLICY,
         !text_equal(reply->content_type, CONTENT_TYPE_JSON)},
        {"Allow", reply->allowed, status == MHD_HTTP_METHOD_NOT_ALLOWED},
        {"WWW-Authenticate", "Bearer realm=\"lockstock\"", status == MHD_HTTP_UNAUTHORIZED},
        {"Retry-After", reply->retry_after ? reply->retry_after : "1", is_busy},
        {"Connection", "close", is_last},
    };
    struct MHD_Response *response = MHD_create_response_from_buffer(
        reply->body.size, (void *)reply->body.data, MHD_RESPMEM_PERSISTENT);
    bool is_done = response != NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(headers) && is_done; i++)
        is_done = !headers[i].is_due ||
                  MHD_add_response_header(response, headers[i].name, headers[i].value) == MHD_YES;
    is_done = is_done && MHD_queue_response(connection, status, response) == MHD_YES;
    MHD_destroy_response(response);
    return is_done;
}

void reply_count(const struct reply *reply, const char *route)
{
    static const struct metric requests = {"lockstock_http_requests_total",
                                           METRIC_COUNTER,
                                           "HTTP requests answered.",
                                           {"route", "status"}};
    char status[sizeof "999"];
    g_snprintf(status, sizeof status, "%u", reply->http_status);
    metric_add(&requests, LABELS(route ? route : "other", status), 1);
}
