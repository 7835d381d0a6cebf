#pragma once

#include "services/order/rules/decide.h"
#include "services/order/service.h"

/* Takes over a call that changes an order, and answers it. What `command` points to must last as
 * long as the call. */
void flow_start(struct order_service *service, struct rpc_call *call,
                const struct command *command);
