#pragma once

/* Submit: read the id, lock the stock, ask the hook, save the order. No transaction stays open
 * across a call, and a step whose outcome is unknown writes nothing. */

#include "services/order/service.h"

/* Takes over a call whose request is valid. */
void submit_start(struct order_service *service, struct rpc_call *call);
