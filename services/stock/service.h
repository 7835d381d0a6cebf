#pragma once

#include "lib/batch/lane.h"
#include "lockstock/v1/stock.pb-c.h"

/* What the handlers work with. Each kind of work has a lane of its own, so that a flood of Locks
 * holds up neither releases nor counts. */
struct stock_service {
    /* First, so that a handler finds the rest. */
    Ls__StockService_Service generated;
    int64_t delay_ms, recheck_ms;
    lane *lock, *settle, *change, *read;
    /* For reads that may take seconds. */
    lane *inspect;
};

extern const Ls__StockService_Service stock_handlers;

/* The transactions. These two take a batch, whose context is the service. */
bool lock_step(struct batch *batch);
bool settle_step(struct batch *batch);
/* These take one call. */
bool count_step(struct batch *batch);
bool adjust_step(struct batch *batch);
bool repair_step(struct batch *batch);

/* The reads. These take a batch. */
bool get_levels_step(struct batch *batch);
bool get_reservation_step(struct batch *batch);
/* Its context is the `struct mq_source`. */
bool stats_step(struct batch *batch);
/* These take one call, whose `work` is its `struct page`. */
bool list_levels_step(struct batch *batch);
bool list_reservations_step(struct batch *batch);
bool history_step(struct batch *batch);
bool verify_step(struct batch *batch);
