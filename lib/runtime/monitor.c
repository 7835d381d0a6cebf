#include "lib/base/clock.h"
#include "lib/base/metrics.h"
#include "lib/db/fitness.h"
#include "lib/outbox/outbox.h"
#include "lib/runtime/health.h"
#include "lib/runtime/storage.h"

enum { PERIOD_MS = 1000, RETRY_MS = 200, TRUST_MS = 5000 };

static const struct metric database_up = {"lockstock_database_up", METRIC_GAUGE,
                                          "Whether the latest probe could write to the database."};
static const struct metric spare_nodes = {
    "lockstock_database_spare_nodes", METRIC_GAUGE,
    "How many nodes of the Galera cluster may fail at once, before it stops."};
static const struct metric outbox_depth = {
    "lockstock_outbox_depth", METRIC_GAUGE,
    "Messages that the broker has not confirmed, counted up to 10,000."};
static const struct metric outbox_age = {"lockstock_outbox_age_seconds", METRIC_GAUGE,
                                         "How long the oldest of those has waited."};

static bool measure_all(db *db, void *context)
{
    int64_t depth = 0;
    int64_t age_ms = 0;
    if (!fitness_probe(db) || !outbox_measure(db, &depth, &age_ms))
        return false;
    if (db_cluster(db).nodes > 0)
        metric_set(&spare_nodes, NO_LABELS, (double)db_cluster(db).spare_nodes);
    metric_set(&outbox_depth, NO_LABELS, (double)depth);
    metric_set(&outbox_age, NO_LABELS, (double)age_ms / SECOND_MS);
    return ((struct storage *)context)->measure(db, NULL);
}

static struct pause tick(db *db, void *storage)
{
    bool is_up = db_read(db, measure_all, storage, clock_now_ms() + PERIOD_MS);
    metric_set(&database_up, NO_LABELS, is_up);
    health_report(is_up ? NULL : db_status(db)->message, TRUST_MS);
    return pause_for(is_up ? PERIOD_MS : RETRY_MS);
}

void monitor_start(struct storage *storage)
{
    health_require("the database does not answer");
    metric_set(&database_up, NO_LABELS, false);
    storage_add_chore(storage, "monitor", DB_FOR_BACKGROUND, tick, storage);
}
