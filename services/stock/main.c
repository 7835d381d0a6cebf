#include "lib/mq/members.h"
#include "lib/runtime/common_settings.h"
#include "lib/runtime/process.h"
#include "lib/runtime/recovery.h"
#include "lib/runtime/tls_settings.h"
#include "proto/contract/access.h"
#include "proto/contract/limits.h"
#include "proto/contract/topology.h"
#include "services/stock/broker_watch.h"
#include "services/stock/service.h"
#include "services/stock/store/schema.h"

struct config {
    struct storage_config storage;
    int64_t delay_ms, recheck_ms;
    const char *management_urls;
};

static void add_desks(struct stock_service *service, struct storage *storage)
{
    service->lock = storage_add_writing_desk(storage, "lock", 2, LIMIT_KEYS);
    service->settle = storage_add_writing_desk(storage, "settle", 1, LIMIT_KEYS);
    service->change = storage_add_writing_desk(storage, "change", 2, 1);
    service->read = storage_add_reading_desk(storage, "read", 2, LIMIT_KEYS);
    service->browse = storage_add_reading_desk(storage, "browse", 1, 1);
    service->inspect = storage_add_reading_desk(storage, "inspect", 2, LIMIT_KEYS);
}

static bool measure(db *db, G_GNUC_UNUSED void *unused)
{
    return recovery_measure(db) && sweep_measure(db);
}

static bool run(void *context, struct status *status)
{
    struct config *config = context;
    struct stock_service service = {stock_handlers, config->delay_ms, config->recheck_ms};
    struct storage storage = {.desk_context = &service};
    config->storage.server.service = &service.generated.base;
    bool has_served = storage_open(&storage, &config->storage, status);
    if (has_served) {
        add_desks(&service, &storage);
        service.feed = storage.feed;
        service.queues = queues_watch(&storage);
        broker_watch_start(&storage, config->management_urls);
        herald_start(&storage);
        sweep_start(&storage, &service);
        has_served = storage_serve(&storage, status);
    }
    storage_close(&storage);
    return has_served;
}

int main(int argc, char **argv)
{
    (void)argc;
    struct config config = {.storage = {.schema = &stock_schema,
                                        .topology = &topology,
                                        .measure = measure,
                                        .keyring.allows = access_allows,
                                        .page_type = &ls__stock_events_response__descriptor}};
    struct rpc_server_config *server = &config.storage.server;
    const struct setting settings[] = {
        setting_listen("stock-listen", "tcp://127.0.0.1:7402", &server->url),
        setting_database("stock-db", &config.storage.database_url),
        setting_amqp_url(&config.storage.amqp_url),
        {"amqp-management-url", SETTING_TEXT, &config.management_urls, "URL[,URL]",
         "the management plugin of the broker's nodes, to see whether one of them may fail",
         .validate = mq_validate_management_urls},
        setting_token(&config.storage.keyring.tokens),
        setting_shop_token(&config.storage.keyring.shop_tokens),
        setting_tokens(&config.storage.keyring.lines),
        setting_tokens_file(&config.storage.keyring.path),
        {"delay", SETTING_DURATION, &config.delay_ms, "TIME",
         "from a lock to its check; keep it above the longest Submit", .fallback = "120s",
         .least = 1, .most = 30 * DAY_MS},
        {"recheck", SETTING_DURATION, &config.recheck_ms, "TIME",
         "from a lock's check to its first sweep", .fallback = "30m", .least = 1,
         .most = 30 * DAY_MS},
        recovery_setting(),
        setting_keep_events(&config.storage.keep_events_ms),
        setting_max_in_flight(&config.storage.max_in_flight),
        setting_tls_client_ca(&server->tls),
        {0},
    };
    const struct program program = {
        "lockstock-stock", "Keeps count of the goods, and of the orders that hold them.",
        settings,          run,
        &config,           &server->tls};
    return process_main(&program, argv);
}
