#include "proto/contract/limits.h"
#include "services/order/rules/steps.h"

#include <inttypes.h>

#define TO(state) (1U << (state))

/* The states that an order may be in after a change. */
static const unsigned next_states[ORDER_STATE_COUNT] = {
    [ORDER_ABSENT] = TO(ORDER_UNPAID) | TO(ORDER_ABORTED),
    [ORDER_UNPAID] = TO(ORDER_UNPAID) | TO(ORDER_CONFIRMED) | TO(ORDER_PAID) | TO(ORDER_CANCELLED) |
                     TO(ORDER_EXPIRED),
    [ORDER_CONFIRMED] =
        TO(ORDER_CONFIRMED) | TO(ORDER_PAID) | TO(ORDER_SHIPPED) | TO(ORDER_CANCELLED),
    [ORDER_PAID] = TO(ORDER_PAID) | TO(ORDER_SHIPPED) | TO(ORDER_CANCELLED),
    [ORDER_SHIPPED] = TO(ORDER_SHIPPED),
    [ORDER_EXPIRED] = TO(ORDER_PAID),
};

static const char *actor_of(const struct decision *decision)
{
    return decision->command->actor ? decision->command->actor : "";
}

void record_version(struct decision *decision, enum order_state state, struct order_version version,
                    const struct detail *detail)
{
    struct order *order = &decision->order;
    g_assert(next_states[order->state] & TO(state));
    g_assert(decision->event_count < G_N_ELEMENTS(decision->events));
    if (order->state == ORDER_ABSENT)
        order->created_at_ms = decision->now_ms;
    if (state != order->state)
        order->closed_at_ms = order_is_live(state) ? 0 : decision->now_ms;
    order->state = state;

    version.id = version.id ? version.id : "";
    version.tracking = version.tracking ? version.tracking : "";
    version.number = ++order->version;
    version.at_ms = decision->now_ms;
    version.total = order->total;
    version.state = state;
    version.actor = version.kind == EVENT_EXPIRED ? "" : actor_of(decision);
    order->versions.items = arena_append(decision->arena, order->versions.items,
                                         order->versions.count++, &version, sizeof version);
    decision->must_write = true;
    decision->events[decision->event_count++] = (struct event){version.kind, *order, detail};
}

void record_journal_start(struct decision *decision)
{
    struct order *order = &decision->order;
    struct standing standing = order_standing(order);
    enum verdict verdict = standing_verdict(standing);
    if (verdict == VERDICT_REPLAY)
        return;
    order->has_journal = decision->must_write = true;
    /* Stock may have applied this one already, as a verdict. */
    struct journal_entry rest = journal_rest(0, verdict, order->shipped_at_ms);
    rest.actor = standing.shipped_by;
    if (verdict != VERDICT_HOLD)
        record_entry(decision, rest);
}

void record_entry(struct decision *decision, struct journal_entry entry)
{
    g_assert(decision->order.has_journal);
    g_assert(decision->entry_count < G_N_ELEMENTS(decision->entries));
    entry.actor = entry.actor ? entry.actor : actor_of(decision);
    entry.number = ++decision->order.stored_entries;
    decision->entries[decision->entry_count++] = entry;
    decision->must_write = decision->needs_reminder = true;
}

void record_rest(struct decision *decision, enum verdict rest, int64_t at_ms)
{
    struct allocation sum = allocations_sum(decision->order.allocations);
    struct journal_entry entry = journal_rest(0, rest, at_ms);
    if (rest == VERDICT_DEDUCT)
        entry.change_id = decision->command->id;
    if (decision->order.has_journal && allocation_open(&sum) > 0)
        record_entry(decision, entry);
    decision->needs_reminder = true;
}

bool require_new_change(struct decision *decision)
{
    const struct command *command = decision->command;
    struct order_versions versions = decision->order.versions;
    for (size_t i = 0; *command->id && i < versions.count; i++) {
        const struct order_version *version = &versions.items[i];
        if (version->fingerprint.size == 0 || !text_equal(version->id, command->id))
            continue;
        if (!bytes_equal(version->fingerprint, command->fingerprint))
            status_set(&decision->refusal, CODE_ALREADY_EXISTS,
                       "order %s has a change %s with other content", decision->order.id,
                       command->id);
        return false;
    }
    return true;
}

bool require_room_for_change(struct decision *decision)
{
    return decision->order.version <= LIMIT_CHANGES ||
           status_refuse(&decision->refusal, "TOO_MANY_CHANGES",
                         "order %s has had %d changes; it can only be paid, or have all the rest "
                         "shipped or dropped",
                         decision->order.id, LIMIT_CHANGES);
}

bool require_not_void(struct decision *decision, const char *advice)
{
    const struct order *order = &decision->order;
    if (order->state == ORDER_EXPIRED)
        return status_refuse(&decision->refusal, "ORDER_EXPIRED", "order %s has expired%s",
                             order->id, advice);
    return order_is_live(order->state) || order->state == ORDER_SHIPPED ||
           status_refuse(&decision->refusal, "ORDER_CLOSED", "order %s is closed%s", order->id,
                         advice);
}

static bool has_line(const struct order *order, const char *sku)
{
    for (size_t i = 0; i < order->lines.count; i++)
        if (text_equal(order->lines.items[i].sku, sku))
            return true;
    return false;
}

bool require_enough(struct decision *decision, struct lines wanted, const int64_t *left,
                    const char *reason, const char *what)
{
    struct shortages shortages = {ARENA_ARRAY(decision->arena, struct shortage, wanted.count)};
    for (size_t i = 0; i < wanted.count; i++)
        if (wanted.items[i].quantity > left[i])
            shortages.items[shortages.count++] =
                (struct shortage){wanted.items[i].sku, wanted.items[i].quantity, left[i]};
    if (shortages.count == 0)
        return true;
    decision->shortages = shortages;
    if (!has_line(&decision->order, shortages.items->sku))
        return status_refuse(
            &decision->refusal, reason, "order %s has no line of %s, so 0 %s, not %" PRId64,
            decision->order.id, shortages.items->sku, what, shortages.items->requested);
    return status_refuse(
        &decision->refusal, reason, "order %s has %" PRId64 " of %s %s, not %" PRId64 "%s",
        decision->order.id, shortages.items->available, shortages.items->sku, what,
        shortages.items->requested, shortages.count > 1 ? ", and too few of other SKUs" : "");
}
