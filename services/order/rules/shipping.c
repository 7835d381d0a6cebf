/* Ship and Return: which of the order's allocations a request's parts come from. */

#include "proto/contract/fields.h"
#include "services/order/rules/steps.h"

#include <inttypes.h>

/* A request on its way through a copy of the order's allocations. */
struct picking {
    enum move_kind kind;
    struct allocations allocations;
    /* A copy too. Their quantities fall to 0. */
    struct parts parts;
    /* Each move uses up a part, or an allocation's units on the shelf, or all of them. */
    struct moves moves;
};

/* The units of an allocation that a pass may take. */
enum pass { PASS_NAMED, PASS_ON_SHELF, PASS_ANY, PASS_COUNT };

static int64_t units_left(enum move_kind kind, const struct allocation *allocation)
{
    return kind == MOVE_SHIP ? allocation_open(allocation)
                             : allocation->shipped - allocation->returned;
}

static bool require_units(struct decision *decision, enum move_kind kind)
{
    struct parts parts = decision->command->parts;
    struct lines lines = {ARENA_ARRAY(decision->arena, struct line, parts.count), parts.count};
    for (size_t i = 0; i < parts.count; i++)
        lines.items[i] = (struct line){parts.items[i].sku, parts.items[i].quantity};
    lines = lines_summed(decision->arena, lines);
    int64_t *left = ARENA_ARRAY(decision->arena, int64_t, lines.count);
    for (size_t i = 0; i < lines.count; i++) {
        struct allocation sum =
            allocations_sum(allocations_of_sku(decision->order.allocations, lines.items[i].sku));
        left[i] = units_left(kind, &sum);
    }
    return kind == MOVE_SHIP ? require_enough(decision, lines, left, "MORE_THAN_OPEN", "open")
                             : require_enough(decision, lines, left, "MORE_THAN_SHIPPED",
                                              "shipped and not returned");
}

/* Only a place that the order does not know needs the stock service. */
static bool require_places(struct decision *decision, enum move_kind kind)
{
    struct parts parts = decision->command->parts;
    struct allocations allocations = decision->order.allocations;
    if (decision->command->findings.are_places_known || parts.count == 0)
        return true;
    GHashTable *warehouses = arena_map(decision->arena);
    for (size_t i = 0; kind == MOVE_BACK && i < allocations.count; i++)
        g_hash_table_add(warehouses, (void *)allocations.items[i].warehouse);
    struct parts places = {ARENA_ARRAY(decision->arena, struct part, parts.count)};
    for (const struct part *part = parts.items; part < parts.items + parts.count; part++)
        if (*part->warehouse &&
            (kind == MOVE_SHIP ? !allocations_find(allocations, part->sku, part->warehouse)
                               : g_hash_table_add(warehouses, (void *)part->warehouse)))
            places.items[places.count++] =
                (struct part){kind == MOVE_SHIP ? part->sku : "", .warehouse = part->warehouse};
    if (places.count == 0)
        return true;
    decision->need = NEED_PLACES;
    decision->places = places;
    return false;
}

static bool require_time(struct decision *decision, const char *field, int64_t *at_ms)
{
    const struct command *command = decision->command;
    return field_resolve_time(field, command->time_ms,
                              decision->now_ms + command->stock_clock_offset_ms, at_ms,
                              &decision->refusal);
}

static void take(struct picking *picking, struct part *part, struct allocation *from,
                 enum pass pass)
{
    bool is_named = text_equal(part->warehouse, from->warehouse);
    int64_t units = units_left(picking->kind, from);
    if (pass == PASS_ON_SHELF && picking->kind == MOVE_SHIP)
        units -= from->backordered;
    units = MIN(units, part->quantity);
    if (units == 0 || (pass == PASS_NAMED && !is_named))
        return;
    struct move move = {picking->kind,
                        from->sku,
                        from->warehouse,
                        units,
                        is_named ? "" : part->warehouse,
                        MIN(units, part->damaged)};
    picking->moves.items[picking->moves.count++] = move;
    part->quantity -= units;
    part->damaged -= move.damaged;
    if (picking->kind == MOVE_BACK) {
        from->returned += units;
        return;
    }
    from->quantity -= units;
    from->backordered = MIN(from->backordered, allocation_open(from));
}

