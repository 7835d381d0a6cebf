#include "services/stock/gauges.h"

#include "lib/base/clock.h"
#include "lib/base/metrics.h"
#include "lib/base/ticker.h"
#include "proto/contract/topology.h"
#include "services/stock/store/reservations.h"

enum { PERIOD_MS = 2000 };

static const struct metric overdue_check = {
    "lockstock_overdue_check_seconds", METRIC_GAUGE,
    "How long the most overdue lock has waited for the sweep."};
static const struct metric queue_messages = {
    "lockstock_queue_messages", METRIC_GAUGE, "Messages that wait for a consumer.", {"queue"}};
static const struct metric queue_consumers = {
    "lockstock_queue_consumers", METRIC_GAUGE, "Consumers of a queue.", {"queue"}};

struct queue_watch {
    const struct mq_source *broker;
    mq *mq;
    ticker *ticker;
};

bool gauges_measure_checks(db *db, void *unused)
{
    (void)unused;
    int64_t lag_ms = 0;
    if (!store_measure_check_lag(db, &lag_ms))
        return false;
    metric_set(&overdue_check, NO_LABELS, (double)lag_ms / SECOND_MS);
    return true;
}

static bool measure_queue(mq *mq, const char *queue)
{
    struct status ignored;
    int64_t messages = 0;
    int64_t consumers = 0;
    if (!mq_depth(mq, queue, &messages, &consumers, &ignored))
        return false;
    metric_set(&queue_messages, LABELS(queue), (double)messages);
    metric_set(&queue_consumers, LABELS(queue), (double)consumers);
    return true;
}

static struct pause tick(void *context)
{
    queue_watch *watch = context;
    struct status ignored;
    if (!watch->mq)
        watch->mq = mq_open(watch->broker, &ignored);
    if (!watch->mq || !measure_queue(watch->mq, RELEASE_QUEUE) ||
        !measure_queue(watch->mq, PARKED_QUEUE))
        mq_close(g_steal_pointer(&watch->mq));
    return pause_for(PERIOD_MS);
}

queue_watch *queue_watch_start(const struct mq_source *broker)
{
    queue_watch *watch = g_new(queue_watch, 1);
    *watch = (queue_watch){broker};
    watch->ticker = ticker_start("queue-watch", tick, watch);
    return watch;
}

void queue_watch_free(queue_watch *watch)
{
    if (!watch)
        return;
    ticker_free(watch->ticker);
    mq_close(watch->mq);
    g_free(watch);
}
