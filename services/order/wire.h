#pragma once

/* Orders as the wire's messages. Results are in `arena`, and borrow their texts. */

#include "lib/base/arena.h"
#include "lockstock/v1/order.pb-c.h"
#include "services/order/rules/decide.h"

Ls__Order *order_to_wire(struct arena *arena, const struct order *order);
/* It has only what the detail tells. */
Ls__OrderChange *detail_to_wire(struct arena *arena, const struct detail *detail);
const char *event_routing_key(enum event_kind kind);
