#include "services/stock/wire.h"

#include "lib/codec/decode.h"
#include "proto/contract/goods_codec.h"
#include "proto/contract/journal_codec.h"
#include "proto/contract/warehouse.h"

struct rule_change rule_change_from_wire(const Ls__Rule *rule)
{
    return (struct rule_change){
        rule->sku,
        warehouse_or_default(rule->warehouse),
        {rule->keep_back_given_case ? rule->keep_back : RULE_LEFT_OUT,
         rule->backorder_limit_given_case ? rule->backorder_limit : RULE_LEFT_OUT,
         rule->incoming_given_case ? rule->incoming : RULE_LEFT_OUT,
         rule->low_at_given_case ? rule->low_at : RULE_LEFT_OUT}};
}

const struct statement *statement_from_wire(struct arena *arena, const Ls__Statement *message)
{
    struct allocations listed =
        allocations_from_wire(arena, message->allocations, message->n_allocations);
    for (size_t i = 0; i < listed.count; i++) {
        listed.items[i].shipped = message->allocations[i]->shipped;
        listed.items[i].returned = message->allocations[i]->returned;
    }
    struct statement statement = {message->order_id,     message->if_applied,
                                  message->applied,      allocations_merge(arena, &listed, 1),
                                  message->is_live,      message->locked_at_ms,
                                  message->shipped_at_ms};
    return arena_copy(arena, &statement, sizeof statement);
}

Ls__Level *level_to_wire(struct arena *arena, const struct level *level)
{
    Ls__Level *message = message_new(arena, &ls__level__descriptor);
    message->sku = level->sku;
    message->warehouse = level->warehouse;
    message->on_hand = level->on_hand;
    message->locked = level->locked;
    message->available = level->on_hand - level->locked;
    message->counted_at_ms = level->counted_at_ms;
    message->keep_back = level->rules[RULE_KEEP_BACK];
    message->backorder_limit = level->rules[RULE_BACKORDER_LIMIT];
    message->incoming = level->rules[RULE_INCOMING];
    message->low_at = level->rules[RULE_LOW_AT];
    message->sellable = level_sellable(level);
    return message;
}

Ls__Warehouse *warehouse_to_wire(struct arena *arena, const struct warehouse *warehouse)
{
    Ls__Warehouse *message = message_new(arena, &ls__warehouse__descriptor);
    message->warehouse = warehouse->name;
    message->not_for_sale = warehouse->not_for_sale;
    message->priority = warehouse->priority;
    return message;
}

Ls__Limit *limit_to_wire(struct arena *arena, const char *sku, const struct limit *limit)
{
    Ls__Limit *message = message_new(arena, &ls__limit__descriptor);
    message->sku = sku;
    message->per_customer = limit ? limit->per_customer : 0;
    message->since_ms = limit ? limit->since_ms : 0;
    return message;
}

Ls__SkuAvailability *availability_to_wire(struct arena *arena, const char *sku,
                                          struct availability availability)
{
    Ls__SkuAvailability *message = message_new(arena, &ls__sku_availability__descriptor);
    message->sku = sku;
    message->sellable = availability.sellable;
    message->on_shelf = availability.on_shelf;
    message->per_customer = availability.per_customer;
    return message;
}

const ProtobufCMessage *refusal_to_wire(struct arena *arena, const struct refusal *refusal)
{
    if (refusal->shortages.count > 0) {
        Ls__StockRefusal *message = message_new(arena, &ls__stock_refusal__descriptor);
        message->shortages = shortages_to_wire(arena, refusal->shortages);
        message->n_shortages = refusal->shortages.count;
        return &message->base;
    }
    if (!refusal->levels)
        return NULL;
    Ls__LevelRefusal *message = message_new(arena, &ls__level_refusal__descriptor);
    message->n_levels = refusal->levels->len;
    message->levels = ARENA_ARRAY(arena, Ls__Level *, message->n_levels);
    for (size_t i = 0; i < message->n_levels; i++)
        message->levels[i] = level_to_wire(arena, refusal->levels->pdata[i]);
    return &message->base;
}

