#pragma once

/* A reservation's three blobs, as stored.proto describes them. */

#include "services/stock/rules/reservation.h"

struct bytes reservation_pack_demand(struct arena *arena, const struct reservation *reservation);
/* Empty for a plain one, whose other columns tell all. */
struct bytes reservation_pack_life(struct arena *arena, const struct reservation *reservation);
/* Completes a reservation that has its id, its state and its `locked_at_ms`. False if the bytes are
 * damaged. */
bool reservation_unpack(struct arena *arena, struct bytes demand, struct bytes allocations,
                        struct bytes life, struct reservation *reservation);
