#include "services/gateway/request.h"

#include "lib/base/log.h"
#include "lib/base/metrics.h"
#include "lib/codec/document.h"
#include "lib/http/listen.h"
#include "lib/rpc/trace.h"
#include "proto/contract/access.h"

static const struct metric request_duration = {
    "lockstock_http_request_duration_seconds",
    METRIC_HISTOGRAM,
    "The time from the first line of a request to its answer, except on the feeds.",
    {"route"},
    metric_seconds_bounds};

static bool validate_target_size(size_t size, struct status *status)
{
    return size <= MAX_TARGET_SIZE ||
           status_set_reason(status, CODE_INVALID_ARGUMENT, REASON_LONG_TARGET,
                             "the path and query have %zu bytes, over the limit of 28 KiB (%d "
                             "bytes); ask for less at a time",
                             size, MAX_TARGET_SIZE);
}

struct request *request_begin(struct connection *connection, const char *target)
{
    request_end(connection);
    struct request *request = connection->request = g_new(struct request, 1);
    *request = (struct request){connection, .begun_us = g_get_monotonic_time(), .link = {request}};
    request->raw_target = arena_text(&request->arena, target);
    connection_enter(connection, PHASE_READING);
    struct status status;
    if (!validate_target_size(strlen(target), &status))
        connection_refuse(connection, &status);
    return request;
}

void request_drop_buffers(struct request *request)
{
    struct status never;
    request->connection->head_size = 0;
    connection_hold(request->connection, 0, &never);
    arena_clear(&request->call_arena);
    arena_clear(&request->arena);
}

void request_end(struct connection *connection)
{
    struct request *request = g_steal_pointer(&connection->request);
    if (!request)
        return;
    request_drop_buffers(request);
    g_free(request);
    connection->is_reused = true;
    connection_enter(connection, PHASE_IDLE);
}

/* The services may have no tokens, so this is not left to them. */
static bool authorise(struct request *request, struct status *status)
{
    keyring *keyring = request->connection->gateway->keyring;
    const struct http_route *route = request->match.route;
    const char *token = headers_token(&request->headers);
    if (token && (!keyring || routes_is_health(route)))
        return true;
    if (!token || !*token)
        return status_set(status, CODE_UNAUTHENTICATED,
                          "send the token as \"Authorization: Bearer TOKEN\"");
    struct rpc_caller caller;
    if (!keyring_admit(keyring, route->service, route->method, bytes_of(token), &caller, status))
        return false;
    request->match.role = arena_text(&request->arena, caller.role);
    return route->backend != BACKEND_ORDER || !text_equal(route->method, "List") ||
           access_require_customer(caller.role, target_parameter(&request->target, "customer_id"),
                                   status);
}

/* Finds a route that the caller may use, or a page, which is its own reply. */
static bool find_route(struct request *request, const char *verb, struct status *status)
{
    const struct gateway *gateway = request->connection->gateway;
    struct route_match *match = &request->match;
    if (!gateway->keyring && !http_validate_local(request->connection->http, status))
        return status_prefix(status, "the gateway was given no token, so ");
    if (!target_parse(&request->arena, request->raw_target, &request->target, status))
        return false;
    *match = routes_match(verb, &request->target);
    if (match->route)
        return authorise(request, status);
    if (reply_from_page(&request->target, gateway->openapi, &request->reply)) {
        if (text_equal(verb, "GET"))
            return true;
        match->allowed = "GET, HEAD";
    }
    if (match->allowed)
        return status_set_reason(status, CODE_UNIMPLEMENTED, REASON_WRONG_VERB,
                                 "this path takes only %s", match->allowed);
    return status_set_reason(status, CODE_NOT_FOUND, "NO_SUCH_ROUTE",
                             "no route has this path; /openapi.json lists them");
}

static bool validate_size(uint64_t size, struct status *status)
{
    return size <= DOCUMENT_MAX_SIZE ||
           status_too_large(status, "the body is over the limit of 4 MiB (%d bytes)",
                            DOCUMENT_MAX_SIZE);
}

