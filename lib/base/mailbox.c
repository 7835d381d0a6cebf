#include "lib/base/mailbox.h"

#include "lib/base/burst.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

void mailbox_open(struct mailbox *mailbox)
{
    *mailbox = (struct mailbox){.signal = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    if (mailbox->signal < 0)
        g_error("cannot make an eventfd: %s", g_strerror(errno));
    pthread_mutex_init(&mailbox->mutex, NULL);
}

void mailbox_close(struct mailbox *mailbox)
{
    close(mailbox->signal);
    pthread_mutex_destroy(&mailbox->mutex);
}

void mailbox_wake(struct mailbox *mailbox)
{
    eventfd_write(mailbox->signal, 1);
}

static void post_all(void *context, GQueue links)
{
    struct mailbox *mailbox = context;
    pthread_mutex_lock(&mailbox->mutex);
    bool was_empty = !mailbox->items.head;
    for (GList *link = NULL; (link = g_queue_pop_head_link(&links));)
        g_queue_push_tail_link(&mailbox->items, link);
    /* Under the mutex, since the mailbox may be closed as soon as its last item is taken. */
    if (was_empty)
        mailbox_wake(mailbox);
    pthread_mutex_unlock(&mailbox->mutex);
}

void mailbox_post(struct mailbox *mailbox, GList *link)
{
    post_all(mailbox, (GQueue){link, link, 1});
}

void mailbox_post_soon(struct mailbox *mailbox, GList *link)
{
    burst_add(post_all, mailbox, link);
}

void mailbox_wait(struct mailbox *mailbox, int64_t until_us)
{
    int64_t left_us = MAX(until_us - g_get_monotonic_time(), 0);
    struct timespec left = {left_us / G_USEC_PER_SEC, left_us % G_USEC_PER_SEC * 1000};
    ppoll(&(struct pollfd){mailbox->signal, POLLIN}, 1, &left, NULL);
}

GQueue mailbox_take(struct mailbox *mailbox)
{
    /* The signal is cleared first, so that an item which comes meanwhile raises it again. */
    eventfd_t ignored = 0;
    eventfd_read(mailbox->signal, &ignored);
    pthread_mutex_lock(&mailbox->mutex);
    GQueue items = mailbox->items;
    g_queue_init(&mailbox->items);
    pthread_mutex_unlock(&mailbox->mutex);
    return items;
}
