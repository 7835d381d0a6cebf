/* The network and the broker. */

#include "tests/simulation/world.h"

/* Soonest first. */
static GQueue bag = G_QUEUE_INIT;

static int by_due_time(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ((const struct message *)a)->due_at_ms <= ((const struct message *)b)->due_at_ms ? -1
                                                                                            : 1;
}

void bag_put(const struct message *message, void (*deliver)(struct message *), int delay_ms)
{
    struct message *copy = g_memdup2(message, sizeof *message);
    copy->deliver = deliver;
    copy->due_at_ms = now_ms + delay_ms;
    g_queue_insert_sorted(&bag, copy, by_due_time, NULL);
}

static bool befalls(int percent, const char *fault, const struct message *message)
{
    if (dice_between(1, 100) > percent)
        return false;
    TRACE(message->order, "    (a message is %s)", fault);
    tally("message", fault);
    return true;
}

void bag_send(const struct message *message, void (*deliver)(struct message *), int delay_ms)
{
    if (befalls(world.lost, "lost", message))
        return;
    if (befalls(world.repeated, "repeated", message))
        bag_put(message, deliver, delay_ms + dice_between(1, MAX_LATENESS_MS));
    int longest_ms = befalls(world.late, "late", message) ? MAX_LATENESS_MS : 20;
    bag_put(message, deliver, delay_ms + dice_between(1, longest_ms));
}

bool bag_deliver(int64_t until_ms)
{
    const struct message *next = g_queue_peek_head(&bag);
    if (!next || next->due_at_ms > until_ms)
        return false;
    g_autofree struct message *message = g_queue_pop_head(&bag);
    now_ms = MAX(now_ms + 1, message->due_at_ms);
    message->deliver(message);
    return true;
}
