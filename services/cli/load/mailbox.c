#include "services/cli/load/mailbox.h"

void mailbox_init(struct mailbox *mailbox)
{
    pthread_mutex_init(&mailbox->mutex, NULL);
    condition_init(&mailbox->has_mail);
    g_queue_init(&mailbox->links);
}

void mailbox_destroy(struct mailbox *mailbox)
{
    pthread_cond_destroy(&mailbox->has_mail);
    pthread_mutex_destroy(&mailbox->mutex);
}

void mailbox_post(struct mailbox *mailbox, GList *link)
{
    pthread_mutex_lock(&mailbox->mutex);
    g_queue_push_tail_link(&mailbox->links, link);
    /* Under the mutex, since the mailbox may be destroyed as soon as its last link is taken. */
    pthread_cond_signal(&mailbox->has_mail);
    pthread_mutex_unlock(&mailbox->mutex);
}

GQueue mailbox_take(struct mailbox *mailbox, int64_t until_us)
{
    /* Milliseconds are too coarse for an open loop's schedule. */
    struct timespec until = {until_us / G_USEC_PER_SEC, until_us % G_USEC_PER_SEC * 1000};
    pthread_mutex_lock(&mailbox->mutex);
    while (mailbox->links.length == 0 &&
           pthread_cond_timedwait(&mailbox->has_mail, &mailbox->mutex, &until) == 0)
        continue;
    GQueue links = mailbox->links;
    g_queue_init(&mailbox->links);
    pthread_mutex_unlock(&mailbox->mutex);
    return links;
}
