#include "lib/feed/feed.h"

#include "lib/base/clock.h"
#include "lib/base/metrics.h"
#include "lib/base/ticker.h"
#include "lib/db/schema.h"
#include "lib/feed/page.h"
#include "lockstock/rpc/v1/feed.pb-c.h"

#include <inttypes.h>
#include <pthread.h>

enum {
    DEFAULT_PAGE_SIZE = 100,
    MAX_PAGE_SIZE = 1000,
    /* One commit wakes every poll at once, so their pages together are bounded. */
    EVENTS_FOR_ALL_POLLS = 10000,
    /* Lets events gather, so that many share the commit that places them. */
    GAP_MS = 20,
    /* From one look at the tables to the next: while a reader waits, and otherwise. */
    WATCHED_POLL_MS = 75,
    IDLE_POLL_MS = 1000,
    PATIENCE_MS = 5000,
    /* This part of the calls is kept for readers that have events to fetch. */
    SPARE_FRACTION = 64,
};

static const struct metric waiting_polls = {"lockstock_feed_waiting_polls", METRIC_GAUGE,
                                            "Long polls that wait for an event."};

struct feed {
    struct feed_config config;
    /* InnoDB shows a commit before it is on the disk, and after a crash the places could be given
     * anew. So readers get only what one of our own commits has confirmed. */
    _Atomic int64_t durable_place;
    _Atomic size_t call_count;
    pthread_mutex_t mutex;
    /* Of `struct poll`. */
    GQueue waiting;
    bool is_stopped;
    db *db;
    ticker *ticker;
};

/* One call of Events. */
struct poll {
    struct task task;
    feed *feed;
    const Rpc__EventsRequest *request;
    /* Its `parcel` is NULL for the oldest event, and for `from_now` until the first read. */
    struct cursor after;
    int64_t until_ms;
    /* What the latest read found: where it began, and that nothing followed. That `parcel` lasts
     * only for the batch. */
    struct cursor start;
    bool is_empty, has_waited;
    /* Its share of a round that woke it, or 0. */
    int most_events;
    GList link;
};

static const struct status shutting_down = {
    CODE_UNAVAILABLE, "", "the server is shutting down; send the same request again"};
static const struct status crowded = {
    CODE_RESOURCE_EXHAUSTED, "", "too many polls wait; pause, and send the same request again"};
static const struct status timed_out = {CODE_DEADLINE_EXCEEDED, "",
                                        "the call's timeout is shorter than wait_ms"};

const char *feed_name(const feed *feed)
{
    return feed->config.database->schema->name;
}

static struct poll *poll_at(const struct batch *batch, size_t index)
{
    return CONTAINER_OF(batch->tasks[index], struct poll, task);
}

/* `pages` has those of the batch so far, since readers that have caught up all want the same.
 * NULL after a failure. */
static const struct feed_page *read_page(struct batch *batch, struct poll *poll,
                                         struct feed_ends ends, GHashTable *pages)
{
    const feed *feed = poll->feed;
    struct cursor after = poll->after;
    if (!after.parcel)
        after = poll->request->from_now ? (struct cursor){ends.last_place, ends.last_name}
                                        : (struct cursor){ends.purged_place, ""};
    poll->start = after;
    if (after.place > ends.last_place) {
        feed_page_refuse_as_restored(batch->status);
        return NULL;
    }
    int size = poll->request->page_size > 0 ? poll->request->page_size : DEFAULT_PAGE_SIZE;
    if (poll->most_events > 0)
        size = MIN(size, poll->most_events);
    const char *key =
        arena_printf(batch->arena, "%d %" PRId64 " %s", size, after.place, after.parcel);
    struct feed_page *page = g_hash_table_lookup(pages, key);
    if (page)
        return page;
    page = ARENA_NEW(batch->arena, struct feed_page);
    ends.last_place = MIN(ends.last_place, feed->durable_place);
    if (!feed_page_read(batch->db, feed_page_event_type(feed->config.page_type), ends, after, size,
                        page))
        return NULL;
    g_hash_table_insert(pages, (void *)key, page);
    return page;
}

