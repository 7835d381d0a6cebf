/* An order grows by a hold, which stock locks before the order's commit. From then on the hold must
 * be either taken or refused for good, since stock frees a refused one. */

#include "proto/contract/limits.h"
#include "services/order/rules/steps.h"

bool require_lock(struct decision *decision, const char *hold, struct lines lines,
                  const struct content *submitted)
{
    if (decision->command->findings.growth == GROWTH_LOCKED)
        return true;
    struct lines goods = {ARENA_ARRAY(decision->arena, struct line, lines.count)};
    for (size_t i = 0; i < lines.count; i++)
        if (!lines.items[i].no_stock)
            goods.items[goods.count++] = lines.items[i];
    if (goods.count == 0)
        return true;
    g_assert(!*hold || decision->order.has_journal);
    decision->need = NEED_LOCK;
    decision->wanted.hold = hold;
    decision->wanted.lines = goods;
    decision->wanted.warehouses = submitted->warehouses;
    decision->wanted.customer_id = submitted->customer_id;
    return false;
}

void adopt_if_approved(struct decision *decision, const struct decision *trial)
{
    const struct command *command = decision->command;
    if (!command->has_hook || command->findings.approved_version == trial->order.version) {
        *decision = *trial;
        return;
    }
    decision->need = NEED_HOOK;
    decision->preview = arena_copy(decision->arena, &trial->order, sizeof trial->order);
}

const struct order_refusal *find_refusal(const struct order *order, const char *name)
{
    for (size_t i = 0; i < order->refusals.count; i++)
        if (text_equal(order->refusals.items[i].name, name))
            return &order->refusals.items[i];
    return NULL;
}

void repeat_refusal(struct decision *decision, const struct order_refusal *refusal)
{
    status_set_reason(&decision->refusal, refusal->code, refusal->reason, "%s", refusal->message);
}

bool order_is_frozen(const struct order *order)
{
    return order->refusals.count >= LIMIT_REFUSALS;
}

void record_refusal(struct decision *decision, const char *name, struct bytes fingerprint,
                    const struct status *cause)
{
    struct order_refusals *refusals = &decision->order.refusals;
    if (order_is_frozen(&decision->order))
        return;
    struct order_refusal refusal = {name, fingerprint, cause->code,
                                    arena_text(decision->arena, cause->reason),
                                    arena_text(decision->arena, cause->message)};
    refusals->items =
        arena_append(decision->arena, refusals->items, refusals->count++, &refusal, sizeof refusal);
    decision->must_write = true;
}

/* The version that the hold's change or payment has made, with it or without. NULL if none. */
static const struct order_version *find_version(const struct order *order, const char *hold)
{
    for (size_t i = 0; i < order->versions.count; i++) {
        const struct order_version *version = &order->versions.items[i];
        const char *prefix = version->kind == EVENT_PAID ? REVIVAL_PREFIX : AMEND_PREFIX;
        if ((version->kind == EVENT_PAID || version->fingerprint.size > 0) &&
            g_str_has_prefix(hold, prefix) && text_equal(hold + strlen(prefix), version->id))
            return version;
    }
    return NULL;
}

bool order_has_taken(const struct order *order, const char *hold)
{
    const struct order_version *version = find_version(order, hold);
    return version && version->has_taken_hold;
}

/* Whether a command that is still on its way could take the hold, now or later. */
static bool may_yet_take(const struct order *order, const char *hold)
{
    if (find_version(order, hold) || find_refusal(order, hold) || order_is_frozen(order))
        return false;
    bool may_revive = order->state == ORDER_EXPIRED && !order->is_withdrawn;
    return g_str_has_prefix(hold, REVIVAL_PREFIX) ? may_revive
                                                  : may_revive || order_is_live(order->state);
}

/* Returns whether the hold is refused. One whose check has not come is left to its command, unless
 * the order has expired: then an Amend's hold could stand in the way of a revival. */
static bool fence(struct decision *decision, const struct pending_hold *hold)
{
    const struct order *order = &decision->order;
    if (!may_yet_take(order, hold->name))
        return !order_has_taken(order, hold->name);
    bool is_revival = g_str_has_prefix(hold->name, REVIVAL_PREFIX);
    if (!hold->is_due && (is_revival || order->state != ORDER_EXPIRED))
        return false;
    struct status cause;
    if (order->state == ORDER_EXPIRED)
        status_refuse(&cause, "ORDER_EXPIRED", "order %s has expired%s", order->id,
                      is_revival ? ", and its revival took too long; refund this payment" : "");
    else
        status_set(&cause, CODE_ABORTED,
                   "this change took too long, and its stock was given back; "
                   "amend again under a new change_id");
    record_refusal(decision, hold->name, (struct bytes){0}, &cause);
    return true;
}

void judge_holds(struct decision *decision, const struct progress *progress)
{
    struct names *refused = &decision->refused_holds;
    refused->items = ARENA_ARRAY(decision->arena, const char *, progress->hold_count);
    for (size_t i = 0; i < progress->hold_count; i++) {
        record_journal_start(decision);
        if (fence(decision, &progress->holds[i]))
            refused->items[refused->count++] = progress->holds[i].name;
    }
}
