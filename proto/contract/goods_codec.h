#pragma once

/* Goods to and from the wire's messages, and the stored ones. Results are in `arena`, and borrow
 * their texts unless said otherwise. */

#include "lib/base/arena.h"
#include "lockstock/v1/common.pb-c.h"
#include "lockstock/v1/stored.pb-c.h"
#include "proto/contract/goods.h"

struct lines lines_from_wire(struct arena *arena, Ls__Line *const *messages, size_t count);
Ls__Line **lines_to_wire(struct arena *arena, struct lines lines);
struct lines lines_from_stored(struct arena *arena, Ls__StoredLine *const *messages, size_t count);
Ls__StoredLine **lines_to_stored(struct arena *arena, struct lines lines);

/* These two copy the texts, since an order outlives the reply to its Lock. */
struct allocations allocations_from_wire(struct arena *arena, Ls__Allocation *const *messages,
                                         size_t count);
struct shortages shortages_from_wire(struct arena *arena, Ls__Shortage *const *messages,
                                     size_t count);
Ls__Allocation **allocations_to_wire(struct arena *arena, struct allocations allocations);
Ls__Shortage **shortages_to_wire(struct arena *arena, struct shortages shortages);

Ls__StoredAllocation **allocations_to_stored(struct arena *arena, struct allocations allocations);
struct bytes allocations_pack(struct arena *arena, struct allocations allocations);
/* These two return false if what was stored is damaged. */
bool allocations_from_stored(struct arena *arena, Ls__StoredAllocation *const *messages,
                             size_t count, struct allocations *allocations);
bool allocations_unpack(struct arena *arena, struct bytes packed, struct allocations *allocations);
