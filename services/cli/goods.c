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
    const json_t *holds = json_object_get(reservation, "pending_holds");
    for (size_t i = 0; i < json_array_size(holds); i++) {
        const json_t *parts = json_object_get(json_array_get(holds, i), "allocations");
        for (size_t j = 0; j < json_array_size(parts); j++) {
            const json_t *part = json_array_get(parts, j);
            const char *key = allocation_key(arena, part);
            json_object_set_new(
                units, key,
                json_integer(member_number(units, key) + member_number(part, "quantity")));
        }
    }
    return units;
}
