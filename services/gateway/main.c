#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/http/listen.h"
#include "lib/rpc/address.h"
#include "lib/rpc/envelope.h"
#include "lib/runtime/common_settings.h"
#include "lib/runtime/process.h"
#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"
#include "services/gateway/openapi/openapi.h"
#include "services/gateway/server.h"

struct config {
    const char *listen_url, *order_url, *stock_url, *token, *shop_token;
    struct tls_files tls;
    struct gateway_limits limits;
};

/* The clients have no token, so a call carries its caller's or none. */
static bool open_backends(rpc_client **backends, const struct config *config, struct status *status)
{
    backends[BACKEND_ORDER] =
        rpc_client_open(&(struct rpc_client_config){&ls__order_service__descriptor,
                                                    config->order_url, .tls = config->tls},
                        status);
    backends[BACKEND_STOCK] =
        rpc_client_open(&(struct rpc_client_config){&ls__stock_service__descriptor,
                                                    config->stock_url, .tls = config->tls},
                        status);
    return backends[BACKEND_ORDER] && backends[BACKEND_STOCK];
}

/* Services on loopback may take any caller, so a gateway beyond it cannot leave the check to them.
 */
static bool guard_exposure(struct arena *arena, const struct config *config,
                           struct gateway *gateway, struct status *status)
{
    struct url url;
    if (!http_parse_listen(arena, config->listen_url, &url, status))
        return false;
    if (address_is_loopback(&url))
        return true;
    if (!*config->token != !*config->shop_token)
        log_warning("callers with the other token will be refused",
                    LOG_TEXT("unset", *config->token ? "LOCKSTOCK_SHOP_TOKEN" : "LOCKSTOCK_TOKEN"));
    gateway->tokens = arena_printf(arena, "%s,%s", config->token, config->shop_token);
    return *config->token || *config->shop_token ||
           status_invalid(status,
                          "listening on %s, beyond loopback, needs a token: set "
                          "LOCKSTOCK_TOKEN, LOCKSTOCK_SHOP_TOKEN or both to those that may pass",
                          config->listen_url);
}

static bool run(void *context, struct status *status)
{
    const struct config *config = context;
    struct arena arena = {0};
    struct gateway gateway = {config->limits, .openapi = openapi_describe(&arena)};
    http_server *server = NULL;
    if (guard_exposure(&arena, config, &gateway, status) &&
        open_backends(gateway.backends, config, status))
        server = http_server_start(config->listen_url, &config->tls, &gateway, status);
    bool has_started = server != NULL;
    if (has_started)
        process_wait(config->listen_url);
    http_server_free(server);
    for (int i = 0; i < BACKEND_COUNT; i++)
        rpc_client_free(gateway.backends[i]);
    arena_clear(&arena);
    return has_started;
}

int main(int argc, char **argv)
{
    (void)argc;
    struct config config = {0};
    struct gateway_limits *limits = &config.limits;
    const struct setting settings[] = {
        setting_http_listen("gateway-listen", "where to listen for HTTP", "http://127.0.0.1:7400",
                            &config.listen_url),
        setting_peer("order-url", "the order service, as tcp://host:port", &config.order_url),
        setting_peer("stock-url", "the stock service, as tcp://host:port", &config.stock_url),
        setting_token(&config.token),
        setting_shop_token(&config.shop_token),
        {"call-timeout", SETTING_DURATION, &limits->call_timeout_ms, "TIME",
         "time for a service to answer", .fallback = "5s", .least = 1,
         .most = ENVELOPE_MAX_TIMEOUT_MS},
        {"request-timeout", SETTING_DURATION, &limits->request_timeout_ms, "TIME",
         "time for a client to send a whole request, and again to read the reply",
         .fallback = "10s", .least = 100, .most = HOUR_MS},
        {"max-connections", SETTING_NUMBER, &limits->max_connections, "N",
         "connections to serve at once; the excess waits", .fallback = "4096", .least = 1,
         .most = 1000000},
        {"max-calls", SETTING_NUMBER, &limits->max_calls, "N",
         "calls to the services at once; the excess is refused", .fallback = "2048", .least = 1,
         .most = 65536},
        {"max-buffered-mib", SETTING_NUMBER, &limits->max_buffered_mib, "N",
         "MiB of large bodies to hold at once; the excess is refused", .fallback = "64", .least = 4,
         .most = 65536},
        {0},
    };
    const struct program program = {
        "lockstock-gateway",
        "Serves orders and stock as JSON over HTTP, and the web console.",
        settings,
        run,
        &config,
        &config.tls};
    return process_main(&program, argv);
}
