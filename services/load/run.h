#pragma once

#include "services/load/channel.h"
#include "services/load/tally.h"
#include "services/load/timeline.h"

/* How the run's stock compares with the answers. */
struct verdict {
    /* Why the stock could not be read, if it could not. */
    struct status failure;
    int64_t wrong_skus, customers_over_limit;
    /* Units, over all SKUs. */
    int64_t locked, expected_locked, deducted, expected_deducted;
    /* How long releases and deductions took to land after the load. */
    int64_t waited_ms;
    /* All that is wrong may be releases or deductions that have not landed. */
    bool is_behind;
    /* About one of the wrong SKUs. */
    char fault[256];
};

/* A run, and all that it has learnt. Its size does not depend on its length. */
struct run {
    /* The caller sets these, and leaves the rest zeroed. */
    struct arena *arena;
    const struct load_plan *plan;
    struct workload *workload;
    struct channel *channel;

    /* In a search: of the highest rate that held, or else of the last that was tried. */
    const struct tally *tally;
    struct tally *trials[PLAN_MAX_TRIALS];
    size_t trial_count;
    bool was_interrupted;
    /* Some of its levels exist, or may. */
    bool has_stock;

    /* These include the warm-up, and every trial of a search. */
    struct timeline timeline;
    int64_t visit_count, total_orders;
    int64_t fates[FATE_COUNT];
    /* Of the orders with FATE_UNKNOWN. */
    GPtrArray *ids_in_doubt;
    /* The first answer that was neither OK nor a refusal. */
    struct status first_error;

    struct verdict verdict;
};

/* Creates the stock, applies the load and verifies the stock. False if the load never began. */
bool run_perform(struct run *run, struct status *status);

/* Its three parts. The shelf is the run's own stock. */
bool shelf_fill(struct run *run, struct status *status);
/* One spell of the load, at a rate or else at the plan's concurrency. Returns once every visit has
 * ended, and adds to the run's totals. */
struct tally *driver_run(struct run *run, int64_t rate, int64_t warm_up_ms);
void shelf_verify(struct run *run);

static inline bool run_has_passed(const struct run *run)
{
    return run->verdict.failure.code == CODE_OK && run->verdict.wrong_skus == 0 &&
           run->fates[FATE_UNKNOWN] == 0;
}