/* Every part gets its own warehouse's units before any takes others. What ships is gone from the
 * result's allocations. */
static struct picking pick(struct decision *decision, enum move_kind kind)
{
    struct arena *arena = decision->arena;
    struct parts parts = decision->command->parts;
    struct allocations allocations = decision->order.allocations;
    struct picking picking = {
        kind,
        allocations_copy(arena, allocations),
        {arena_copy(arena, parts.items, parts.count * sizeof *parts.items), parts.count},
        {ARENA_ARRAY(arena, struct move, parts.count + 2 * allocations.count)}};
    for (enum pass pass = 0; pass < PASS_COUNT; pass++) {
        for (struct part *part = picking.parts.items; part < picking.parts.items + parts.count;
             part++) {
            struct allocations own = allocations_of_sku(picking.allocations, part->sku);
            if (kind == MOVE_BACK && !*part->warehouse)
                part->warehouse = allocations_latest_shipped(own)->warehouse;
            for (size_t i = 0; i < own.count && part->quantity > 0; i++)
                take(&picking, part, &own.items[i], pass);
        }
    }
    return picking;
}

static const struct detail *describe(struct decision *decision, struct moves moves,
                                     const char *reason)
{
    /* One part for each place. Its damaged units add up as an allocation's returned ones. */
    struct allocations places = {ARENA_ARRAY(decision->arena, struct allocation, moves.count),
                                 moves.count};
    for (size_t i = 0; i < moves.count; i++) {
        const struct move *move = &moves.items[i];
        places.items[i] = (struct allocation){move->sku, move_place(move), move->quantity,
                                              .returned = move->damaged};
    }
    places = allocations_merge(decision->arena, &places, 1);
    struct detail detail = {
        .goods = {ARENA_ARRAY(decision->arena, struct part, places.count), places.count},
        .reason = reason};
    for (size_t i = 0; i < places.count; i++) {
        const struct allocation *each = &places.items[i];
        detail.goods.items[i] =
            (struct part){each->sku, each->quantity, each->warehouse, each->returned};
    }
    return arena_copy(decision->arena, &detail, sizeof detail);
}

static void record_goods(struct decision *decision, enum event_kind kind, int64_t at_ms,
                         const struct detail *detail)
{
    const struct command *command = decision->command;
    struct order_version version = {kind, at_ms, command->id, command->fingerprint,
                                    command->tracking};
    if (kind != EVENT_RETURNED)
        decision->order.shipped_at_ms = at_ms;
    record_version(decision, kind == EVENT_SHIPPED ? ORDER_SHIPPED : decision->order.state, version,
                   detail);
}

static bool require_shippable(struct decision *decision)
{
    const struct order *order = &decision->order;
    if (order->state == ORDER_SHIPPED)
        return decision->command->parts.count > 0 && require_units(decision, MOVE_SHIP);
    if (!order_is_live(order->state))
        return status_refuse(&decision->refusal, "ORDER_CLOSED",
                             "order %s is closed, and its stock given back", order->id);
    if (order->state == ORDER_UNPAID)
        return status_refuse(&decision->refusal, "NOT_PAID", "order %s is not paid yet", order->id);
    return order->confirmed_at_ms > 0 || order->total <= order->paid_total ||
           status_refuse(&decision->refusal, "NOT_PAID",
                         "order %s has grown to %" PRId64 ", and only %" PRId64 " is paid",
                         order->id, order->total, order->paid_total);
}

