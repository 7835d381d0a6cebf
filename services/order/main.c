#include "lib/http/poster.h"
#include "lib/runtime/common_settings.h"
#include "lib/runtime/process.h"
#include "lib/runtime/recovery.h"
#include "lib/runtime/tls_settings.h"
#include "lockstock/v1/stock.pb-c.h"
#include "proto/contract/access.h"
#include "proto/contract/limits.h"
#include "proto/contract/topology.h"
#include "services/order/hook.h"
#include "services/order/service.h"
#include "services/order/store/schema.h"

enum { MAX_BATCH = 512 };

struct config {
    struct storage_config storage;
    const char *stock_url;
    struct hook_config hook;
    int64_t pay_window_ms, remind_ms;
};

static bool open_clients(struct order_service *service, const struct config *config, hook **hook,
                         struct status *status)
{
    const struct rpc_server_config *server = &config->storage.server;
    service->stock = rpc_client_open(
        &(struct rpc_client_config){&ls__stock_service__descriptor, config->stock_url,
                                    config->storage.keyring.tokens, .tls = server->tls},
        status);
    if (!service->stock || !*config->hook.url)
        return service->stock != NULL;
    *hook = hook_open(&config->hook, &server->tls, status);
    service->hook = *hook ? hook_stub(*hook) : NULL;
    return service->hook != NULL;
}

static void add_desks(struct order_service *service, struct storage *storage)
{
    service->admit = storage_add_reading_desk(storage, "admit", 2, MAX_BATCH);
    service->save = storage_add_writing_desk(storage, "save", 2, MAX_BATCH);
    service->change = storage_add_writing_desk(storage, "change", 2, MAX_BATCH);
    service->large = storage_add_writing_desk(storage, "large", 1, 1);
    service->resolve = storage_add_writing_desk(storage, "resolve", 1, 2 * LIMIT_KEYS);
    service->read = storage_add_reading_desk(storage, "read", 2, MAX_BATCH);
    service->browse = storage_add_reading_desk(storage, "browse", 1, 1);
}

static bool measure(db *db, G_GNUC_UNUSED void *unused)
{
    return recovery_measure(db) && expiry_measure(db) && owed_measure(db);
}

static bool run(void *context, struct status *status)
{
    struct config *config = context;
    struct order_service service = {order_handlers, config->pay_window_ms, config->remind_ms};
    struct storage storage = {.desk_context = &service};
    hook *hook = NULL;
    config->storage.server.service = &service.generated.base;
    bool has_served = storage_open(&storage, &config->storage, status) &&
                      open_clients(&service, config, &hook, status);
    if (has_served) {
        add_desks(&service, &storage);
        service.feed = storage.feed;
        stock_watch_start(&storage, service.stock);
        expiry_start(&storage, config->remind_ms);
        owed_start(&storage, config->remind_ms);
        has_served = storage_serve(&storage, status);
    }

    /* A call may still be waiting for one of these. */
    rpc_client_stop(service.stock);
    hook_stop(hook);
    storage_close(&storage);
    rpc_client_free(service.stock);
    hook_free(hook);
    return has_served;
}

int main(int argc, char **argv)
{
    (void)argc;
    struct config config = {.storage = {.schema = &order_schema,
                                        .topology = &topology,
                                        .measure = measure,
                                        .keyring.allows = access_allows,
                                        .page_type = &ls__order_events_response__descriptor}};
    struct rpc_server_config *server = &config.storage.server;
    const struct setting settings[] = {
        setting_listen("order-listen", "tcp://127.0.0.1:7401", &server->url),
        setting_database("order-db", &config.storage.database_url),
        setting_peer("stock-url", "the stock service, as tcp://host:port", &config.stock_url),
        setting_amqp_url(&config.storage.amqp_url),
        setting_token(&config.storage.keyring.tokens),
        setting_shop_token(&config.storage.keyring.shop_tokens),
        setting_tokens(&config.storage.keyring.lines),
        setting_tokens_file(&config.storage.keyring.path),
        {"pay-window", SETTING_DURATION, &config.pay_window_ms, "TIME",
         "time to pay, unless the order names its own", .fallback = "30m",
         .least = LIMIT_LEAST_PAY_WINDOW_MS, .most = LIMIT_PAY_WINDOW_MS},
        {"remind", SETTING_DURATION, &config.remind_ms, "TIME",
         "from a change to its second reminder, if stock has not applied it", .fallback = "30s",
         .least = 100, .most = MINUTE_MS},
        setting_hook_url(&config.hook.url),
        {"hook-token", SETTING_SECRET, &config.hook.token, "TOKEN", "what to send to the hook"},
        setting_webhook_secret(&config.hook.secrets),
        recovery_setting(),
        setting_keep_events(&config.storage.keep_events_ms),
        setting_max_in_flight(&config.storage.max_in_flight),
        setting_tls_client_ca(&server->tls),
        {0},
    };
    const struct program program = {
        "lockstock-order", "Keeps orders: takes them, and records how each is paid and ends.",
        settings,          run,
        &config,           &server->tls};
    return process_main(&program, argv);
}
