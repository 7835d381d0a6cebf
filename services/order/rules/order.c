#include "services/order/rules/order.h"

#include "proto/contract/limits.h"

#include <inttypes.h>

struct order order_absent(const char *id)
{
    return (struct order){id, .content = {.customer_id = "", .currency = "", .note = ""},
                          .payment_id = "", .close_reason = "", .close_change_id = ""};
}

bool order_is_live(enum order_state state)
{
    return state == ORDER_UNPAID || state == ORDER_CONFIRMED || state == ORDER_PAID;
}

bool order_is_owing(const struct order *order)
{
    if (!order_is_live(order->state) && order->state != ORDER_SHIPPED)
        return false;
    return order->total > order->paid_total ||
           (order->state != ORDER_UNPAID && !*order->payment_id);
}

bool order_has_open_units_in(const struct order *order, const char *warehouse)
{
    for (size_t i = 0; order_is_live(order->state) && i < order->allocations.count; i++)
        if (allocation_open(&order->allocations.items[i]) > 0 &&
            text_equal(order->allocations.items[i].warehouse, warehouse))
            return true;
    return false;
}

const struct order_version *order_latest_shipment(const struct order *order)
{
    for (size_t i = order->versions.count; i-- > 0;)
        if (order->versions.items[i].kind == EVENT_SHIPPED ||
            order->versions.items[i].kind == EVENT_PARTLY_SHIPPED)
            return &order->versions.items[i];
    return NULL;
}

struct standing order_standing(const struct order *order)
{
    const struct order_version *shipment = order_latest_shipment(order);
    return (struct standing){order->state,         order->allocations.count > 0,
                             order->has_journal,   order->stored_entries,
                             order->shipped_at_ms, shipment ? shipment->actor : ""};
}

enum verdict standing_verdict(struct standing standing)
{
    if (standing.state == ORDER_ABSENT)
        return VERDICT_NONE;
    if (standing.has_journal)
        return VERDICT_REPLAY;
    /* An earlier Submit of its id may have locked goods, and died. This order has not taken them.
     */
    if (!standing.has_goods)
        return VERDICT_RELEASE;
    if (order_is_live(standing.state))
        return VERDICT_HOLD;
    return standing.state == ORDER_SHIPPED ? VERDICT_DEDUCT : VERDICT_RELEASE;
}

int64_t standing_journal_length(struct standing standing)
{
    if (standing.has_journal)
        return standing.stored_entries;
    return standing_verdict(standing) == VERDICT_HOLD ? 0 : 1;
}

bool contents_equal(const struct content *a, const struct content *b)
{
    return lines_equal(a->lines, b->lines) && text_equal(a->customer_id, b->customer_id) &&
           text_equal(a->currency, b->currency) && text_equal(a->note, b->note) &&
           a->pay_window_ms == b->pay_window_ms && names_equal(a->warehouses, b->warehouses);
}

bool order_total(struct lines lines, int64_t *total, struct status *status)
{
    __extension__ __int128 sum = 0;
    for (size_t i = 0; i < lines.count; i++)
        sum += __extension__(__int128) lines.items[i].quantity * lines.items[i].unit_price;
    *total = (int64_t)CLAMP(sum, 0, LIMIT_AMOUNT);
    if (sum < 0)
        return status_invalid(status, "the total of the lines must not be negative");
    return sum <= LIMIT_AMOUNT ||
           status_invalid(status,
                          "the total of the lines, each quantity times unit_price, must be at "
                          "most %" PRId64,
                          LIMIT_AMOUNT);
}

bool order_require_steady_skus(const struct lines *lists, size_t count, struct status *status)
{
    g_autoptr(GHashTable) unstocked = NULL;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < lists[i].count; j++) {
            if (!lists[i].items[j].no_stock)
                continue;
            if (!unstocked)
                unstocked = g_hash_table_new(g_str_hash, g_str_equal);
            g_hash_table_add(unstocked, (void *)lists[i].items[j].sku);
        }
    }
    for (size_t i = 0; unstocked && i < count; i++)
        for (size_t j = 0; j < lists[i].count; j++)
            if (!lists[i].items[j].no_stock &&
                g_hash_table_contains(unstocked, lists[i].items[j].sku))
                return status_invalid(
                    status, "%s must have no_stock on all of an order's lines, or on none",
                    lists[i].items[j].sku);
    return true;
}
