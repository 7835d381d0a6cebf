#pragma once

/* Between poll.c, which reads for a call of Events, and feed.c, which keeps it while it waits. */

#include "lib/base/ticker.h"
#include "lib/feed/cursor.h"
#include "lib/feed/feed.h"
#include "lockstock/rpc/v1/feed.pb-c.h"

#include <pthread.h>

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

/* Both take the poll over: for the desk, or for the next round. */
void poll_read(struct poll *poll);
void poll_set_aside(struct poll *poll);
