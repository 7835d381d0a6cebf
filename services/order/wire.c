#include "services/order/wire.h"

#include "lib/codec/decode.h"
#include "proto/contract/goods_codec.h"

Ls__Order *order_to_wire(struct arena *arena, const struct order *order)
{
    Ls__Order *message = message_new(arena, &ls__order__descriptor);
    message->order_id = order->id;
    message->state = (Ls__OrderState)order->state;
    message->version = order->version;
    message->customer_id = order->content.customer_id;
    message->lines = lines_to_wire(arena, order->lines);
    message->n_lines = order->lines.count;
    message->allocations = allocations_to_wire(arena, order->allocations);
    message->n_allocations = order->allocations.count;
    message->currency = order->content.currency;
    message->total = order->total;
    message->note = order->content.note;
    message->payment_id = order->payment_id;
    message->created_at_ms = order->created_at_ms;
    message->expires_at_ms = order->expires_at_ms;
    message->paid_at_ms = order->paid_at_ms;
    message->shipped_at_ms = order->shipped_at_ms;
    message->closed_at_ms = order->closed_at_ms;
    message->close_reason = order->close_reason;
    message->close_change_id = order->close_change_id;
    message->paid_total = order->paid_total;
    message->confirmed_at_ms = order->confirmed_at_ms;
    const struct order_version *shipment = order_latest_shipment(order);
    message->tracking = shipment ? shipment->tracking : "";
    message->journal_length = standing_journal_length(order_standing(order));
    return message;
}

Ls__OrderChange *detail_to_wire(struct arena *arena, const struct detail *detail)
{
    Ls__OrderChange *message = message_new(arena, &ls__order_change__descriptor);
    message->added = lines_to_wire(arena, detail->added);
    message->n_added = detail->added.count;
    message->removed = lines_to_wire(arena, detail->removed);
    message->n_removed = detail->removed.count;
    message->reason = detail->reason;
    message->n_lines = detail->goods.count;
    message->lines = ARENA_ARRAY(arena, Ls__ReturnLine *, message->n_lines);
    for (size_t i = 0; i < message->n_lines; i++) {
        const struct part *part = &detail->goods.items[i];
        message->lines[i] = message_new(arena, &ls__return_line__descriptor);
        message->lines[i]->sku = part->sku;
        message->lines[i]->quantity = part->quantity;
        message->lines[i]->warehouse = part->warehouse;
        message->lines[i]->damaged = part->damaged;
    }
    return message;
}

const char *event_routing_key(enum event_kind kind)
{
    static const char *const keys[EVENT_KIND_COUNT] = {
        [EVENT_CREATED] = "order.created",     [EVENT_EXTENDED] = "order.extended",
        [EVENT_CONFIRMED] = "order.confirmed", [EVENT_PAID] = "order.paid",
        [EVENT_AMENDED] = "order.amended",     [EVENT_PARTLY_SHIPPED] = "order.partly_shipped",
        [EVENT_SHIPPED] = "order.shipped",     [EVENT_RETURNED] = "order.returned",
        [EVENT_CANCELLED] = "order.cancelled", [EVENT_EXPIRED] = "order.expired",
        [EVENT_ABORTED] = "order.aborted",
    };
    return keys[kind];
}
