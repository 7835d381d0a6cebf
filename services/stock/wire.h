#pragma once

/* The rules' types and the wire's messages. Results are in `arena`, and borrow their texts. */

#include "lockstock/v1/stock.pb-c.h"
#include "services/stock/rules/changes.h"
#include "services/stock/rules/customers.h"
#include "services/stock/rules/locking.h"
#include "services/stock/rules/restate.h"
#include "services/stock/rules/sources.h"

struct rule_change rule_change_from_wire(const Ls__Rule *rule);
const struct statement *statement_from_wire(struct arena *arena, const Ls__Statement *message);

Ls__Level *level_to_wire(struct arena *arena, const struct level *level);
Ls__Warehouse *warehouse_to_wire(struct arena *arena, const struct warehouse *warehouse);
/* `limit` is NULL if the SKU has none. */
Ls__Limit *limit_to_wire(struct arena *arena, const char *sku, const struct limit *limit);
Ls__SkuAvailability *availability_to_wire(struct arena *arena, const char *sku,
                                          struct availability availability);
/* Its details, or NULL if it has none. */
const ProtobufCMessage *refusal_to_wire(struct arena *arena, const struct refusal *refusal);
Ls__Movement *movement_to_wire(struct arena *arena, const struct movement *movement);
Ls__Reservation *reservation_to_wire(struct arena *arena, const struct reservation *reservation);
Ls__LockResult *lock_result_to_wire(struct arena *arena, const char *order_id,
                                    const struct lock_result *result);
Ls__SettleResult *replay_to_wire(struct arena *arena, const char *order_id,
                                 const struct replay *replay);