static void ship_rest(struct decision *decision, int64_t at_ms)
{
    struct order *order = &decision->order;
    struct moves moves = {ARENA_ARRAY(decision->arena, struct move,
                                      order->has_journal ? order->allocations.count : 0)};
    record_rest(decision, VERDICT_DEDUCT, at_ms);
    order->allocations = allocations_copy(decision->arena, order->allocations);
    for (size_t i = 0; i < order->allocations.count; i++) {
        struct allocation *each = &order->allocations.items[i];
        if (order->has_journal && allocation_open(each) > 0)
            moves.items[moves.count++] =
                (struct move){MOVE_SHIP, each->sku, each->warehouse, allocation_open(each), ""};
        allocation_ship(decision->arena, each, order->version + 1, at_ms);
    }
    record_goods(decision, EVENT_SHIPPED, at_ms,
                 order->has_journal ? describe(decision, moves, "") : NULL);
}

static void ship_parts(struct decision *decision, int64_t at_ms)
{
    struct order *order = &decision->order;
    struct picking picking = pick(decision, MOVE_SHIP);
    struct allocation kept = allocations_sum(picking.allocations);
    bool is_last = allocation_open(&kept) == 0;
    bool has_moved = false;
    struct allocations left = {ARENA_ARRAY(decision->arena, struct allocation, picking.moves.count),
                               picking.moves.count};
    for (size_t i = 0; i < left.count; i++) {
        const struct move *move = &picking.moves.items[i];
        left.items[i] = (struct allocation){move->sku, move_place(move), move->quantity};
        allocation_ship(decision->arena, &left.items[i], order->version + 1, at_ms);
        has_moved |= *move->elsewhere != '\0';
    }
    /* A warehouse that lists all of an order's goods leaves it plain. */
    if (is_last && !has_moved) {
        ship_rest(decision, at_ms);
        return;
    }
    struct allocations allocations = ALLOCATIONS_MERGE(decision->arena, picking.allocations, left);
    if (allocations.count > LIMIT_ALLOCATIONS) {
        status_invalid(&decision->refusal, "the order would need more than %d allocations",
                       LIMIT_ALLOCATIONS);
    } else if ((is_last || require_room_for_change(decision)) &&
               require_places(decision, MOVE_SHIP)) {
        record_journal_start(decision);
        record_entry(decision, (struct journal_entry){.joined_hold = "",
                                                      picking.moves,
                                                      .happened_at_ms = at_ms,
                                                      decision->command->id});
        order->allocations = allocations;
        record_goods(decision, is_last ? EVENT_SHIPPED : EVENT_PARTLY_SHIPPED, at_ms,
                     describe(decision, picking.moves, ""));
    }
}

void decide_ship(struct decision *decision)
{
    int64_t at_ms = 0;
    if (!require_new_change(decision) || !require_shippable(decision) ||
        !require_time(decision, "shipped_at_ms", &at_ms))
        return;
    if (decision->command->parts.count == 0)
        ship_rest(decision, at_ms);
    else if (require_units(decision, MOVE_SHIP))
        ship_parts(decision, at_ms);
}

void decide_return(struct decision *decision)
{
    const struct command *command = decision->command;
    int64_t at_ms = 0;
    if (!require_new_change(decision) || !require_time(decision, "returned_at_ms", &at_ms) ||
        !require_units(decision, MOVE_BACK) || !require_room_for_change(decision) ||
        !require_places(decision, MOVE_BACK))
        return;
    struct picking picking = pick(decision, MOVE_BACK);
    at_ms = journal_date_return(decision->arena, picking.allocations, picking.moves, at_ms);
    record_journal_start(decision);
    record_entry(decision,
                 (struct journal_entry){
                     .joined_hold = "", picking.moves, .happened_at_ms = at_ms, command->id});
    decision->order.allocations = picking.allocations;
    record_goods(decision, EVENT_RETURNED, at_ms,
                 describe(decision, picking.moves, command->reason));
}
