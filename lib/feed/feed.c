#include "lib/feed/feed.h"

#include "lib/base/clock.h"
#include "lib/base/metrics.h"
#include "lib/db/schema.h"
#include "lib/feed/parcels.h"
#include "lib/feed/poll.h"

enum {
    /* One commit wakes every poll at once, so their pages together are bounded. */
    EVENTS_FOR_ALL_POLLS = 10000,
    /* Lets events gather, so that many share the commit that places them. */
    GAP_MS = 20,
    /* From one look at the tables to the next: while a reader waits, and otherwise. */
    WATCHED_POLL_MS = 75,
    IDLE_POLL_MS = 1000,
    PATIENCE_MS = 5000,
};

static const struct metric waiting_polls = {"lockstock_feed_waiting_polls", METRIC_GAUGE,
                                            "Long polls that wait for an event."};

static const struct status shutting_down = {
    CODE_UNAVAILABLE, "", "the server is shutting down; send the same request again"};
static const struct status timed_out = {CODE_DEADLINE_EXCEEDED, "",
                                        "the call's timeout is shorter than wait_ms"};

const char *feed_name(const feed *feed)
{
    return feed->config.database->schema->name;
}

void poll_set_aside(struct poll *poll)
{
    feed *feed = poll->feed;
    pthread_mutex_lock(&feed->mutex);
    bool is_stopped = feed->is_stopped;
    if (!is_stopped)
        g_queue_push_tail_link(&feed->waiting, &poll->link);
    pthread_mutex_unlock(&feed->mutex);
    if (is_stopped)
        rpc_fail(poll->task.call, &shutting_down);
}

struct round {
    feed *feed;
    int64_t started_ms;
    int poll_count;
    struct feed_ends ends;
    bool has_work, has_advanced;
    struct feed_backlog backlog;
};

static bool probe(db *db, void *context)
{
    struct round *round = context;
    return parcels_probe(db, round->feed->config.keep_ms, &round->ends, &round->has_work);
}

/* If it only finds what another replica has placed, its commit passes the barrier. */
static bool tend(db *db, void *context)
{
    struct round *round = context;
    return parcels_tend(db, round->feed->config.keep_ms, &round->ends, &round->backlog);
}

static bool advance(struct round *round)
{
    feed *feed = round->feed;
    int64_t deadline_ms = clock_now_ms() + PATIENCE_MS;
    if (!db_read(feed->db, probe, round, deadline_ms))
        return false;
    if (!round->has_work && round->ends.last_place == feed->durable_place)
        return true;
    if (!db_transact(feed->db, tend, round, deadline_ms))
        return false;
    feed->durable_place = round->ends.last_place;
    return true;
}

static GQueue take_waiting(feed *feed)
{
    pthread_mutex_lock(&feed->mutex);
    GQueue polls = feed->waiting;
    g_queue_init(&feed->waiting);
    pthread_mutex_unlock(&feed->mutex);
    return polls;
}

/* Returns how long the poll may go on waiting, or 0 if it has left the list. */
static int64_t attend(struct poll *poll, const struct round *round)
{
    feed *feed = round->feed;
    struct rpc_call *call = poll->task.call;
    bool is_all_placed = round->has_advanced && !round->backlog.to_place;
    int64_t left_ms = poll->until_ms - round->started_ms;
    bool has_read = poll->start.parcel != NULL;
    if (has_read ? feed->durable_place > poll->start.place : is_all_placed) {
        poll->most_events = MAX(EVENTS_FOR_ALL_POLLS / round->poll_count, 1);
        poll_read(poll);
    } else if (left_ms <= 0 && is_all_placed) {
        rpc_finish(call);
    } else if (left_ms <= 0 && !round->has_advanced) {
        rpc_fail(call, db_status(feed->db));
    } else if (round->started_ms >= call->deadline_ms) {
        rpc_fail(call, &timed_out);
    } else {
        poll_set_aside(poll);
        return MAX(left_ms, GAP_MS);
    }
    return 0;
}

static struct pause tick(void *context)
{
    feed *feed = context;
    GQueue polls = take_waiting(feed);
    struct round round = {feed, clock_now_ms(), (int)polls.length};
    round.has_advanced = advance(&round);
    metric_set(&waiting_polls, NO_LABELS, polls.length);
    int64_t pause_ms = round.backlog.to_place || round.backlog.to_purge ? GAP_MS : IDLE_POLL_MS;
    for (GList *link = NULL; (link = g_queue_pop_head_link(&polls));) {
        int64_t left_ms = attend(link->data, &round);
        if (left_ms > 0)
            pause_ms = MIN(pause_ms, MIN(left_ms, WATCHED_POLL_MS));
    }
    return (struct pause){GAP_MS, pause_ms};
}

feed *feed_start(const struct feed_config *config)
{
    feed *feed = g_new(struct feed, 1);
    *feed = (struct feed){*config, .mutex = PTHREAD_MUTEX_INITIALIZER,
                          .db = db_new(config->database, DB_FOR_BACKGROUND)};
    feed->ticker = ticker_start("feed", tick, feed);
    return feed;
}

void feed_dismiss_polls(feed *feed)
{
    if (!feed)
        return;
    pthread_mutex_lock(&feed->mutex);
    feed->is_stopped = true;
    pthread_mutex_unlock(&feed->mutex);
    GQueue polls = take_waiting(feed);
    for (GList *link = NULL; (link = g_queue_pop_head_link(&polls));)
        rpc_fail(((struct poll *)link->data)->task.call, &shutting_down);
}

void feed_stop(feed *feed)
{
    feed_dismiss_polls(feed);
    if (feed)
        ticker_stop(feed->ticker);
}

void feed_free(feed *feed)
{
    if (!feed)
        return;
    ticker_free(feed->ticker);
    db_free(feed->db);
    g_free(feed);
}
