#include "lib/runtime/storage.h"

#include "lib/db/held.h"
#include "lib/runtime/health.h"
#include "lib/runtime/process.h"

/* Of the calls that may be in flight, this part may wait for rows that are held. */
enum { WAITING_FRACTION = 4 };
enum { POLLS_IN_A_BATCH = 256 };

struct chore {
    db *db;
    ticker *ticker;
    chore_tick *tick;
    void *context;
};

static bool guard_server(struct storage *storage, const struct keyring_config *config,
                         struct status *status)
{
    if (!keyring_is_wanted(config))
        return true;
    if (!*config->tokens && !*config->lines && !*config->path)
        return status_invalid(status, "a shop token needs a token beside it: without one, nobody "
                                      "could call the other methods");
    storage->server_config.admit = keyring_admit;
    storage->server_config.gate = keyring_open(&storage->arena, config, status);
    return storage->server_config.gate != NULL;
}

bool storage_open(struct storage *storage, const struct storage_config *config,
                  struct status *status)
{
    storage->desks = arena_list(&storage->arena);
    storage->chores = arena_list(&storage->arena);
    storage->measure = config->measure;
    storage->server_config = config->server;
    storage->server_config.max_in_flight = (size_t)config->max_in_flight;
    storage->server_config.waiting_method = "Events";
    storage->server_config.find_fault = health_fault;
    /* The server's settings first, so that a program which will not start migrates nothing. */
    if (!guard_server(storage, &config->keyring, status) ||
        !rpc_server_validate(&storage->server_config, status) ||
        !db_parse_url(&storage->arena, config->database_url, &storage->database.url, status))
        return false;
    storage->broker.nodes = mq_parse_urls(&storage->arena, config->amqp_url, status);
    if (!storage->broker.nodes)
        return false;
    storage->database.schema = config->schema;
    storage->database.on_refusal = process_abandon;
    storage->broker.topology = config->topology;
    storage->database.tls = storage->broker.tls = config->server.tls;
    db_held_watch(&storage->database);
    storage->relay = relay_start(&storage->database, &storage->broker);
    storage->feed = feed_start(
        &(struct feed_config){&storage->database, config->page_type, config->keep_events_ms,
                              storage_add_reading_desk(storage, "events", 1, POLLS_IN_A_BATCH),
                              storage->server_config.max_in_flight});
    monitor_start(storage);
    return true;
}

static desk *add_desk(struct storage *storage, const char *name, int threads, size_t max_units,
                      relay *relay)
{
    size_t max_waiting = MAX(storage->server_config.max_in_flight / WAITING_FRACTION, 1);
    desk *desk = desk_open(&(struct desk_config){name, threads, max_units, storage->desk_context,
                                                 &storage->database, relay, max_waiting});
    g_ptr_array_add(storage->desks, desk);
    return desk;
}

desk *storage_add_reading_desk(struct storage *storage, const char *name, int threads,
                               size_t max_units)
{
    return add_desk(storage, name, threads, max_units, NULL);
}

desk *storage_add_writing_desk(struct storage *storage, const char *name, int threads,
                               size_t max_units)
{
    return add_desk(storage, name, threads, max_units, storage->relay);
}

static struct pause do_chore(void *context)
{
    struct chore *chore = context;
    return chore->tick(chore->db, chore->context);
}

void storage_add_chore(struct storage *storage, const char *name, enum db_purpose purpose,
                       chore_tick *tick, void *context)
{
    struct chore *chore = ARENA_NEW(&storage->arena, struct chore);
    *chore = (struct chore){db_new(&storage->database, purpose), NULL, tick, context};
    chore->ticker = ticker_start(name, do_chore, chore);
    g_ptr_array_add(storage->chores, chore);
}

bool storage_serve(struct storage *storage, struct status *status)
{
    storage->server = rpc_server_start(&storage->server_config, status);
    if (!storage->server)
        return false;
    process_wait(storage->server_config.url);
    feed_dismiss_polls(storage->feed);
    rpc_server_drain(storage->server);
    return true;
}

void storage_close(struct storage *storage)
{
    /* First stop all that holds a call, and only then free. */
    feed_stop(storage->feed);
    for (unsigned i = 0; i < storage->desks->len; i++)
        desk_stop(storage->desks->pdata[i]);
    rpc_server_free(storage->server);
    for (unsigned i = 0; i < storage->desks->len; i++)
        desk_free(storage->desks->pdata[i]);
    while (storage->chores->len > 0) {
        struct chore *chore = g_ptr_array_steal_index(storage->chores, 0);
        ticker_free(chore->ticker);
        db_free(chore->db);
    }
    feed_free(storage->feed);
    relay_free(storage->relay);
    db_held_unwatch(&storage->database);
    arena_clear(&storage->arena);
}