Ls__Movement *movement_to_wire(struct arena *arena, const struct movement *movement)
{
    Ls__Movement *message = message_new(arena, &ls__movement__descriptor);
    message->sku = movement->sku;
    message->warehouse = movement->warehouse;
    message->kind = (Ls__Movement__Kind)movement->kind;
    message->quantity = movement->quantity;
    message->delta = movement->delta;
    message->on_hand = movement->on_hand;
    message->order_id = movement->order_id;
    message->change_id = movement->change_id;
    message->reason = movement->reason;
    message->happened_at_ms = movement->happened_at_ms;
    message->recorded_at_ms = movement->recorded_at_ms;
    message->counterpart = movement->counterpart;
    message->actor = movement->actor;
    return message;
}

static Ls__PendingHold *hold_to_wire(struct arena *arena, const struct hold *hold)
{
    Ls__PendingHold *message = message_new(arena, &ls__pending_hold__descriptor);
    message->name = hold->name;
    message->locked_at_ms = hold->locked_at_ms;
    return message;
}

Ls__Reservation *reservation_to_wire(struct arena *arena, const struct reservation *reservation)
{
    Ls__Reservation *message = message_new(arena, &ls__reservation__descriptor);
    message->order_id = reservation->order_id;
    message->state = (Ls__ReservationState)reservation->state;
    struct allocations allocations = reservation_allocations(arena, reservation);
    message->allocations = allocations_to_wire(arena, allocations);
    message->n_allocations = allocations.count;
    message->locked_at_ms = reservation->locked_at_ms;
    message->settled_at_ms = reservation->ended_at_ms;
    message->next_check_at_ms = reservation->next_check_at_ms;
    message->applied = reservation->applied;
    message->pending_holds = ARENA_ARRAY(arena, Ls__PendingHold *, reservation->hold_count);
    for (size_t i = 0; i < reservation->hold_count; i++)
        if (reservation->holds[i].state == HOLD_PENDING)
            message->pending_holds[message->n_pending_holds++] =
                hold_to_wire(arena, &reservation->holds[i]);
    struct allocations pending = reservation_held(arena, reservation, HOLD_PENDING);
    message->n_pending_units = pending.count > 0 ? allocations.count : 0;
    message->pending_units = ARENA_ARRAY(arena, int64_t, message->n_pending_units);
    for (size_t i = 0; i < pending.count; i++) {
        const struct allocation *each = &pending.items[i];
        message->pending_units[allocations_find(allocations, each->sku, each->warehouse) -
                               allocations.items] = each->quantity;
    }
    return message;
}

Ls__LockResult *lock_result_to_wire(struct arena *arena, const char *order_id,
                                    const struct lock_result *result)
{
    Ls__LockResult *message = message_new(arena, &ls__lock_result__descriptor);
    message->order_id = order_id;
    message->outcome = (Ls__LockResult__Outcome)result->outcome;
    message->allocations = allocations_to_wire(arena, result->allocations);
    message->n_allocations = result->allocations.count;
    message->unknown_skus = result->unknown_skus.items;
    message->n_unknown_skus = result->unknown_skus.count;
    message->shortages = shortages_to_wire(arena, result->shortages);
    message->n_shortages = result->shortages.count;
    return message;
}

Ls__SettleResult *replay_to_wire(struct arena *arena, const char *order_id,
                                 const struct replay *replay)
{
    Ls__SettleResult *message = message_new(arena, &ls__settle_result__descriptor);
    message->order_id = order_id;
    message->outcome = (Ls__SettleResult__Outcome)replay->outcome;
    message->applied = replay->progress.applied;
    message->holds = pending_holds_to_wire(arena, &replay->progress);
    message->n_holds = replay->progress.hold_count;
    message->ended_as = (Ls__ReservationState)replay->ended_as;
    message->applied_entries = replay->applied_entries;
    message->freed_holds = replay->freed_holds;
    return message;
}
