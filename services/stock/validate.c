#include "services/stock/validate.h"

#include "proto/contract/fields.h"
#include "proto/contract/journal_codec.h"

bool validate_get(const Ls__GetStockRequest *request, struct status *status)
{
    if (!field_validate_count("skus", request->n_skus, 0, LIMIT_KEYS, status))
        return false;
    for (size_t i = 0; i < request->n_skus; i++)
        if (!field_validate_sku("", request->skus[i], status))
            return status_prefix(status, "skus[%zu]", i);
    return true;
}

bool validate_prefix(const char *prefix, struct status *status)
{
    return strlen(prefix) <= LIMIT_SKU_SIZE ||
           status_invalid(status, "prefix must have at most %d bytes, like a SKU", LIMIT_SKU_SIZE);
}

bool validate_count(const Ls__CountRequest *request, struct status *status)
{
    if (!(request->dry_run ? field_validate_optional_id
                           : field_validate_id)("change_id", request->change_id, status) ||
        !field_validate_count("counts", request->n_counts, 1, LIMIT_COUNT_ROWS, status))
        return false;
    for (size_t i = 0; i < request->n_counts; i++) {
        const Ls__CountRow *row = request->counts[i];
        if (!field_validate_sku("sku", row->sku, status) ||
            !field_validate_optional_id("warehouse", row->warehouse, status) ||
            !(row->given_case || status_invalid(status, "on_hand is required, even if it is 0")) ||
            !field_validate_range("on_hand", row->on_hand, 0, LIMIT_AMOUNT, status))
            return status_prefix(status, "counts[%zu].", i);
    }
    return true;
}

bool validate_adjust(const Ls__AdjustRequest *request, struct status *status)
{
    return field_validate_id("change_id", request->change_id, status) &&
           field_validate_sku("sku", request->sku, status) &&
           field_validate_optional_id("warehouse", request->warehouse, status) &&
           field_validate_range("delta", request->delta, -LIMIT_QUANTITY, LIMIT_QUANTITY, status) &&
           (request->delta != 0 || status_invalid(status, "delta must not be 0")) &&
           field_validate_note("reason", request->reason, status);
}

static bool validate_goods(const Ls__LockOrder *order, struct status *status)
{
    for (size_t i = 0; i < order->n_lines; i++)
        if (order->lines[i]->no_stock)
            return status_invalid(status, "lines[%zu] has no_stock, so there is nothing to lock",
                                  i);
    return field_validate_lines("lines", order->lines, order->n_lines, 1, status);
}

bool validate_lock(const Ls__LockRequest *request, struct status *status)
{
    if (!field_validate_count("orders", request->n_orders, 0, LIMIT_KEYS, status))
        return false;
    for (size_t i = 0; i < request->n_orders; i++) {
        const Ls__LockOrder *order = request->orders[i];
        if (!field_validate_id("order_id", order->order_id, status) ||
            !validate_goods(order, status) ||
            (*order->hold && !field_validate_hold("hold", order->hold, status)) ||
            !field_validate_warehouses(order->warehouses, order->n_warehouses, status))
            return status_prefix(status, "orders[%zu].", i);
    }
    return true;
}

static bool validate_resolution(const Ls__Resolution *order, struct status *status)
{
    if (!field_validate_id("order_id", order->order_id, status))
        return false;
    if (order->verdict == LS__VERDICT__VERDICT_UNSPECIFIED || order->verdict == LS__VERDICT__HOLD)
        return status_invalid(status, "verdict must be DEDUCT or RELEASE, or REPLAY");
    if (order->verdict != LS__VERDICT__REPLAY && order->n_entries > 0)
        return status_invalid(status, "entries need the verdict REPLAY");
    for (size_t i = 0; i < order->n_entries; i++)
        if (!journal_validate_entry(order->entries[i], status))
            return status_prefix(status, "entries[%zu].", i);
    return field_validate_count("entries", order->n_entries, 0, LIMIT_PAGE_ENTRIES, status) &&
           field_validate_count("refused_holds", order->n_refused_holds, 0, LIMIT_HOLDS + 1,
                                status) &&
           field_validate_range("shipped_at_ms", order->shipped_at_ms, 0, LIMIT_AMOUNT, status);
}

bool validate_settle(const Ls__SettleRequest *request, struct status *status)
{
    if (!field_validate_count("orders", request->n_orders, 0, LIMIT_KEYS, status) ||
        !field_validate_note("repair_reason", request->repair_reason, status))
        return false;
    for (size_t i = 0; i < request->n_orders; i++)
        if (!validate_resolution(request->orders[i], status))
            return status_prefix(status, "orders[%zu].", i);
    return !request->skip_contradictions || *request->repair_reason ||
           status_invalid(status, "skip_contradictions needs a repair_reason");
}

bool validate_locate(const Ls__LocateRequest *request, struct status *status)
{
    if (!field_validate_count("places", request->n_places, 0, LIMIT_LINES, status))
        return false;
    for (size_t i = 0; i < request->n_places; i++) {
        const Ls__Place *place = request->places[i];
        if ((*place->sku && !field_validate_sku("sku", place->sku, status)) ||
            !field_validate_id("warehouse", place->warehouse, status))
            return status_prefix(status, "places[%zu].", i);
    }
    return true;
}
