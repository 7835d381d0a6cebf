#pragma once

/* What was measured at one rate or concurrency, after the warm-up. */

#include "services/load/histogram.h"
#include "services/load/rules.h"

#include <jansson.h>

struct step_tally {
    /* From a step's intended start to its last answer, with any retries. */
    struct histogram latency;
    /* The count of each answer by its name, also of those that led to a retry. */
    json_t *outcomes;
};

struct tally {
    /* What was offered, or 0 in a closed loop. */
    int64_t rate;
    /* Unix time. The measurement lasts until its last order is decided. */
    int64_t started_at_ms;
    double seconds;
    /* Orders by how they ended: acknowledged (shipped, if the plan ships), refused as the scenario
     * expects, or anything else. */
    int64_t orders, refusals, failures;
    /* Due in an open loop, but never sent for lack of room. Their wait counts as latency. */
    int64_t unsent;
    struct step_tally steps[STEP_COUNT];
    /* Only in a search. */
    bool has_held;
};

/* The steps that were sent and have ended. */
static inline int64_t tally_count(const struct tally *tally, enum step step)
{
    return tally->steps[step].latency.count - (step == STEP_SUBMIT ? tally->unsent : 0);
}

static inline double tally_per_second(const struct tally *tally, int64_t count)
{
    return tally->seconds > 0 ? (double)count / tally->seconds : 0;
}

static inline double tally_p99_ms(const struct tally *tally)
{
    return histogram_quantile_ms(&tally->steps[STEP_SUBMIT].latency, 0.99);
}
