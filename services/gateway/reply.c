#include "services/gateway/reply.h"

#include "lib/base/clock.h"
#include "lib/base/metrics.h"
#include "lib/codec/json.h"

#include <stdlib.h>

enum { MAX_HEADERS = 8 };

#define SECURITY_POLICY                                                                            \
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; "                 \
    "frame-ancestors 'none'"

struct header {
    const char *name, *value;
};

static unsigned http_status_of(enum code code)
{
    switch (code) {
    case CODE_OK:
        return MHD_HTTP_OK;
    case CODE_INVALID_ARGUMENT:
    case CODE_OUT_OF_RANGE:
        return MHD_HTTP_BAD_REQUEST;
    case CODE_UNAUTHENTICATED:
        return MHD_HTTP_UNAUTHORIZED;
    case CODE_PERMISSION_DENIED:
        return MHD_HTTP_FORBIDDEN;
    case CODE_NOT_FOUND:
        return MHD_HTTP_NOT_FOUND;
    case CODE_ALREADY_EXISTS:
    case CODE_ABORTED:
    case CODE_FAILED_PRECONDITION:
        return MHD_HTTP_CONFLICT;
    case CODE_RESOURCE_EXHAUSTED:
        return MHD_HTTP_TOO_MANY_REQUESTS;
    case CODE_UNIMPLEMENTED:
        return MHD_HTTP_NOT_IMPLEMENTED;
    case CODE_UNAVAILABLE:
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    case CODE_DEADLINE_EXCEEDED:
        return MHD_HTTP_GATEWAY_TIMEOUT;
    default:
        return MHD_HTTP_INTERNAL_SERVER_ERROR;
    }
}

static struct reply json_reply(struct arena *arena, unsigned http_status, const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT);
    if (!text)
        g_error("out of memory");
    return (struct reply){http_status, CONTENT_TYPE_JSON, bytes_of(arena_adopt(arena, text, free))};
}

struct reply reply_with_http_status(struct arena *arena, unsigned http_status,
                                    const struct status *status)
{
    return json_reply(arena, http_status, json_from_status(arena, status));
}

struct reply reply_from_status(struct arena *arena, const struct status *status)
{
    return reply_with_http_status(arena, http_status_of(status->code), status);
}

struct reply reply_from_call(struct arena *arena, const struct rpc_outcall *call)
{
    if (call->envelope.size == 0 && status_is_too_large(&call->status))
        return reply_with_http_status(arena, MHD_HTTP_CONTENT_TOO_LARGE, &call->status);
    if (call->envelope.size == 0)
        return reply_from_status(arena, &call->status);

    struct arena scratch = {0};
    struct status status;
    json_t *answer = json_from_msgpack(&scratch, call->envelope, &status);
    if (call->status.code == CODE_OK)
        answer = json_object_get(answer, "body");
    struct reply reply;
    if (json_is_object(answer)) {
        reply = json_reply(arena, http_status_of(call->status.code), answer);
    } else {
        status_set(&status, CODE_UNKNOWN, "cannot write the service's reply as JSON");
        reply = reply_from_status(arena, &status);
    }
    int64_t pause_ms = rpc_outcall_retry_after_ms(call);
    if (pause_ms > 0)
        reply.retry_after =
            arena_printf(arena, "%d", (int)((pause_ms + SECOND_MS - 1) / SECOND_MS));
    arena_clear(&scratch);
    return reply;
}

static size_t list_headers(const struct reply *reply, bool is_last,
                           struct header headers[MAX_HEADERS])
{
    unsigned status = reply->http_status;
    size_t count = 0;
    headers[count++] = (struct header){"Content-Type", reply->content_type};
    headers[count++] = (struct header){"X-Content-Type-Options", "nosniff"};
    headers[count++] = (struct header){"Cache-Control", "no-store"};
    if (!text_equal(reply->content_type, CONTENT_TYPE_JSON))
        headers[count++] = (struct header){"Content-Security-Policy", SECURITY_POLICY};
    if (reply->allowed)
        headers[count++] = (struct header){"Allow", reply->allowed};
    if (status == MHD_HTTP_UNAUTHORIZED)
        headers[count++] = (struct header){"WWW-Authenticate", "Bearer realm=\"lockstock\""};
    if (status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE)
        headers[count++] =
            (struct header){"Retry-After", reply->retry_after ? reply->retry_after : "1"};
    if (is_last)
        headers[count++] = (struct header){"Connection", "close"};
    return count;
}

bool reply_queue(const struct reply *reply, struct MHD_Connection *connection, bool is_last)
{
    struct MHD_Response *response = MHD_create_response_from_buffer(
        reply->body.size, (void *)reply->body.data, MHD_RESPMEM_PERSISTENT);
    if (!response)
        return false;
    struct header headers[MAX_HEADERS];
    size_t count = list_headers(reply, is_last, headers);
    bool is_done = true;
    for (size_t i = 0; i < count && is_done; i++)
        is_done = MHD_add_response_header(response, headers[i].name, headers[i].value) == MHD_YES;
    is_done = is_done && MHD_queue_response(connection, reply->http_status, response) == MHD_YES;
    MHD_destroy_response(response);
    return is_done;
}

struct bytes reply_format(struct arena *arena, const struct reply *reply)
{
    struct header headers[MAX_HEADERS];
    size_t count = list_headers(reply, true, headers);
    const char *text = arena_printf(arena, "HTTP/1.1 %u %s\r\n", reply->http_status,
                                    MHD_get_reason_phrase_for(reply->http_status));
    for (size_t i = 0; i < count; i++)
        text = arena_printf(arena, "%s%s: %s\r\n", text, headers[i].name, headers[i].value);
    return bytes_of(arena_printf(arena, "%sContent-Length: %zu\r\n\r\n%.*s", text, reply->body.size,
                                 (int)reply->body.size, reply->body.data));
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
