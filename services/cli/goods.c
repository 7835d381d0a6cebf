#include "services/cli/goods.h"

bool record_is_live(const json_t *order)
{
    return record_is_in(order, "UNPAID") || record_is_in(order, "CONFIRMED") ||
           record_is_in(order, "PAID");
}

bool record_is_void(const json_t *order)
{
    return record_is_in(order, "CANCELLED") || record_is_in(order, "EXPIRED") ||
           record_is_in(order, "ABORTED");
}

int64_t unshipped_units(const json_t *allocation)
{
    return member_number(allocation, "quantity") - member_number(allocation, "shipped");
}

const char *allocation_key(struct arena *arena, const json_t *allocation)
{
    /* No name has a control character. */
    return arena_printf(arena, "%s\n%s", member_text(allocation, "sku"),
                        member_text(allocation, "warehouse"));
}

int64_t record_sum(const json_t *record, const char *key)
{
    const json_t *allocations = json_object_get(record, "allocations");
    int64_t sum = 0;
    for (size_t i = 0; i < json_array_size(allocations); i++)
        sum += member_number(json_array_get(allocations, i), key);
    return sum;
}

json_t *pending_units(struct arena *arena, const json_t *reservation)
{
    json_t *units = json_build(arena, "{}");
    const json_t *allocations = json_object_get(reservation, "allocations");
    const json_t *pending = json_object_get(reservation, "pending_units");
    for (size_t i = 0; i < json_array_size(pending); i++)
        json_object_set(units, allocation_key(arena, json_array_get(allocations, i)),
                        json_array_get(pending, i));
    return units;
}

struct deficit deficit_of(const json_t *level)
{
    int64_t on_hand = member_number(level, "on_hand");
    int64_t units = MAX(member_number(level, "locked") - on_hand, 0);
    int64_t held = units - MAX(-on_hand, 0);
    int64_t pre_ordered = MIN(held, member_number(level, "incoming"));
    int64_t backordered = MIN(held - pre_ordered, member_number(level, "backorder_limit"));
    return (struct deficit){pre_ordered, backordered, units - pre_ordered - backordered};
}