static bool read_pages(struct batch *batch)
{
    struct feed_ends ends;
    GHashTable *pages = arena_map(batch->arena);
    if (!parcels_read_ends(batch->db, &ends))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        struct poll *poll = poll_at(batch, i);
        const struct feed_page *page = read_page(batch, poll, ends, pages);
        poll->is_empty = false;
        if (page) {
            const char *cursor = cursor_format(batch->arena, feed_name(poll->feed), page->end);
            poll->is_empty = page->events->len == 0;
            if (!batch_reply(
                    batch, i,
                    feed_page_to_wire(batch->arena, poll->feed->config.page_type, page, cursor)))
                return false;
        } else if (batch->status->code == CODE_FAILED_PRECONDITION) {
            rpc_prepare_error(poll->task.call, batch->status);
        } else {
            return false;
        }
    }
    return true;
}

static void set_aside(feed *feed, struct poll *poll)
{
    pthread_mutex_lock(&feed->mutex);
    bool is_stopped = feed->is_stopped;
    if (!is_stopped)
        g_queue_push_tail_link(&feed->waiting, &poll->link);
    pthread_mutex_unlock(&feed->mutex);
    if (is_stopped)
        rpc_fail(poll->task.call, &shutting_down);
}

static bool has_room_to_wait(const feed *feed, const struct poll *poll)
{
    size_t most = feed->config.max_calls;
    return poll->has_waited || poll->request->wait_ms == 0 ||
           feed->call_count <= MAX(most - 1 - most / SPARE_FRACTION, 1);
}

/* Even a poll that may not wait stays for one round, in which all that committed before it gets a
 * place. It keeps its empty page, as its answer if nothing comes. */
static void leave_read(struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        struct poll *poll = poll_at(batch, i);
        feed *feed = poll->feed;
        if (!poll->is_empty) {
            rpc_finish(poll->task.call);
            continue;
        }
        if (!has_room_to_wait(feed, poll)) {
            rpc_fail(poll->task.call, &crowded);
            continue;
        }
        poll->has_waited = true;
        if (!poll->after.parcel && poll->request->from_now)
            poll->after = (struct cursor){poll->start.place,
                                          arena_text(&poll->task.call->arena, poll->start.parcel)};
        set_aside(feed, poll);
        ticker_wake(feed->ticker);
    }
}

static const struct step read_step = {read_pages, .then = leave_read};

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
        desk_take_task(feed->config.desk, &read_step, &poll->task, 1);
    } else if (left_ms <= 0 && is_all_placed) {
        rpc_finish(call);
    } else if (left_ms <= 0 && !round->has_advanced) {
        rpc_fail(call, db_status(feed->db));
    } else if (round->started_ms >= call->deadline_ms) {
        rpc_fail(call, &timed_out);
    } else {
        set_aside(feed, poll);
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

static bool read_request(struct poll *poll, struct status *status)
{
    const Rpc__EventsRequest *request = poll->request;
    if (request->page_size < 0 || request->page_size > MAX_PAGE_SIZE)
        return status_invalid(status, "page_size must be from 0 to %d, not %d", MAX_PAGE_SIZE,
                              request->page_size);
    if (request->wait_ms < 0 || request->wait_ms > FEED_MAX_WAIT_MS)
        return status_invalid(status, "wait_ms must be from 0 to %d, not %" PRId64,
                              FEED_MAX_WAIT_MS, request->wait_ms);
    if (*request->after && request->from_now)
        return status_invalid(status, "give after or from_now, not both");
    poll->until_ms = clock_now_ms() + request->wait_ms;
    return !*request->after ||
           cursor_parse(&poll->task.call->arena, feed_name(poll->feed), request->after,
                        &poll->after, status) ||
           status_prefix(status, "after ");
}

static void uncount_call(void *context)
{
    ((feed *)context)->call_count--;
}

void feed_take_call(feed *feed, struct rpc_call *call)
{
    struct poll *poll = ARENA_NEW(&call->arena, struct poll);
    *poll = (struct poll){{.call = call}, feed, call->request, .link = {poll}};
    feed->call_count++;
    arena_adopt(&call->arena, feed, uncount_call);
    struct status fault;
    if (!read_request(poll, &fault)) {
        rpc_fail(call, &fault);
    } else if (poll->request->from_now) {
        /* What has committed must get its place first, or it would seem new. */
        set_aside(feed, poll);
        ticker_wake(feed->ticker);
    } else {
        desk_take_task(feed->config.desk, &read_step, &poll->task, 1);
    }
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
