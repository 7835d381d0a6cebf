#pragma once

#include "lib/base/arena.h"
#include "lib/base/status.h"

#include <stdint.h>

/* What a run has been asked to do, with every default filled in. */
struct load_plan {
    /* "replay" if there is a `replay_path`. */
    const char *scenario, *replay_path;
    /* Of the run's SKUs and customers, and of its order ids. */
    const char *prefix, *id_prefix;
    const char *first_customer;
    /* The most buyers at once. With no rate there are always that many. */
    int64_t concurrency;
    /* Buyers a second, or 0 for a closed loop. A search starts here. */
    int64_t rate;
    /* Not 0 to search for the highest rate that holds it. */
    int64_t max_p99_ms;
    int64_t warm_up_ms, duration_ms;
    /* These are 0 unless they were given. */
    int64_t max_orders, lines;
    /* Of each SKU, at the start. */
    int64_t stock;
    /* The limit on the scenario's one SKU, or 0. */
    int64_t per_customer;
    int64_t timeout_ms, settle_ms;
    /* Outlasts the run, so that no order that should stay locked expires unverified. */
    int64_t pay_window_ms;
    /* Through the gateway, and not straight to the services. */
    bool is_http;
    /* Of the file to replay. Either may be empty. */
    const char *encoding, *sheet;
    /* Each replayed order is paid and shipped, and counts only then. */
    bool is_shipping;
    /* A buyer who is turned away comes back at once, whatever the server has asked. */
    bool is_impatient;

    /* How the run talks to whoever watches it. */
    void (*show_progress)(const char *format, ...) G_GNUC_PRINTF(1, 2);
    bool (*is_interrupted)(void);
};

enum {
    /* In a plan as the flags left it: 0 is a valid warm-up. */
    PLAN_NO_WARM_UP_GIVEN = -1,
    PLAN_MAX_TRIALS = 24,
    PLAN_MAX_RATE = 10 * 1000 * 1000,
};

/* So much stock that no run sells it out. */
#define PLAN_PLENTY INT64_C(1000000000000000)

/* For a call that is no part of the load, which a short --timeout should not cut. */
static inline int64_t plan_patience_ms(const struct load_plan *plan)
{
    return MAX(plan->timeout_ms, 5000);
}

/* Validates the flags, and fills in the rest, with a prefix that no other run has had. */
bool plan_complete(struct arena *arena, struct load_plan *plan, struct status *status);