static enum MHD_Result add_header(void *context, enum MHD_ValueKind kind, const char *name,
                                  const char *value)
{
    (void)kind;
    struct request *request = context;
    headers_add(&request->arena, &request->headers, name, value ? value : "");
    return MHD_YES;
}

/* Pages and health are open to all, and so get none of the buffers. */
static bool hold_head(struct request *request, struct status *status)
{
    if (!request->match.route) {
        request_drop_buffers(request);
        return true;
    }
    if (routes_is_health(request->match.route) && request->arena.size > SMALL_HEAD_SIZE)
        return status_invalid(status, "the query or a header is too long for a health check");
    request->connection->head_size = request->arena.size;
    return connection_hold(request->connection, 0, status);
}

/* These two fail if the connection can carry no further request. */
static bool read_headers(struct request *request, const char *verb, const char *version,
                         struct status *status)
{
    uint64_t declared_size = 0;
    request->has_headers = true;
    MHD_get_connection_values(request->connection->http, MHD_HEADER_KIND, add_header, request);
    if (!headers_validate(&request->headers, version, &declared_size, status) ||
        !validate_size(declared_size, status))
        return false;
    /* libmicrohttpd leaves the body out of the answer to a HEAD. */
    if (!find_route(request, text_equal(verb, "HEAD") ? "GET" : verb, status) ||
        !hold_head(request, status)) {
        request_drop_buffers(request);
        request->reply = reply_from_status(&request->arena, status);
        request->reply.allowed = request->match.allowed;
    }
    return true;
}

static bool read_piece(struct request *request, struct bytes piece, struct status *status)
{
    request->body_size += piece.size;
    if (!validate_size(request->body_size, status))
        return false;
    if (!request->reply.http_status && text_equal(request->match.route->verb, "GET")) {
        status_invalid(status, "a GET takes no body");
        request->reply = reply_from_status(&request->arena, status);
    }
    /* A caller who was refused gets none of the buffers, not even on a route that is open to all.
     */
    if (request->reply.http_status)
        return true;
    if (!connection_hold(request->connection, request->body_size, status))
        return false;
    if (!request->body)
        request->body = arena_adopt(&request->call_arena, g_byte_array_new(),
                                    (GDestroyNotify)g_byte_array_unref);
    g_byte_array_append(request->body, (const guint8 *)piece.data, (guint)piece.size);
    return true;
}

static bool answer(struct request *request)
{
    struct connection *connection = request->connection;
    const char *route = request->match.route ? request->match.route->name : NULL;
    const char *traceparent = request->call.traceparent;
    if (log_is_enabled(LOG_DEBUG))
        log_debug("answered", LOG_TEXT("route", route ? route : ""),
                  LOG_NUMBER("status", request->reply.http_status),
                  LOG_TEXT("trace_id", trace_id(&request->arena, traceparent ? traceparent : "")));
    reply_count(&request->reply, route);
    if (route && !request->match.route->is_poll)
        metric_observe(&request_duration, LABELS(route),
                       (double)(g_get_monotonic_time() - request->begun_us) / G_USEC_PER_SEC);
    connection_enter(connection, PHASE_WRITING);
    return reply_queue(&request->reply, connection->http, connection->gateway->is_draining);
}

bool request_advance(struct request *request, const char *verb, const char *version,
                     struct bytes piece)
{
    struct connection *connection = request->connection;
    struct status status;
    if (connection->phase == PHASE_CALLING)
        return answer(request);
    /* The rest of a refused body is discarded, and its end closes the connection. */
    if (connection->phase != PHASE_READING)
        return connection->phase == PHASE_REFUSED && piece.size > 0;
    if (!request->has_headers || piece.size > 0) {
        bool is_read = request->has_headers ? read_piece(request, piece, &status)
                                            : read_headers(request, verb, version, &status);
        if (!is_read) {
            connection_refuse(connection, &status);
            request_drop_buffers(request);
        }
        return true;
    }
    return (!request->reply.http_status && call_begin(request)) || answer(request);
}
