#include "lib/rpc/server.h"

#include "lib/base/clock.h"
#include "lib/rpc/address.h"
#include "lib/rpc/builtin.h"
#include "lib/rpc/envelope.h"
#include "lib/rpc/penalties.h"
#include "lib/rpc/reflection.h"
#include "lib/rpc/route.h"
#include "lib/rpc/secure.h"
#include "lib/rpc/tokens.h"
#include "lib/rpc/trace.h"
#include "lockstock/rpc/v1/overload.pb-c.h"

enum {
    /* Beyond the calls that may be in flight, so that the excess is read and refused at once. */
    SPARE_SLOTS = 256,
    MAX_METHOD_SIZE = 128,
    MAX_DRAIN_MS = 10000,
    DRAIN_POLL_MS = 10,
};

struct rpc_server {
    struct rpc_server_config config;
    struct arena arena;
    GHashTable *routes;
    struct admission admission, waiting;
    atomic_bool is_draining;
    unbundler *unbundler;
    penalties *penalties;
    listener *listener;
};

static struct route *find_route(rpc_server *server, struct bytes method, struct status *status)
{
    char name[MAX_METHOD_SIZE] = "";
    memcpy(name, method.data, MIN(method.size, sizeof name - 1));
    struct route *route = g_hash_table_lookup(server->routes, name);
    if (route && strlen(name) == method.size)
        return route;
    status_set(status, CODE_UNIMPLEMENTED, "this server has %s, and no method \"%s\"",
               server->config.service->descriptor->name, name);
    return NULL;
}

static bool authorise(const struct rpc_server_config *config, const struct route *route,
                      struct bytes token, struct rpc_caller *caller, struct status *status)
{
    const ProtobufCServiceDescriptor *service = route->service->descriptor;
    *caller = (struct rpc_caller){"", ""};
    if (route->is_open)
        return true;
    if (config->admit)
        return config->admit(config->gate, service, service->methods[route->index].name, token,
                             caller, status);
    return !*config->tokens || tokens_contain(config->tokens, token) ||
           tokens_refuse(token, status);
}

/* Why a call did not start. */
struct refusal {
    struct status status;
    /* NULL until the method is known. */
    const struct route *route;
    Rpc__Overload overload;
    /* When to send it, or 0 for now. */
    int64_t due_ms;
};

static bool refuse_as_busy(struct route *route, int64_t timeout_ms, struct refusal *refusal)
{
    rpc__overload__init(&refusal->overload);
    refusal->overload.retry_after_ms = admission_give_turn(&route->load, g_get_monotonic_time());
    if (refusal->overload.retry_after_ms >= ADMISSION_LAST_TURN_MS)
        refusal->due_ms = clock_now_ms() + MIN(ADMISSION_PENALTY_MS, timeout_ms / 2);
    return status_set(&refusal->status, CODE_RESOURCE_EXHAUSTED,
                      "too many calls of %s are in flight; pause, and send the same request again",
                      route->name);
}

static bool dispatch(rpc_server *server, struct return_path path, const msgpack_object *root,
                     struct rpc_call *call, struct refusal *refusal)
{
    struct status *status = &refusal->status;
    struct request_envelope envelope;
    if (!envelope_read_request(root, &envelope, status))
        return false;
    struct route *route = find_route(server, envelope.method, status);
    refusal->route = route;
    if (!route || !authorise(&server->config, route, envelope.token, &call->caller, status))
        return false;
    if (server->is_draining && !route->is_open)
        return status_set(status, CODE_UNAVAILABLE,
                          "the server is shutting down; send the same request again");
    if (!admission_has_room(route->admission, &route->load))
        return refuse_as_busy(route, envelope.timeout_ms, refusal);

    const ProtobufCMessageDescriptor *type =
        route->service->descriptor->methods[route->index].input;
    call->deadline_ms = clock_now_ms() + envelope.timeout_ms;
    call->traceparent = trace_accept(&call->arena, envelope.traceparent);
    call->request = decode_object(&call->arena, type, envelope.body, DECODE_STRICT, status);
    return call->request && (route_start_call(route, path, call) ||
                             refuse_as_busy(route, envelope.timeout_ms, refusal));
}

static void refuse(rpc_server *server, struct return_path path, const struct refusal *refusal)
{
    route_count(refusal->route, refusal->status.code, 1);
    const ProtobufCMessage *details =
        refusal->overload.base.descriptor ? &refusal->overload.base : NULL;
    nng_msg *reply = transport_error(&refusal->status, details);
    if (refusal->due_ms)
        penalties_add(server->penalties, path, reply, refusal->due_ms);
    else
        return_path_answer(path, reply);
}

static bool unbundle(rpc_server *server, struct ticket ticket, const msgpack_object *root,
                     struct status *status)
{
    struct bundle_request request;
    if (!bundle_read_request(root, &request, status))
        return false;
    unbundler_take(server->unbundler, ticket, &request);
    return true;
}

