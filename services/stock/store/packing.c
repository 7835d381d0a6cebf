#include "services/stock/store/packing.h"

#include "lib/codec/decode.h"
#include "lib/codec/stored.h"
#include "proto/contract/goods_codec.h"

static Ls__StoredDemand *demand_to_stored(struct arena *arena, const struct demand *demand)
{
    Ls__StoredDemand *stored = message_new(arena, &ls__stored_demand__descriptor);
    stored->lines = lines_to_stored(arena, demand->lines);
    stored->n_lines = demand->lines.count;
    stored->warehouses = demand->warehouses.items;
    stored->n_warehouses = demand->warehouses.count;
    return stored;
}

static struct demand demand_from_stored(struct arena *arena, const Ls__StoredDemand *stored)
{
    return (struct demand){lines_from_stored(arena, stored->lines, stored->n_lines),
                           {stored->warehouses, stored->n_warehouses}};
}

struct bytes reservation_pack_demand(struct arena *arena, const struct reservation *reservation)
{
    return stored_pack(arena, &demand_to_stored(arena, &reservation->demand)->base);
}

struct bytes reservation_pack_life(struct arena *arena, const struct reservation *reservation)
{
    if (reservation->is_plain)
        return (struct bytes){0};
    Ls__StoredHolds stored = LS__STORED_HOLDS__INIT;
    stored.applied = reservation->applied;
    stored.shipped = allocations_to_stored(arena, reservation->shipped);
    stored.n_shipped = reservation->shipped.count;
    stored.n_holds = reservation->hold_count;
    stored.holds = ARENA_ARRAY(arena, Ls__StoredHold *, stored.n_holds);
    for (size_t i = 0; i < stored.n_holds; i++) {
        const struct hold *hold = &reservation->holds[i];
        Ls__StoredHold *each = stored.holds[i] = message_new(arena, &ls__stored_hold__descriptor);
        each->name = hold->name;
        each->state = (int32_t)hold->state;
        each->locked_at_ms = hold->locked_at_ms;
        each->due_at_ms = hold->due_at_ms;
        each->demand = hold->state == HOLD_PENDING ? demand_to_stored(arena, &hold->demand) : NULL;
        each->allocations = allocations_to_stored(arena, hold->allocations);
        each->n_allocations = hold->allocations.count;
    }
    return stored_pack(arena, &stored.base);
}

static bool unpack_life(struct arena *arena, struct bytes packed, struct reservation *reservation)
{
    const Ls__StoredHolds *stored = stored_unpack(arena, &ls__stored_holds__descriptor, packed);
    if (!stored)
        return false;
    reservation->applied = stored->applied;
    reservation->hold_count = stored->n_holds;
    reservation->holds = ARENA_ARRAY(arena, struct hold, stored->n_holds);
    for (size_t i = 0; i < stored->n_holds; i++) {
        const Ls__StoredHold *each = stored->holds[i];
        struct hold *hold = &reservation->holds[i];
        *hold = (struct hold){each->name, (enum hold_state)each->state, each->locked_at_ms,
                              each->due_at_ms};
        if (each->demand)
            hold->demand = demand_from_stored(arena, each->demand);
        if (each->state < HOLD_PENDING || each->state >= HOLD_STATE_COUNT ||
            !allocations_from_stored(arena, each->allocations, each->n_allocations,
                                     &hold->allocations))
            return false;
    }
    return (stored->n_holds > 0 || stored->applied > 0) && stored->applied >= 0 &&
           allocations_from_stored(arena, stored->shipped, stored->n_shipped,
                                   &reservation->shipped);
}

bool reservation_unpack(struct arena *arena, struct bytes demand, struct bytes allocations,
                        struct bytes life, struct reservation *reservation)
{
    const Ls__StoredDemand *stored = stored_unpack(arena, &ls__stored_demand__descriptor, demand);
    struct allocations locked;
    if (life.size == 0) {
        if (!allocations_unpack(arena, allocations, &locked) || locked.count == 0)
            return false;
        *reservation = reservation_plain(arena, reservation->order_id, reservation->state, locked,
                                         reservation->locked_at_ms);
    }
    if (stored)
        reservation->demand = demand_from_stored(arena, stored);
    return stored && (life.size == 0 || unpack_life(arena, life, reservation));
}
