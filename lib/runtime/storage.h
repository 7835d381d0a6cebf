#pragma once

/* What a service with a database stands on: that database and its desks, the broker, the relay
 * between the two, the feed, and the server in front. Nothing has to be reachable yet. */

#include "lib/base/ticker.h"
#include "lib/batch/desk.h"
#include "lib/feed/feed.h"
#include "lib/rpc/server.h"
#include "lib/runtime/keyring.h"

struct storage_config {
    const char *database_url, *amqp_url;
    const struct schema *schema;
    const struct mq_topology *topology;
    /* Sets the gauges that come from the service's own tables. */
    db_work *measure;
    /* Its `tls` serves the database and the broker too. */
    struct rpc_server_config server;
    struct keyring_config keyring;
    int64_t max_in_flight;
    /* The reply of Events. */
    const ProtobufCMessageDescriptor *page_type;
    int64_t keep_events_ms;
};

struct storage {
    /* The owner sets this, which steps get as their batch's context, and zeroes the rest. */
    void *desk_context;
    struct arena arena;
    struct rpc_server_config server_config;
    struct db_source database;
    struct mq_source broker;
    relay *relay;
    feed *feed;
    db_work *measure;
    GPtrArray *desks, *chores;
    rpc_server *server;
};

/* `storage` must not move. Close it even after a failure. */
bool storage_open(struct storage *storage, const struct storage_config *config,
                  struct status *status);
/* The storage owns the desks. A writing desk's steps are transactions. */
desk *storage_add_reading_desk(struct storage *storage, const char *name, int threads,
                               size_t max_units);
desk *storage_add_writing_desk(struct storage *storage, const char *name, int threads,
                               size_t max_units);
/* Background work on a thread and a connection of its own, which is done again and again. */
typedef struct pause chore_tick(db *db, void *context);
void storage_add_chore(struct storage *storage, const char *name, enum db_purpose purpose,
                       chore_tick *tick, void *context);
/* Answers calls until the process is told to end, and then lets those in hand finish. */
bool storage_serve(struct storage *storage, struct status *status);
/* Nothing but the desks may hold a call any more. */
void storage_close(struct storage *storage);

/* The chore that writes to the database every second, to keep readiness and the gauges fresh. */
void monitor_start(struct storage *storage);
