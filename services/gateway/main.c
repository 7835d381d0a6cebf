#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/http/listen.h"
#include "lib/rpc/envelope.h"
#include "lib/runtime/common_settings.h"
#include "lib/runtime/process.h"
#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"
#include "proto/contract/access.h"
#include "services/gateway/gateway.h"
#include "services/gateway/openapi/openapi.h"

static struct gateway gateway;
static struct keyring_config tokens = {.allows = access_allows};
static const char *backend_urls[BACKEND_COUNT];

/* The client has no token, so a call carries its caller's or none. */
static bool open_backend(enum backend backend, const ProtobufCServiceDescriptor *service,
                         struct status *status)
{
    const struct rpc_client_config config = {service, backend_urls[backend], .tls = gateway.tls};
    gateway.backends[backend] = rpc_client_open(&config, status);
    if (gateway.backends[backend])
        gateway.feeds[backend] = rpc_client_open(&config, status);
    return gateway.feeds[backend] != NULL;
}

static bool open_keyring(struct arena *arena, struct status *status)
{
    if (keyring_is_wanted(&tokens))
        gateway.keyring = keyring_open(arena, &tokens, status);
    return gateway.keyring || !keyring_is_wanted(&tokens);
}

static bool run(void *unused, struct status *status)
{
    (void)unused;
    if (!keyring_is_wanted(&tokens) && !http_is_loopback(gateway.listen_url))
        return status_invalid(
            status,
            "listening on %s, beyond loopback, needs a token: set "
            "LOCKSTOCK_TOKEN, LOCKSTOCK_SHOP_TOKEN or LOCKSTOCK_TOKENS_FILE to those that may pass",
            gateway.listen_url);
    if (!*tokens.tokens != !*tokens.shop_tokens && !*tokens.lines && !*tokens.path)
        log_warning("callers with the other token will be refused",
                    LOG_TEXT("unset", *tokens.tokens ? "LOCKSTOCK_SHOP_TOKEN" : "LOCKSTOCK_TOKEN"));
    struct arena arena = {0};
    gateway.openapi = openapi_describe(&arena);
    bool has_served = open_keyring(&arena, status) &&
                      open_backend(BACKEND_ORDER, &ls__order_service__descriptor, status) &&
                      open_backend(BACKEND_STOCK, &ls__stock_service__descriptor, status) &&
                      gateway_serve(&gateway, status);
    for (int i = 0; i < BACKEND_COUNT; i++) {
        rpc_client_free(gateway.backends[i]);
        rpc_client_free(gateway.feeds[i]);
    }
    arena_clear(&arena);
    return has_served;
}

int main(int argc, char **argv)
{
    (void)argc;
    const struct setting settings[] = {
        setting_http_listen("gateway-listen", "where to listen for HTTP", "http://127.0.0.1:7400",
                            &gateway.listen_url),
        setting_peer("order-url", "the order service, as tcp://host:port",
                     &backend_urls[BACKEND_ORDER]),
        setting_peer("stock-url", "the stock service, as tcp://host:port",
                     &backend_urls[BACKEND_STOCK]),
        setting_token(&tokens.tokens),
        setting_shop_token(&tokens.shop_tokens),
        setting_tokens(&tokens.lines),
        setting_tokens_file(&tokens.path),
        {"call-timeout", SETTING_DURATION, &gateway.call_timeout_ms, "TIME",
         "time for a service to answer", .fallback = "5s", .least = 1,
         .most = ENVELOPE_MAX_TIMEOUT_MS},
        {"request-timeout", SETTING_DURATION, &gateway.request_timeout_ms, "TIME",
         "time for a client to send a whole request, and again to read the reply",
         .fallback = "10s", .least = 100, .most = HOUR_MS},
        {"max-connections", SETTING_NUMBER, &gateway.max_connections, "N",
         "connections to serve at once, half of them for polls; the excess waits",
         .fallback = "4096", .least = 1, .most = 1000000},
        {"max-calls", SETTING_NUMBER, &gateway.max_calls, "N",
         "calls to the services at once, besides polls; the excess is refused", .fallback = "2048",
         .least = 1, .most = 65536},
        {"max-buffered-mib", SETTING_NUMBER, &gateway.max_buffered_mib, "N",
         "MiB of large bodies to hold at once; the excess is refused", .fallback = "64", .least = 4,
         .most = 65536},
        {0},
    };
    const struct program program = {
        "lockstock-gateway", "Serves orders and stock as JSON over HTTP, and the web console.",
        settings, run, .tls = &gateway.tls};
    return process_main(&program, argv);
}
