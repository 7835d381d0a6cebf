#include "services/order/store/packing.h"

#include "lib/codec/decode.h"
#include "lib/codec/stored.h"
#include "proto/contract/goods_codec.h"
#include "proto/contract/limits.h"

struct bytes order_pack_content(struct arena *arena, const struct order *order)
{
    const struct content *content = &order->content;
    Ls__StoredContent stored = LS__STORED_CONTENT__INIT;
    stored.order_id = content->lines.count > 0 ? order->id : "";
    stored.lines = lines_to_stored(arena, content->lines);
    stored.n_lines = content->lines.count;
    stored.customer_id = content->customer_id;
    stored.currency = content->currency;
    stored.note = content->note;
    stored.pay_window_ms = content->pay_window_ms;
    stored.warehouses = content->warehouses.items;
    stored.n_warehouses = content->warehouses.count;
    return stored_pack(arena, &stored.base);
}

static ProtobufCBinaryData binary_of(struct bytes bytes)
{
    return (ProtobufCBinaryData){bytes.size, (uint8_t *)bytes.data};
}

static struct bytes bytes_in(ProtobufCBinaryData binary)
{
    return (struct bytes){(const char *)binary.data, binary.len};
}

static Ls__StoredVersion *pack_version(struct arena *arena, const struct order_version *version)
{
    Ls__StoredVersion *stored = message_new(arena, &ls__stored_version__descriptor);
    stored->version = version->number;
    stored->kind = (int32_t)version->kind;
    stored->state = (int32_t)version->state;
    stored->at_ms = version->at_ms;
    stored->total = version->total;
    stored->time_ms = version->time_ms;
    stored->id = version->id;
    stored->fingerprint = binary_of(version->fingerprint);
    stored->tracking = version->tracking;
    stored->has_taken_hold = version->has_taken_hold;
    stored->actor = version->actor;
    return stored;
}

static Ls__StoredRefusal *pack_refusal(struct arena *arena, const struct order_refusal *refusal)
{
    Ls__StoredRefusal *stored = message_new(arena, &ls__stored_refusal__descriptor);
    stored->name = refusal->name;
    stored->fingerprint = binary_of(refusal->fingerprint);
    stored->code = (int32_t)refusal->code;
    stored->reason = refusal->reason;
    stored->message = refusal->message;
    return stored;
}

/* Whether `recall_life` would give the same. So it is for most orders, and a row that does not grow
 * is updated in place. */
static bool is_told_by_columns(const struct order *order)
{
    for (size_t i = 0; i < order->versions.count; i++) {
        const struct order_version *version = &order->versions.items[i];
        if (version->kind == EVENT_EXTENDED || version->kind == EVENT_CONFIRMED ||
            version->fingerprint.size > 0 || *version->tracking || *version->actor)
            return false;
    }
    return !order->has_journal && order->refusals.count == 0 && !order->is_withdrawn;
}

struct bytes order_pack_life(struct arena *arena, const struct order *order)
{
    if (is_told_by_columns(order))
        return (struct bytes){0};
    Ls__StoredLife stored = LS__STORED_LIFE__INIT;
    stored.n_versions = order->versions.count;
    stored.versions = ARENA_ARRAY(arena, Ls__StoredVersion *, stored.n_versions);
    for (size_t i = 0; i < stored.n_versions; i++)
        stored.versions[i] = pack_version(arena, &order->versions.items[i]);
    stored.n_refusals = order->refusals.count;
    stored.refusals = ARENA_ARRAY(arena, Ls__StoredRefusal *, stored.n_refusals);
    for (size_t i = 0; i < stored.n_refusals; i++)
        stored.refusals[i] = pack_refusal(arena, &order->refusals.items[i]);
    stored.paid_total = order->paid_total;
    stored.confirmed_at_ms = order->confirmed_at_ms;
    stored.is_withdrawn = order->is_withdrawn;
    if (order->has_journal) {
        stored.lines = lines_to_stored(arena, order->lines);
        stored.n_lines = order->lines.count;
        stored.added_skus = lines_to_stored(arena, order->added_skus);
        stored.n_added_skus = order->added_skus.count;
        stored.allocations = allocations_to_stored(arena, order->allocations);
        stored.n_allocations = order->allocations.count;
    }
    return stored_pack(arena, &stored.base);
}

static bool unpack_content(struct arena *arena, struct bytes packed, struct content *content)
{
    const Ls__StoredContent *stored = stored_unpack(arena, &ls__stored_content__descriptor, packed);
    if (stored)
        *content = (struct content){lines_from_stored(arena, stored->lines, stored->n_lines),
                                    stored->customer_id,
                                    stored->currency,
                                    stored->note,
                                    stored->pay_window_ms,
                                    {stored->warehouses, stored->n_warehouses}};
    return stored != NULL;
}

