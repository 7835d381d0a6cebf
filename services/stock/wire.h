#pragma once

/* The rules' types as the wire's messages. Results are in `arena`, and borrow their texts. */

#include "lockstock/v1/stock.pb-c.h"
#include "services/stock/rules/locking.h"
#include "services/stock/rules/replay.h"

Ls__Level *level_to_wire(struct arena *arena, const struct level *level);
Ls__Movement *movement_to_wire(struct arena *arena, const struct movement *movement);
Ls__Reservation *reservation_to_wire(struct arena *arena, const struct reservation *reservation);
Ls__LockResult *lock_result_to_wire(struct arena *arena, const char *order_id,
                                    const struct lock_result *result);
Ls__SettleResult *replay_to_wire(struct arena *arena, const char *order_id,
                                 const struct replay *replay);
