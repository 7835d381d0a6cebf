/* The rules' values, as the ledger is shown them. */

#include "tests/simulation/world.h"

struct units view_open_units(struct allocations allocations)
{
    struct units units = {0};
    for (size_t i = 0; i < allocations.count; i++) {
        const struct allocation *each = &allocations.items[i];
        units.at[sku_number(each->sku)][warehouse_number(each->warehouse)] += allocation_open(each);
    }
    return units;
}

struct units view_backordered(struct allocations allocations)
{
    struct units units = {0};
    for (size_t i = 0; i < allocations.count; i++) {
        const struct allocation *each = &allocations.items[i];
        units.at[sku_number(each->sku)][warehouse_number(each->warehouse)] += each->backordered;
    }
    return units;
}

struct answer view_answer(const char *outcome, struct shortages shortages)
{
    struct answer answer = {outcome};
    for (size_t i = 0; i < shortages.count; i++) {
        int sku = sku_number(shortages.items[i].sku);
        answer.is_at_fault[sku] = true;
        answer.left[sku] = shortages.items[i].available;
    }
    return answer;
}

struct order_view view_order(const struct order *order)
{
    struct order_view view = {(enum state)order->state,
                              order->version,
                              order->total,
                              order->paid_total,
                              order->expires_at_ms,
                              order_is_owing(order),
                              .open = view_open_units(order->allocations),
                              .backordered = view_backordered(order->allocations)};
    g_assert(order->lines.count <= ORDER_ITEMS);
    for (size_t i = 0; i < order->lines.count; i++) {
        const struct line *line = &order->lines.items[i];
        view.lines[view.line_count++] =
            (struct item){sku_number(line->sku), (int)line->quantity, (int)line->unit_price};
    }
    for (size_t i = 0; i < order->allocations.count; i++) {
        const struct allocation *each = &order->allocations.items[i];
        int sku = sku_number(each->sku);
        int place = warehouse_number(each->warehouse);
        g_assert(view.place_count[sku] < WAREHOUSES);
        view.places[sku][view.place_count[sku]++] = place;
        view.shipped.at[sku][place] = each->shipped;
        view.returned[sku] += each->returned;
    }
    return view;
}

struct hold_view view_hold_name(const char *name)
{
    if (!*name)
        return (struct hold_view){SUBMIT, NONE};
    return (struct hold_view){g_str_has_prefix(name, "amend:") ? AMEND : PAY,
                              (int)strtol(strchr(name, ':') + 1, NULL, 10)};
}

void view_reservation(const struct reservation *reservation, struct reservation_view *view)
{
    view->is_locked = reservation->state == RESERVATION_LOCKED;
    view->is_deducted = reservation->state == RESERVATION_DEDUCTED;
    view->backordered = view_backordered(reservation_held(&world.arena, reservation, HOLD_JOINED));
    view->hold_count = 0;
    for (size_t i = 0; i < reservation->hold_count; i++) {
        const struct hold *hold = &reservation->holds[i];
        if (hold->state == HOLD_ENDED)
            continue;
        struct hold_view *each = &view->holds[view->hold_count++];
        *each = view_hold_name(hold->name);
        each->is_pending = hold->state == HOLD_PENDING;
        each->locked_at_ms = hold->locked_at_ms;
        each->units = view_open_units(hold->allocations);
    }
}
