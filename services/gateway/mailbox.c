#include "services/gateway/mailbox.h"

#include <errno.h>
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

void mailbox_post(struct mailbox *mailbox, GList *link)
{
    pthread_mutex_lock(&mailbox->mutex);
    bool is_first = mailbox->items.length == 0;
    g_queue_push_tail_link(&mailbox->items, link);
    pthread_mutex_unlock(&mailbox->mutex);
    if (is_first)
        mailbox_wake(mailbox);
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
