#pragma once

#include "lib/runtime/storage.h"
#include "lockstock/v1/stock.pb-c.h"
#include "services/stock/queues.h"

/* What the handlers and the steps work with. Each kind of work has a desk of its own, so that a
 * flood of Locks holds up neither releases nor counts, and lists hold up nothing else. */
struct stock_service {
    Ls__StockService_Service generated;
    int64_t delay_ms, recheck_ms;
    queues *queues;
    desk *lock, *settle, *change, *read, *browse;
    /* For reads that may take seconds. */
    desk *inspect;
    feed *feed;
};

extern const Ls__StockService_Service stock_handlers;

/* The transactions. */
extern const struct step lock_step, settle_step, worker_ping_step, count_step, adjust_step,
    receive_step, transfer_step, set_rules_step, set_limit_step, set_warehouse_step, remove_step,
    repair_step;
/* The reads. */
extern const struct step get_levels_step, availability_step, get_reservation_step, locate_step,
    list_levels_step, list_warehouses_step, list_limits_step, list_reservations_step, history_step,
    verify_step, stats_step, ping_step;

void herald_start(struct storage *storage);
void sweep_start(struct storage *storage, const struct stock_service *service);
/* For the monitor: sets the gauge of how far the sweep is behind. */
bool sweep_measure(db *db);
