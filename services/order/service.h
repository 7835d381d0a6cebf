#pragma once

#include "lib/batch/lane.h"
#include "lib/rpc/client.h"
#include "lockstock/v1/order.pb-c.h"

/* What the handlers work with. Each kind of work has a lane of its own, so that a flood of Submits
 * holds up neither payments nor releases. */
struct order_service {
    /* First, so that a handler finds the rest. */
    Ls__OrderService_Service generated;
    int64_t pay_window_ms;
    rpc_client *stock;
    /* NULL if there is none. */
    rpc_client *hook;
    /* A Submit passes through the first two. */
    lane *admit, *save;
    lane *change, *resolve, *read;
};

extern const Ls__OrderService_Service order_handlers;
