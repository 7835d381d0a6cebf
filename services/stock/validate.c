#include "services/stock/validate.h"

#include "proto/contract/fields.h"
#include "proto/contract/journal_codec.h"
#include "proto/contract/warehouse.h"

static bool validate_skus(const char *const *skus, size_t count, struct status *status)
{
    if (!field_validate_count("skus", count, 0, LIMIT_KEYS, status))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!field_validate_sku("", skus[i], status))
            return status_prefix(status, "skus[%zu]", i);
    return true;
}

bool validate_get(const Ls__GetStockRequest *request, struct status *status)
{
    return validate_skus(request->skus, request->n_skus, status);
}

bool validate_availability(const Ls__AvailabilityRequest *request, struct status *status)
{
    return validate_skus(request->skus, request->n_skus, status) &&
           field_validate_warehouses(request->warehouses, request->n_warehouses, status) &&
           field_validate_optional_id("customer_id", request->customer_id, status);
}

bool validate_prefix(const char *prefix, struct status *status)
{
    return strlen(prefix) <= LIMIT_SKU_SIZE ||
           status_invalid(status, "prefix must have at most %d bytes, like a SKU", LIMIT_SKU_SIZE);
}

static bool validate_change_id(const char *id, bool is_dry_run, struct status *status)
{
    return (is_dry_run && !*id) || field_validate_id("change_id", id, status);
}

static bool validate_level(const char *sku, const char *warehouse, struct status *status)
{
    return field_validate_sku("sku", sku, status) &&
           field_validate_optional_id("warehouse", warehouse, status);
}

bool validate_count(const Ls__CountRequest *request, struct status *status)
{
    if (!validate_change_id(request->change_id, request->dry_run, status) ||
        !field_validate_count("counts", request->n_counts, 1, LIMIT_CHANGED_LEVELS, status))
        return false;
    for (size_t i = 0; i < request->n_counts; i++) {
        const Ls__CountRow *row = request->counts[i];
        if (!validate_level(row->sku, row->warehouse, status) ||
            !(row->given_case || status_invalid(status, "on_hand is required, even if it is 0")) ||
            !field_validate_range("on_hand", row->on_hand, 0, LIMIT_AMOUNT, status))
            return status_prefix(status, "counts[%zu].", i);
    }
    return true;
}

bool validate_adjust(const Ls__AdjustRequest *request, struct status *status)
{
    return field_validate_id("change_id", request->change_id, status) &&
           validate_level(request->sku, request->warehouse, status) &&
           field_validate_range("delta", request->delta, -LIMIT_QUANTITY, LIMIT_QUANTITY, status) &&
           (request->delta != 0 || status_invalid(status, "delta must not be 0")) &&
           field_validate_note("reason", request->reason, status);
}

static bool validate_moved(Ls__Line *const *lines, size_t count, size_t levels_per_line,
                           const char *reason, struct status *status)
{
    if (!field_validate_count("lines", count, 1, LIMIT_CHANGED_LEVELS / levels_per_line, status) ||
        !field_validate_note("reason", reason, status))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!field_validate_sku("sku", lines[i]->sku, status) ||
            !field_validate_range("quantity", lines[i]->quantity, 1, LIMIT_QUANTITY, status) ||
            (lines[i]->no_stock && !status_invalid(status, "no_stock is for an order's lines")))
            return status_prefix(status, "lines[%zu].", i);
    size_t most = LIMIT_REASONS_SIZE / MAX(count * levels_per_line, 1);
    return strlen(reason) <= most ||
           status_invalid(status, "reason has %zu bytes; with so many lines, the limit is %zu",
                          strlen(reason), most);
}

bool validate_receive(const Ls__ReceiveRequest *request, struct status *status)
{
    return validate_change_id(request->change_id, request->dry_run, status) &&
           field_validate_optional_id("warehouse", request->warehouse, status) &&
           validate_moved(request->lines, request->n_lines, 1, request->reason, status);
}

bool validate_transfer(const Ls__TransferRequest *request, struct status *status)
{
    const char *source = warehouse_or_default(request->source);
    return validate_change_id(request->change_id, request->dry_run, status) &&
           field_validate_id("source", source, status) &&
           field_validate_optional_id("destination", request->destination, status) &&
           (!text_equal(source, warehouse_or_default(request->destination)) ||
            status_invalid(status, "source and destination are both %s", source)) &&
           validate_moved(request->lines, request->n_lines, 2, request->reason, status);
}

