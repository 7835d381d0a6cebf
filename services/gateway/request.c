#include "services/gateway/request.h"

#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/metrics.h"
#include "lib/codec/document.h"
#include "lib/rpc/tokens.h"
#include "lib/rpc/trace.h"
#include "services/gateway/binding.h"
#include "services/gateway/headers.h"
#include "services/gateway/pages.h"

enum { MAX_METHOD_SIZE = 128 };

static const struct metric request_duration = {
    "lockstock_http_request_duration_seconds",
    METRIC_HISTOGRAM,
    "The time from the first line of a request to its answer.",
    {"route"},
    metric_seconds_bounds};

struct request {
    int64_t begun_us;
    struct arena arena;
    const char *raw_target;
    bool has_headers;
    struct headers headers;
    /* NULL until a piece has come, and again once the call is sent. */
    GByteArray *body;
    const struct http_route *route;
    /* Holds the service's answer until it is JSON. */
    struct arena call_arena;
    struct rpc_outcall call;
    GList answered_link;
    struct reply reply;
};

void request_begin(struct connection *connection, const char *target)
{
    request_end(connection);
    struct request *request = g_new0(struct request, 1);
    request->begun_us = g_get_monotonic_time();
    request->raw_target = arena_text(&request->arena, target);
    request->answered_link.data = connection;
    connection->request = request;
    connection_enter(connection, PHASE_READING);
}

static void drop_body(struct request *request)
{
    if (request->body)
        g_byte_array_unref(g_steal_pointer(&request->body));
}

void request_end(struct connection *connection)
{
    struct request *request = g_steal_pointer(&connection->request);
    if (!request)
        return;
    struct status never;
    connection_hold(connection, 0, &never);
    drop_body(request);
    arena_clear(&request->arena);
    g_free(request);
    connection->is_reused = true;
    connection_enter(connection, PHASE_IDLE);
}

static bool check_size(struct connection *connection, uint64_t size)
{
    if (size <= DOCUMENT_MAX_SIZE)
        return true;
    struct status status;
    status_too_large(&status, "the body is over the limit of 4 MiB (%d bytes)", DOCUMENT_MAX_SIZE);
    connection_refuse(connection, MHD_HTTP_CONTENT_TOO_LARGE, &status);
    return false;
}

struct header_visit {
    struct request *request;
    bool has_failed;
    struct status status;
};

static enum MHD_Result visit_header(void *context, enum MHD_ValueKind kind, const char *name,
                                    const char *value)
{
    (void)kind;
    struct header_visit *visit = context;
    visit->has_failed = !headers_add(&visit->request->arena, &visit->request->headers, name,
                                     value ? value : "", &visit->status);
    return visit->has_failed ? MHD_NO : MHD_YES;
}

static bool read_headers(struct connection *connection, const char *version)
{
    struct request *request = connection->request;
    struct header_visit visit = {request};
    uint64_t body_size = 0;
    request->has_headers = true;
    MHD_get_connection_values(connection->http, MHD_HEADER_KIND, visit_header, &visit);
    if (!visit.has_failed &&
        headers_check_framing(&request->headers, version, &body_size, &visit.status))
        return check_size(connection, body_size);
    connection_refuse(connection, MHD_HTTP_BAD_REQUEST, &visit.status);
    return false;
}

static bool read_piece(struct connection *connection, struct bytes piece)
{
    struct request *request = connection->request;
    if (!request->body)
        request->body = g_byte_array_new();
    size_t size = request->body->len + piece.size;
    struct status status;
    if (!check_size(connection, size))
        return false;
    if (!connection_hold(connection, size, &status)) {
        connection_refuse(connection, MHD_HTTP_TOO_MANY_REQUESTS, &status);
        return false;
    }
    g_byte_array_append(request->body, (const guint8 *)piece.data, (guint)piece.size);
    return true;
}

/* Runs on any thread. */
static void on_answer(const ProtobufCMessage *unused, void *context)
{
    (void)unused;
    struct connection *connection = ((struct rpc_outcall *)context)->context;
    struct gateway *gateway = connection->gateway;
    struct request *request = connection->request;
    /* Large replies can come faster than they are turned into JSON. */
    if (!connection_may_buffer(gateway, request->call.envelope.size, gateway->answered_size,
                               &request->call.status)) {
        request->call.envelope = (struct bytes){0};
        arena_clear(&request->call_arena);
    }
    gateway->answered_size += request->call.envelope.size;
    mailbox_post(&gateway->answered, &request->answered_link);
}

static void send_call(struct connection *connection, const char *token, struct bytes packed)
{
    struct gateway *gateway = connection->gateway;
    struct request *request = connection->request;
    const struct http_route *route = request->route;
    const char *traceparent = request->headers.traceparent;
    request->call = (struct rpc_outcall){
        .arena = &request->call_arena,
        .deadline_ms = clock_now_ms() + gateway->limits.call_timeout_ms,
        .token = token,
        .traceparent = traceparent ? trace_accept(&request->arena, bytes_of(traceparent)) : NULL,
        .context = connection,
    };
    char method[MAX_METHOD_SIZE];
    g_snprintf(method, sizeof method, "%s/%s", route->service->name, route->method);
    gateway->calls_in_flight++;
    connection_enter(connection, PHASE_CALLING);
    MHD_suspend_connection(connection->http);
    rpc_client_send(gateway->backends[route->backend], method, packed, on_answer, &request->call);
}

