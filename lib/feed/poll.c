#include "lib/feed/poll.h"

#include "lib/base/clock.h"
#include "lib/feed/page.h"

#include <inttypes.h>

enum {
    DEFAULT_PAGE_SIZE = 100,
    MAX_PAGE_SIZE = 1000,
    /* This part of the calls is kept for readers that have events to fetch. */
    SPARE_FRACTION = 64,
};

static const struct status crowded = {
    CODE_RESOURCE_EXHAUSTED, "", "too many polls wait; pause, and send the same request again"};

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
        poll_set_aside(poll);
        ticker_wake(feed->ticker);
    }
}

void poll_read(struct poll *poll)
{
    static const struct step step = {read_pages, .then = leave_read};
    desk_take_task(poll->feed->config.desk, &step, &poll->task, 1);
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
        poll_set_aside(poll);
        ticker_wake(feed->ticker);
    } else {
        poll_read(poll);
    }
}
