#pragma once

/* Joins small messages that go the same way, since the broker's cost is by the message. Only a body
 * of the form {"name": [items]} is joined, and what goes to one exchange keeps its order. */

#include "lib/mq/mq.h"

enum { MERGE_MAX_ITEMS = 1000, MERGE_SMALL_SIZE = 8 * 1024 };

struct merged {
    struct mq_message *messages;
    size_t count;
    /* For each message that was given: which of `messages` carries it. */
    size_t *carriers;
};

/* The result belongs to `arena`, and borrows from `messages`. */
struct merged merge_messages(struct arena *arena, const struct mq_message *messages, size_t count);
