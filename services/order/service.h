#pragma once

#include "lib/rpc/client.h"
#include "lib/runtime/storage.h"
#include "lockstock/v1/order.pb-c.h"

/* What the handlers and the steps work with. Each kind of work has a desk of its own, so that a
 * flood of Submits holds up neither payments nor releases, and lists hold up nothing else. */
struct order_service {
    Ls__OrderService_Service generated;
    int64_t pay_window_ms, remind_ms;
    rpc_client *stock;
    /* NULL if there is none. */
    ProtobufCService *hook;
    /* A Submit passes the first two. */
    desk *admit, *save;
    desk *change, *large, *resolve, *read, *browse;
    feed *feed;
};

extern const Ls__OrderService_Service order_handlers;
extern const struct step resolve_step, order_get_step, order_list_step, order_history_step,
    order_stats_step;

void expiry_start(struct storage *storage, int64_t remind_ms);
void owed_start(struct storage *storage, int64_t remind_ms);
/* For the monitor: they set the gauges of how far expiry and stock are behind. */
bool expiry_measure(db *db);
bool owed_measure(db *db);

void stock_watch_start(struct storage *storage, rpc_client *stock);
/* Why the latest ping failed, or an empty text. */
const char *stock_watch_fault(struct arena *arena);
