#pragma once

/* Whether an order and its reservation agree. No socket or clock. */

#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"

#include <stdbool.h>

struct disagreement {
    /* A fixed name, for programs. */
    const char *kind;
    const char *description;
    /* The worker's own check would cure it. Anything else is for a person to decide. */
    bool is_repairable;
};

struct age_limits {
    int64_t now_ms;
    /* From a lock to its check, and how long the worker may then take. */
    int64_t delay_ms, max_age_ms;
};

/* Either may be NULL. Returns NULL if they agree, or will once a check that is not late has run. */
const struct disagreement *agreement_judge(const Ls__Order *order,
                                           const Ls__Reservation *reservation,
                                           struct age_limits limits);
