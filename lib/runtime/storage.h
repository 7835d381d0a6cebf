#pragma once

/* What a service with a database stands on: that database, the broker, and the relay between them.
 * Nothing has to be reachable yet. */

#include "lib/batch/lane.h"
#include "lib/runtime/monitor.h"

struct storage {
    struct arena arena;
    struct db_source database;
    struct mq_source broker;
    relay *relay;
    monitor *monitor;
    GPtrArray *lanes;
};

struct storage_config {
    const char *database_url, *amqp_url;
    const struct schema *schema;
    const struct mq_topology *topology;
    /* Sets the gauges that come from the service's own tables. */
    db_work *measure;
    struct tls_files tls;
};

/* `storage` must be zeroed, and must not move. Close it even after a failure. */
bool storage_open(struct storage *storage, const struct storage_config *config,
                  struct status *status);
/* The storage owns the lanes. A writing lane's steps are transactions. */
lane *storage_add_reading_lane(struct storage *storage, struct lane_config config);
lane *storage_add_writing_lane(struct storage *storage, struct lane_config config);
/* Stops the lanes, in the order they were added. They still take calls, and fail them. */
void storage_stop(struct storage *storage);
/* Nothing may submit to a lane any more. */
void storage_close(struct storage *storage);