static int64_t start(void *server, struct return_path path, struct bytes request)
{
    struct refusal refusal = {0};
    struct document document;
    struct rpc_call call = {.size = request.size};
    if (document_open(&document, request, DOCUMENT_MAX_REQUEST_VALUES, &refusal.status)) {
        bool has_started = !path.place && bundle_is_request(&document.root)
                               ? unbundle(server, path.ticket, &document.root, &refusal.status)
                               : dispatch(server, path, &document.root, &call, &refusal);
        document_close(&document);
        if (has_started)
            return call.deadline_ms;
    }
    arena_clear(&call.arena);
    refuse(server, path, &refusal);
    return refusal.due_ms ? refusal.due_ms + ADMISSION_PENALTY_MS : 0;
}

static void receive(void *server, struct ticket ticket, struct bytes request)
{
    start(server, (struct return_path){ticket}, request);
}

static void tend(void *context, int64_t now_ms, int64_t stale_ms)
{
    rpc_server *server = context;
    penalties_send_due(server->penalties, server->is_draining ? INT64_MAX : now_ms);
    unbundler_abandon(server->unbundler, stale_ms);
}

static void add_routes(rpc_server *server, ProtobufCService *service, bool is_open)
{
    for (unsigned i = 0; i < service->descriptor->n_methods; i++) {
        struct route *route = ARENA_NEW(&server->arena, struct route);
        route->name = reflection_method_name(&server->arena, service->descriptor, i);
        route->service = service;
        route->index = i;
        route->is_open = is_open;
        bool does_wait =
            g_strcmp0(service->descriptor->methods[i].name, server->config.waiting_method) == 0;
        route->admission = does_wait ? &server->waiting : &server->admission;
        g_hash_table_insert(server->routes, (void *)route->name, route);
        if (service == server->config.service)
            route_announce(route);
    }
}

static bool validate_exposure(const struct rpc_server_config *config, const struct url *url,
                              struct status *status)
{
    if (tls_is_set(config->tls.client_ca) && !url->is_secure)
        return status_invalid(status,
                              "LOCKSTOCK_TLS_CLIENT_CA is set, but only a tls+tcp:// listener can "
                              "ask for client certificates, "
                              "and this one is %s",
                              config->url);
    if (config->admit || (config->tokens && *config->tokens))
        return true;
    return address_is_loopback(url) ||
           status_invalid(status, "listening on %s, beyond loopback, needs a token (see --help)",
                          config->url);
}

bool rpc_server_validate(const struct rpc_server_config *config, struct status *status)
{
    struct arena arena = {0};
    struct url url;
    bool is_sound = address_parse(&arena, config->url, &url, status)
                        ? validate_exposure(config, &url, status)
                        : status_prefix(status, "the address to listen on ");
    arena_clear(&arena);
    return is_sound;
}

static listener *open_listener(rpc_server *server, struct status *status)
{
    const struct rpc_server_config *config = &server->config;
    struct url url;
    if (!rpc_server_validate(config, status) ||
        !address_parse(&server->arena, config->url, &url, status))
        return NULL;
    secure *tls = url.is_secure ? secure_server(&server->arena, &config->tls, status) : NULL;
    if (url.is_secure && !tls)
        return NULL;
    size_t capacity = admission_capacity(&server->admission, g_hash_table_size(server->routes)) +
                      (config->waiting_method ? config->max_in_flight : 0);
    return listener_open(config->url, tls, capacity + SPARE_SLOTS, receive, tend, server, status);
}

rpc_server *rpc_server_start(const struct rpc_server_config *config, struct status *status)
{
    rpc_server *server = g_new0(rpc_server, 1);
    server->config = *config;
    server->config.tokens = config->tokens ? config->tokens : "";
    server->admission.max_calls_per_method = server->waiting.max_calls_per_method =
        config->max_in_flight;
    server->routes = arena_map(&server->arena);
    add_routes(server, config->service, false);
    add_routes(server, builtin_reflection(&server->arena, config->service->descriptor), false);
    add_routes(server, builtin_health(&server->arena, &server->config, &server->is_draining), true);
    server->unbundler = unbundler_new(start, server);
    server->penalties = penalties_new();
    server->listener = open_listener(server, status);
    if (server->listener)
        return server;
    rpc_server_free(server);
    return NULL;
}

void rpc_server_drain(rpc_server *server)
{
    if (!server)
        return;
    server->is_draining = true;
    int64_t deadline_ms = clock_now_ms() + MAX_DRAIN_MS;
    /* Sleeps at least once, for a call that passed the gate a moment ago and is not counted yet. */
    do
        clock_sleep_ms(DRAIN_POLL_MS);
    while (server->admission.total.calls + server->waiting.total.calls > 0 &&
           clock_now_ms() < deadline_ms);
}

void rpc_server_free(rpc_server *server)
{
    if (!server)
        return;
    listener_close(server->listener);
    penalties_free(server->penalties);
    unbundler_free(server->unbundler);
    arena_clear(&server->arena);
    g_free(server);
}
