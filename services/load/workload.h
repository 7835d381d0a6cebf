#pragma once

/* What is for sale in a run, and what each buyer wants. */

#include "services/load/plan.h"

/* One of the run's SKUs, and what the answers so far say about it. */
struct item {
    const char *sku;
    int64_t held, shipped;
    /* Units of the orders whose fate was never learnt. */
    int64_t in_doubt;
    int64_t customers_over_limit;
};

/* A customer under a limit, whose tries share this. */
struct customer {
    const char *id;
    int64_t tries, units;
};

struct basket_line {
    struct item *item;
    int64_t quantity, unit_price;
};

/* What a buyer does once the order is placed. */
enum intent { INTENT_KEEP, INTENT_PAY, INTENT_SHIP, INTENT_CANCEL, INTENT_WALK_AWAY };

struct basket {
    const struct basket_line *lines;
    size_t line_count;
    const char *customer_id;
    enum intent intent;
    /* Only under a limit. */
    struct customer *customer;
};

struct workload {
    /* Of `struct item`. */
    GPtrArray *items;
    const struct load_plan *plan;
    /* The basket may point into `arena`. */
    struct basket (*next)(struct workload *workload, struct arena *arena);
};

/* These live in `arena`. A replay is NULL, with INVALID_ARGUMENT, if its file will not do. */
struct workload *scenario_open(struct arena *arena, const struct load_plan *plan);
struct workload *replay_open(struct arena *arena, const struct load_plan *plan,
                             struct status *status);
