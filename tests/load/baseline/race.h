#pragma once

/* Runs one design in a closed loop, with a thread for each client. */

#include "services/load/histogram.h"
#include "tests/load/baseline/designs.h"

struct race {
    struct url server;
    const struct design *design;
    /* NULL for one-line orders. */
    struct baskets *baskets;
    bool is_hot;
    int64_t concurrency, warm_up_ms, duration_ms;
};

/* As the load tester counts: what ends after the warm-up, over the time until the last has. */
struct score {
    int64_t started_at_ms, orders;
    double seconds;
    struct histogram latency;
};

/* `score` must be zeroed. */
void race_run(const struct race *race, struct score *score);