static bool unpack_versions(struct arena *arena, const Ls__StoredLife *life, struct order *order)
{
    order->versions = (struct order_versions){
        ARENA_ARRAY(arena, struct order_version, life->n_versions), life->n_versions};
    for (size_t i = 0; i < life->n_versions; i++) {
        const Ls__StoredVersion *each = life->versions[i];
        if (each->kind < 0 || each->kind >= EVENT_KIND_COUNT)
            return false;
        order->versions.items[i] = (struct order_version){(enum event_kind)each->kind,
                                                          each->time_ms,
                                                          each->id,
                                                          bytes_in(each->fingerprint),
                                                          each->tracking,
                                                          each->has_taken_hold,
                                                          each->version,
                                                          each->at_ms,
                                                          each->total,
                                                          (enum order_state)each->state,
                                                          each->actor};
    }
    return life->n_versions > 0;
}

static bool unpack_refusals(struct arena *arena, const Ls__StoredLife *life, struct order *order)
{
    order->refusals = (struct order_refusals){
        ARENA_ARRAY(arena, struct order_refusal, life->n_refusals), life->n_refusals};
    for (size_t i = 0; i < life->n_refusals; i++) {
        const Ls__StoredRefusal *each = life->refusals[i];
        if (each->code <= CODE_OK || each->code >= CODE_COUNT)
            return false;
        order->refusals.items[i] =
            (struct order_refusal){each->name, bytes_in(each->fingerprint), (enum code)each->code,
                                   each->reason, each->message};
    }
    return true;
}

static bool unpack_life(struct arena *arena, struct bytes packed, struct order *order)
{
    const Ls__StoredLife *life = stored_unpack(arena, &ls__stored_life__descriptor, packed);
    if (!life || !unpack_versions(arena, life, order) || !unpack_refusals(arena, life, order))
        return false;
    order->paid_total = life->paid_total;
    order->confirmed_at_ms = life->confirmed_at_ms;
    order->is_withdrawn = life->is_withdrawn;
    if (!order->has_journal)
        return true;
    order->lines = lines_from_stored(arena, life->lines, life->n_lines);
    order->added_skus = lines_from_stored(arena, life->added_skus, life->n_added_skus);
    return order->versions.items[order->versions.count - 1].state == order->state &&
           allocations_from_stored(arena, life->allocations, life->n_allocations,
                                   &order->allocations);
}

static void recall(struct order *order, struct order_version version)
{
    version.id = version.id ? version.id : "";
    version.tracking = version.actor = "";
    version.total = order->total;
    order->versions.items[order->versions.count++] = version;
}

/* What the columns tell of an order that has no `life`. A row of schema version 1 does not say when
 * it was extended, so those versions bear the time of its creation. */
static void recall_life(struct arena *arena, struct order *order)
{
    static const enum event_kind ends[ORDER_STATE_COUNT] = {[ORDER_SHIPPED] = EVENT_SHIPPED,
                                                            [ORDER_CANCELLED] = EVENT_CANCELLED,
                                                            [ORDER_EXPIRED] = EVENT_EXPIRED,
                                                            [ORDER_ABORTED] = EVENT_ABORTED};
    bool is_paid = *order->payment_id;
    bool has_ended = !order_is_live(order->state);
    int64_t unpaid = MAX(order->version - is_paid - has_ended, 0);
    int64_t listed = MIN(unpaid, LIMIT_CHANGES);
    order->versions.items = ARENA_ARRAY(arena, struct order_version, (size_t)listed + 2);
    for (int64_t i = 1; i <= listed; i++)
        recall(order, (struct order_version){i == 1 ? EVENT_CREATED : EVENT_EXTENDED,
                                             i == listed ? order->expires_at_ms : 0,
                                             .number = i == 1 ? 1 : unpaid - listed + i,
                                             order->created_at_ms, .state = ORDER_UNPAID});
    if (is_paid)
        recall(order,
               (struct order_version){EVENT_PAID, .id = order->payment_id, .number = unpaid + 1,
                                      order->paid_at_ms, .state = ORDER_PAID});
    if (has_ended)
        recall(order, (struct order_version){ends[order->state], order->shipped_at_ms,
                                             order->close_change_id, .number = order->version,
                                             order->closed_at_ms, .state = order->state});
    order->paid_total = is_paid ? order->total : 0;
}

bool order_unpack(struct arena *arena, struct bytes content, struct bytes allocations,
                  struct bytes life, struct order *order)
{
    if (!unpack_content(arena, content, &order->content) ||
        (!order->has_journal && !allocations_unpack(arena, allocations, &order->allocations)))
        return false;
    order->lines = order->content.lines;
    bool has_life = life.size > 0 || order->has_journal;
    struct status ignored;
    if ((has_life && !unpack_life(arena, life, order)) ||
        !order_total(order->lines, &order->total, &ignored))
        return false;
    if (!has_life)
        recall_life(arena, order);
    if (!order->has_journal && order->state == ORDER_SHIPPED)
        for (size_t i = 0; i < order->allocations.count; i++)
            allocation_ship(arena, &order->allocations.items[i], order->version,
                            order->shipped_at_ms);
    return true;
}
