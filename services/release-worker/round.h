#pragma once

/* The messages that the worker has in hand, and a check for each order that they name. */

#include "lib/mq/mq.h"
#include "lockstock/v1/order.pb-c.h"

enum fate {
    /* Not asked yet, or asked in vain: its messages must come again. */
    FATE_OPEN,
    /* Stock has said how far it has come, and the order service must hear that. */
    FATE_AGAIN,
    FATE_DONE,
    /* It can never succeed. */
    FATE_PARK,
};

struct check {
    const char *order_id;
    enum fate fate;
    /* Why it is parked. */
    const char *reason;
    /* As Resolve gave it. */
    Ls__OrderState state;
    /* As Settle gave it last, in the round's arena; or NULL. */
    Ls__Progress *progress;
};

struct reminder {
    struct mq_delivery delivery;
    /* Why the whole message is parked, or NULL. */
    const char *fault;
    struct check **checks;
    size_t check_count;
};

struct round {
    struct arena arena;
    /* Of `struct reminder`, and of `struct check` with each id once. */
    GPtrArray *reminders, *checks;
    GHashTable *checks_by_id;
};

void round_begin(struct round *round);
/* Decodes a delivery whose body is in the round's arena. A malformed id is marked for parking. */
void round_add(struct round *round, const struct mq_delivery *delivery);
/* The messages for the parked queue, as an array of `struct mq_message`: from the reminders that
 * have no open check. */
GArray *round_parked(struct round *round);
/* Whether a reminder may be acked. `is_parked` says whether the broker has `round_parked`. */
bool reminder_is_finished(const struct reminder *reminder, bool is_parked);
void round_end(struct round *round);
