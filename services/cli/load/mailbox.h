#pragma once

/* Hands finished calls from the channel's threads to the one thread that drives the run. */

#include "lib/base/thread.h"

#include <glib.h>

struct mailbox {
    pthread_mutex_t mutex;
    pthread_cond_t has_mail;
    GQueue links;
};

void mailbox_init(struct mailbox *mailbox);
void mailbox_destroy(struct mailbox *mailbox);
void mailbox_post(struct mailbox *mailbox, GList *link);
/* Takes all that has come. Waits for the first until the monotonic clock reaches `until_us`. */
GQueue mailbox_take(struct mailbox *mailbox, int64_t until_us);
