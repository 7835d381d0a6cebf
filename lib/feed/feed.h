#pragma once

/* Serves a service's events from its database; see parcels.h. A long poll waits in a list, with no
 * thread or connection. One thread gives new events their places, and sends those polls to the desk
 * again that have something to read. */

#include "lib/batch/desk.h"

typedef struct feed feed;

enum { FEED_MAX_WAIT_MS = 60000 };

struct feed_config {
    struct db_source *database;
    /* The reply of Events: `events`, each of which has an `id`, and `cursor`. */
    const ProtobufCMessageDescriptor *page_type;
    int64_t keep_ms;
    /* One that only reads, and is the feed's own. */
    desk *desk;
    /* The server's limit on its calls. */
    size_t max_calls;
};

feed *feed_start(const struct feed_config *config);
/* Its cursors begin with this. */
const char *feed_name(const feed *feed);
/* Takes over a call of Events. */
void feed_take_call(feed *feed, struct rpc_call *call);
/* Takes over a call of Bookmark, for a desk that writes. */
void feed_take_bookmark(const feed *feed, desk *desk, struct rpc_call *call);
/* Fails the polls that wait as retryable, now and from now on. All three accept NULL. */
void feed_dismiss_polls(feed *feed);
/* The same, and waits until it holds no call. */
void feed_stop(feed *feed);
/* The desk must have stopped. */
void feed_free(feed *feed);