bool validate_remove(const Ls__RemoveRequest *request, struct status *status)
{
    if (!field_validate_id("change_id", request->change_id, status) ||
        !field_validate_count("levels", request->n_levels, request->n_warehouses == 0,
                              LIMIT_CHANGED_LEVELS, status) ||
        !field_validate_warehouses(request->warehouses, request->n_warehouses, status))
        return false;
    for (size_t i = 0; i < request->n_levels; i++)
        if (!validate_level(request->levels[i]->sku, request->levels[i]->warehouse, status))
            return status_prefix(status, "levels[%zu].", i);
    return true;
}

bool validate_set_rules(const Ls__SetRulesRequest *request, struct status *status)
{
    if (!validate_change_id(request->change_id, request->dry_run, status) ||
        !field_validate_count("rules", request->n_rules, 1, LIMIT_CHANGED_LEVELS, status))
        return false;
    for (size_t i = 0; i < request->n_rules; i++) {
        const Ls__Rule *rule = request->rules[i];
        if (!validate_level(rule->sku, rule->warehouse, status) ||
            !field_validate_range("keep_back", rule->keep_back, 0, LIMIT_QUANTITY, status) ||
            !field_validate_range("backorder_limit", rule->backorder_limit, 0, LIMIT_QUANTITY,
                                  status) ||
            !field_validate_range("incoming", rule->incoming, 0, LIMIT_QUANTITY, status) ||
            !field_validate_range("low_at", rule->low_at, 0, LIMIT_QUANTITY, status))
            return status_prefix(status, "rules[%zu].", i);
    }
    return true;
}

bool validate_set_limit(const Ls__SetLimitRequest *request, struct status *status)
{
    return field_validate_id("change_id", request->change_id, status) &&
           field_validate_sku("sku", request->sku, status) &&
           (request->per_customer_given_case ||
            status_invalid(status, "per_customer is required; 0 lifts the limit")) &&
           field_validate_range("per_customer", request->per_customer, 0, LIMIT_QUANTITY, status);
}

bool validate_set_warehouse(const Ls__SetWarehouseRequest *request, struct status *status)
{
    return field_validate_id("change_id", request->change_id, status) &&
           field_validate_optional_id("warehouse", request->warehouse, status) &&
           field_validate_range("priority", request->priority, -LIMIT_QUANTITY, LIMIT_QUANTITY,
                                status);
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
            !field_validate_optional_id("customer_id", order->customer_id, status) ||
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
           field_validate_optional_id("actor", order->actor, status) &&
           field_validate_range("shipped_at_ms", order->shipped_at_ms, 0, LIMIT_AMOUNT, status);
}

static bool validate_allocation(const Ls__Allocation *each, struct status *status)
{
    return field_validate_sku("sku", each->sku, status) &&
           field_validate_id("warehouse", each->warehouse, status) &&
           field_validate_range("quantity", each->quantity, 1, LIMIT_SKU_QUANTITY, status) &&
           field_validate_range("shipped", each->shipped, 0, each->quantity, status) &&
           field_validate_range("returned", each->returned, 0, each->shipped, status) &&
           field_validate_range("backordered", each->backordered, 0, each->quantity, status);
}

static bool validate_statement(const Ls__Statement *statement, struct status *status)
{
    for (size_t i = 0; i < statement->n_allocations; i++)
        if (!validate_allocation(statement->allocations[i], status))
            return status_prefix(status, "allocations[%zu].", i);
    return field_validate_id("order_id", statement->order_id, status) &&
           field_validate_count("allocations", statement->n_allocations, 0, LIMIT_ALLOCATIONS,
                                status) &&
           field_validate_range("applied", statement->applied, 0, LIMIT_AMOUNT, status) &&
           field_validate_range("locked_at_ms", statement->locked_at_ms, 1, LIMIT_AMOUNT, status) &&
           field_validate_range("shipped_at_ms", statement->shipped_at_ms, 0, LIMIT_AMOUNT, status);
}

static bool validate_statements(const Ls__SettleRequest *request, struct status *status)
{
    for (size_t i = 0; i < request->n_statements; i++)
        if (!validate_statement(request->statements[i], status))
            return status_prefix(status, "statements[%zu].", i);
    return field_validate_count("statements", request->n_statements, 0, LIMIT_KEYS, status) &&
           (request->n_statements == 0 || (request->recovery && *request->repair_reason) ||
            status_invalid(status, "statements need recovery and a repair_reason"));
}

bool validate_settle(const Ls__SettleRequest *request, struct status *status)
{
    if (!field_validate_count("orders", request->n_orders, 0, LIMIT_KEYS, status) ||
        !field_validate_note("repair_reason", request->repair_reason, status) ||
        !validate_statements(request, status))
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