static bool start_call(struct connection *connection, const struct route_match *match,
                       const struct target *target, struct status *status)
{
    const struct gateway *gateway = connection->gateway;
    struct request *request = connection->request;
    const char *token = headers_token(&request->headers);
    bool is_guarded = gateway->tokens && !routes_is_public(match->route);
    if (!token || (is_guarded && !*token))
        return status_set(status, CODE_UNAUTHENTICATED,
                          "send the token as \"Authorization: Bearer TOKEN\"");
    if (is_guarded && !tokens_contain(gateway->tokens, bytes_of(token)))
        return status_set(status, CODE_UNAUTHENTICATED, "the token is wrong");
    if (gateway->calls_in_flight >= gateway->limits.max_calls)
        return status_set(status, CODE_RESOURCE_EXHAUSTED,
                          "too many calls are in flight; pause, and send the same request again");

    struct arena scratch = {0};
    struct bytes body = {0};
    struct bytes packed;
    if (request->body)
        body = (struct bytes){(const char *)request->body->data, request->body->len};
    bool is_bound = binding_pack(&scratch, match, target, request->headers.idempotency_key, body,
                                 &packed, status);
    if (is_bound)
        send_call(connection, token, packed);
    arena_clear(&scratch);
    return is_bound;
}

static struct reply refuse_route(struct arena *arena, const char *allowed)
{
    struct status status;
    if (!*allowed) {
        status_set_reason(&status, CODE_NOT_FOUND, "NO_SUCH_ROUTE",
                          "no route has this path; /openapi.json lists them");
        return reply_from_status(arena, &status);
    }
    status_set_reason(&status, CODE_UNIMPLEMENTED, "METHOD_NOT_ALLOWED", "this path takes only %s",
                      allowed);
    struct reply reply = reply_with_http_status(arena, MHD_HTTP_METHOD_NOT_ALLOWED, &status);
    reply.allowed = allowed;
    return reply;
}

/* Starts a call, or else sets the reply. */
static void dispatch(struct connection *connection, const char *verb)
{
    struct request *request = connection->request;
    struct arena *arena = &request->arena;
    struct target target;
    struct status status;
    if (!target_parse(arena, request->raw_target, &target, &status)) {
        request->reply = reply_from_status(arena, &status);
        return;
    }
    struct route_match match = routes_match(verb, &target);
    request->route = match.route;
    if (match.route) {
        if (!start_call(connection, &match, &target, &status))
            request->reply = reply_from_status(arena, &status);
    } else if (!pages_find(&target, connection->gateway->openapi, &request->reply)) {
        request->reply = refuse_route(arena, match.allowed);
    } else if (!text_equal(verb, "GET")) {
        request->reply = refuse_route(arena, "GET, HEAD");
    }
}

void request_resume(struct connection *connection)
{
    struct request *request = connection->request;
    struct status status;
    connection->gateway->calls_in_flight--;
    connection->gateway->answered_size -= request->call.envelope.size;
    /* A reply may be dropped: it is as if it were lost, and every write can be repeated. */
    request->reply = connection_hold(connection, request->call.envelope.size, &status)
                         ? reply_from_call(&request->arena, &request->call)
                         : reply_from_status(&request->arena, &status);
    arena_clear(&request->call_arena);
    MHD_resume_connection(connection->http);
}

static bool answer(struct connection *connection)
{
    struct request *request = connection->request;
    const char *traceparent = request->call.traceparent;
    if (log_is_enabled(LOG_DEBUG))
        log_debug("answered", LOG_TEXT("route", request->route ? request->route->name : ""),
                  LOG_NUMBER("status", request->reply.http_status),
                  LOG_TEXT("trace_id", trace_id(&request->arena, traceparent ? traceparent : "")));
    reply_count(&request->reply, request->route ? request->route->name : NULL);
    if (request->route)
        metric_observe(&request_duration, LABELS(request->route->name),
                       (double)(g_get_monotonic_time() - request->begun_us) / G_USEC_PER_SEC);
    connection_enter(connection, PHASE_WRITING);
    return reply_queue(&request->reply, connection->http, connection->gateway->is_draining);
}

bool request_advance(struct connection *connection, const char *verb, const char *version,
                     struct bytes piece)
{
    struct request *request = connection->request;
    if (connection->phase == PHASE_CALLING)
        return answer(connection);
    if (connection->phase != PHASE_READING)
        return false;
    if (!request->has_headers)
        return read_headers(connection, version);
    if (piece.size > 0)
        return read_piece(connection, piece);
    /* libmicrohttpd leaves the body out of the answer to a HEAD. */
    dispatch(connection, text_equal(verb, "HEAD") ? "GET" : verb);
    drop_body(request);
    return connection->phase == PHASE_CALLING || answer(connection);
}
