/* StockService.SetRules, SetLimit, SetWarehouse and Remove: what is sold, and how. No goods move.
 */

#include "proto/contract/warehouse.h"
#include "services/stock/service.h"
#include "services/stock/steps/change.h"
#include "services/stock/store/warehouses.h"
#include "services/stock/wire.h"

static struct cause cause_of(const struct change *change)
{
    return (struct cause){change->id, "", change->books.now_ms};
}

static bool set_rules(struct batch *batch)
{
    Ls__SetRulesRequest request = *(const Ls__SetRulesRequest *)batch_request(batch, 0);
    struct change change = {batch, request.change_id, request.dry_run};
    request.dry_run = false;
    struct rule_change *rules = ARENA_ARRAY(batch->arena, struct rule_change, request.n_rules);
    struct levels keys = {ARENA_ARRAY(batch->arena, struct level, request.n_rules),
                          request.n_rules};
    for (size_t i = 0; i < request.n_rules; i++) {
        rules[i] = rule_change_from_wire(request.rules[i]);
        keys.items[i] = (struct level){rules[i].sku, rules[i].warehouse};
    }
    struct refusal refusal = {0};
    if (!change_begin(&change, &request.base, keys) ||
        (!change.is_repeat && !change_admit_levels(&change)))
        return false;
    return change.is_repeat || books_set_rules(&change.books, rules, request.n_rules,
                                               request.never_reopen, cause_of(&change), &refusal)
               ? change_finish(&change)
               : change_refuse(&change, &refusal);
}

static bool remove_levels(struct batch *batch)
{
    const Ls__RemoveRequest *request = batch_request(batch, 0);
    struct change change = {batch, request->change_id};
    struct levels keys = {ARENA_ARRAY(batch->arena, struct level, request->n_levels),
                          request->n_levels};
    for (size_t i = 0; i < keys.count; i++)
        keys.items[i] = (struct level){request->levels[i]->sku,
                                       warehouse_or_default(request->levels[i]->warehouse)};
    struct refusal refusal = {0};
    if (!change_begin(&change, &request->base, keys))
        return false;
    if (change.is_repeat)
        return change_finish(&change);
    if (!books_remove(&change.books, cause_of(&change), &refusal))
        return change_refuse(&change, &refusal);
    return store_unset_warehouses(batch->db,
                                  (struct names){request->warehouses, request->n_warehouses}) &&
           change_finish(&change);
}

static bool set_limit(struct batch *batch)
{
    const Ls__SetLimitRequest *request = batch_request(batch, 0);
    const char *sku = request->sku;
    struct change change = {batch, request->change_id};
    if (!change_begin(&change, &request->base, (struct levels){0}) ||
        !store_lock_limits(batch->db, (struct names){&sku, 1}, &change.books))
        return false;
    if (!change.is_repeat)
        limit_set(&change.books, sku, request->per_customer, change.id);
    return change_record(&change) &&
           batch_reply(batch, 0,
                       &limit_to_wire(batch->arena, sku, limit_find(&change.books, sku))->base);
}

static bool set_warehouse(struct batch *batch)
{
    const Ls__SetWarehouseRequest *request = batch_request(batch, 0);
    const char *name = warehouse_or_default(request->warehouse);
    struct change change = {batch, request->change_id};
    struct warehouse warehouse;
    if (!change_begin(&change, &request->base, (struct levels){0}) ||
        (!change.is_repeat && !change_admit_warehouses(&change, (struct names){&name, 1})) ||
        !change_record(&change) || !store_lock_warehouse(batch->db, name, &warehouse))
        return false;
    if (!change.is_repeat) {
        if (request->not_for_sale_given_case)
            warehouse.not_for_sale = request->not_for_sale;
        if (request->priority_given_case)
            warehouse.priority = request->priority;
        if (!store_set_warehouse(batch->db, &warehouse))
            return false;
    }
    return batch_reply(batch, 0, &warehouse_to_wire(batch->arena, &warehouse)->base);
}

const struct step set_rules_step = {set_rules, .is_alone = true};
const struct step remove_step = {remove_levels, .is_alone = true};
const struct step set_limit_step = {set_limit, .is_alone = true};
const struct step set_warehouse_step = {set_warehouse, .is_alone = true};
