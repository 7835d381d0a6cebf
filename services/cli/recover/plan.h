#pragma once

/* What a recovery does about an order and its reservation. No socket or clock. */

#include "services/cli/audit/audit.h"

enum action {
    /* Have the reservation say what the order says. */
    ACTION_RESTATE,
    /* Apply the entries that stock lacks, which have the dates and the returns, and then restate.
     */
    ACTION_REPLAY,
    /* Cancel the order. That waits until the end, since the shop may yet send it again. */
    ACTION_CANCEL,
    ACTION_ASK,
};

struct plan {
    /* A fixed name, for programs, and words for people. */
    const char *kind, *description;
    enum action action;
    /* Checkout must not open until it is settled. */
    bool blocks;
    /* For a person to choose from, without the program's name, and ending with NULL. ID stands for
     * the order's. */
    const char *commands[6];
};

/* NULL if the two agree. */
const struct plan *plan_for(const struct pair *pair);
/* The same, once a person has said that the order is right as it stands. */
const struct plan *plan_trusting(const struct pair *pair);
/* The number of entries that a restated reservation is to have applied. */
int64_t plan_applied(const struct pair *pair);
