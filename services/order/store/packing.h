#pragma once

/* An order's three blobs, as stored.proto describes them. */

#include "services/order/rules/order.h"

struct bytes order_pack_content(struct arena *arena, const struct order *order);
/* Empty if the other columns tell all. */
struct bytes order_pack_life(struct arena *arena, const struct order *order);
/* Completes an order that has its other columns. False if the bytes are damaged. */
bool order_unpack(struct arena *arena, struct bytes content, struct bytes allocations,
                  struct bytes life, struct order *order);
