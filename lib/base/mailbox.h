#pragma once

/* Hands items from any thread to one that polls, with one wake-up for all that come together. */

#include "lib/base/thread.h"

#include <glib.h>

struct mailbox {
    /* Readable when there may be something to take. */
    int signal;
    pthread_mutex_t mutex;
    GQueue items;
};

void mailbox_open(struct mailbox *mailbox);
void mailbox_close(struct mailbox *mailbox);
/* Borrows `link` until it is taken. */
void mailbox_post(struct mailbox *mailbox, GList *link);
/* The same at the end of this thread's burst, if it is in one. */
void mailbox_post_soon(struct mailbox *mailbox, GList *link);
void mailbox_wake(struct mailbox *mailbox);
/* For a thread with nothing else to poll. `until_us` is on the monotonic clock. */
void mailbox_wait(struct mailbox *mailbox, int64_t until_us);
GQueue mailbox_take(struct mailbox *mailbox);
