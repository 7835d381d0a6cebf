#pragma once

/* On how many nodes a cluster keeps its queues. A quorum queue has only the members that it was
 * declared with or given since, and AMQP does not tell. So this asks the management plugin. */

#include "lib/mq/mq.h"

struct mq_members {
    /* Of the queue with the fewest to spare: its running members, and how many of those may fail.
     */
    int64_t running, spare;
};

/* For a setting: "http://host:port", or several with commas. */
bool mq_validate_management_urls(struct arena *arena, const char *urls, struct status *status);
/* Asks each of `urls` until one answers, as the broker's own user. */
bool mq_count_members(const struct mq_source *source, const char *urls, struct mq_members *members,
                      struct status *status);
