#include "lib/base/ticker.h"
#include "lib/runtime/common_settings.h"
#include "lib/runtime/health.h"
#include "lib/runtime/process.h"
#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"
#include "proto/contract/limits.h"
#include "services/webhook/courier.h"

enum { ORDERS, STOCK, FEED_COUNT, HEALTH_PERIOD_MS = 100, HEALTH_FRESH_MS = 5000 };

static const struct {
    const char *name, *fault;
    const ProtobufCServiceDescriptor *service;
} feeds[FEED_COUNT] = {
    [ORDERS] = {"order", "the order service cannot be used", &ls__order_service__descriptor},
    [STOCK] = {"stock", "the stock service cannot be used", &ls__stock_service__descriptor},
};

struct config {
    const char *service_urls[FEED_COUNT];
    const char *token, *url, *secrets, *name;
    int64_t timeout_ms;
    struct tls_files tls;
};

static struct pause report_health(void *context)
{
    courier **couriers = context;
    const char *fault = NULL;
    for (int i = 0; i < FEED_COUNT && !fault; i++)
        fault = courier_is_in_touch(couriers[i]) ? NULL : feeds[i].fault;
    health_report(fault, HEALTH_FRESH_MS);
    return pause_for(HEALTH_PERIOD_MS);
}

static void serve(const struct courier_config *routes)
{
    courier *couriers[FEED_COUNT];
    for (int i = 0; i < FEED_COUNT; i++)
        couriers[i] = courier_start(&routes[i]);
    health_require("no service has answered yet");
    ticker *reporter = ticker_start("health", report_health, couriers);
    process_wait("");
    ticker_free(reporter);
    for (int i = 0; i < FEED_COUNT; i++)
        courier_stop(couriers[i]);
    for (int i = 0; i < FEED_COUNT; i++)
        courier_free(couriers[i]);
}

static bool open_route(const struct config *config, int feed, struct courier_config *route,
                       struct status *status)
{
    *route = (struct courier_config){feeds[feed].name, config->name, config->timeout_ms};
    route->service =
        rpc_client_open(&(struct rpc_client_config){feeds[feed].service, config->service_urls[feed],
                                                    config->token, .tls = config->tls},
                        status);
    if (route->service)
        route->poster = poster_open(
            &(struct poster_config){config->url, config->secrets, .tls = &config->tls}, status);
    return route->poster != NULL;
}

static bool run(void *config, struct status *status)
{
    struct courier_config routes[FEED_COUNT] = {0};
    bool can_start = true;
    for (int i = 0; i < FEED_COUNT && can_start; i++)
        can_start = open_route(config, i, &routes[i], status);
    if (can_start)
        serve(routes);
    for (int i = 0; i < FEED_COUNT; i++) {
        poster_free(routes[i].poster);
        rpc_client_free(routes[i].service);
    }
    return can_start;
}

static bool validate_name(G_GNUC_UNUSED struct arena *arena, const char *name,
                          struct status *status)
{
    return (strlen(name) <= LIMIT_ID_SIZE && g_utf8_validate(name, -1, NULL)) ||
           status_invalid(status, "must be text of at most %d bytes", LIMIT_ID_SIZE);
}

int main(int argc, char **argv)
{
    (void)argc;
    struct config config = {0};
    struct setting secret = setting_webhook_secret(&config.secrets);
    secret.is_required = true;
    const struct setting settings[] = {
        setting_peer("order-url", "the order service, as tcp://host:port",
                     &config.service_urls[ORDERS]),
        setting_peer("stock-url", "the stock service, as tcp://host:port",
                     &config.service_urls[STOCK]),
        setting_token(&config.token),
        {"webhook-url", SETTING_SECRET, &config.url, "URL",
         "where to post events, as http[s]://host/path", .is_required = true,
         .validate = poster_validate_url},
        secret,
        {"webhook-name", SETTING_TEXT, &config.name, "NAME",
         "its bookmark: the same for replicas, and another for each receiver",
         .fallback = "webhook", .validate = validate_name},
        {"webhook-timeout", SETTING_DURATION, &config.timeout_ms, "TIME",
         "how long the receiver may take over a post", .fallback = "15s", .least = 100,
         .most = MINUTE_MS},
        {0},
    };
    const struct program program = {
        "lockstock-webhook",
        "Posts the events of orders and of stock to a URL, signed and in order.",
        settings,
        run,
        &config,
        &config.tls};
    return process_main(&program, argv);
}
