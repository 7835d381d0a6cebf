#include "lib/runtime/storage.h"

#include "lib/runtime/process.h"

bool storage_open(struct storage *storage, const struct storage_config *config,
                  struct status *status)
{
    storage->lanes = arena_list(&storage->arena);
    if (!db_parse_url(&storage->arena, config->database_url, &storage->database.url, status) ||
        !mq_parse_url(&storage->arena, config->amqp_url, &storage->broker.url, status))
        return false;
    storage->database.schema = config->schema;
    storage->database.on_refusal = process_abandon;
    storage->broker.topology = config->topology;
    storage->database.tls = storage->broker.tls = config->tls;
    storage->relay = relay_start(&storage->database, &storage->broker);
    if (process_is_watched())
        storage->monitor = monitor_start(&storage->database, config->measure);
    return true;
}

lane *storage_add_reading_lane(struct storage *storage, struct lane_config config)
{
    config.database = &storage->database;
    lane *lane = lane_start(&config);
    g_ptr_array_add(storage->lanes, lane);
    return lane;
}

lane *storage_add_writing_lane(struct storage *storage, struct lane_config config)
{
    config.relay = storage->relay;
    return storage_add_reading_lane(storage, config);
}

void storage_stop(struct storage *storage)
{
    for (unsigned i = 0; i < storage->lanes->len; i++)
        lane_stop(storage->lanes->pdata[i]);
}

void storage_close(struct storage *storage)
{
    for (unsigned i = 0; i < storage->lanes->len; i++)
        lane_free(storage->lanes->pdata[i]);
    monitor_free(storage->monitor);
    relay_free(storage->relay);
    arena_clear(&storage->arena);
}
