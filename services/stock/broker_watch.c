#include "services/stock/broker_watch.h"

#include "lib/base/thread.h"
#include "lib/mq/members.h"
#include "proto/contract/cluster.h"

enum { PERIOD_MS = 3000 };

static const struct metric spare_nodes = {
    "lockstock_broker_spare_nodes", METRIC_GAUGE,
    "How many nodes of the broker may fail before a queue stops; 0 if that is not known."};

static const char *management_urls;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct mq_members latest_members;
static struct status latest_fault = {CODE_UNAVAILABLE, "", "the broker has not answered yet"};

static struct pause tick(G_GNUC_UNUSED db *db, void *broker)
{
    struct mq_members members = {0};
    struct status fault = {CODE_FAILED_PRECONDITION, "",
                           "the stock service has no LOCKSTOCK_AMQP_MANAGEMENT_URL"};
    if (*management_urls && mq_count_members(broker, management_urls, &members, &fault))
        fault = (struct status){0};
    else
        members = (struct mq_members){0};
    metric_set(&spare_nodes, NO_LABELS, (double)members.spare);
    pthread_mutex_lock(&mutex);
    latest_members = members;
    latest_fault = fault;
    pthread_mutex_unlock(&mutex);
    return pause_for(PERIOD_MS);
}

void broker_watch_start(struct storage *storage, const char *urls)
{
    if (storage->broker.nodes->len == 1 && !*urls)
        return;
    management_urls = urls;
    storage_add_chore(storage, "broker-watch", DB_FOR_BACKGROUND, tick, &storage->broker);
}

Ls__ClusterStats *broker_watch_stats(struct arena *arena)
{
    if (!management_urls)
        return cluster_stats(arena, 0, 0, "");
    pthread_mutex_lock(&mutex);
    Ls__ClusterStats *stats =
        cluster_stats(arena, latest_members.running, latest_members.spare, latest_fault.message);
    pthread_mutex_unlock(&mutex);
    return stats;
}
