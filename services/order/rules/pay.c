/* Payments. The caller refunds one that is refused, so a refusal must hold even when the order has
 * since come to owe money, or could be revived. */

#include "services/order/rules/steps.h"

#define REFUND "; refund this payment"

static void take_payment(struct decision *decision, bool has_taken_hold)
{
    struct order *order = &decision->order;
    order->payment_id = decision->command->id;
    order->paid_at_ms = decision->now_ms;
    order->paid_total = order->total;
    record_version(decision, order->state == ORDER_SHIPPED ? ORDER_SHIPPED : ORDER_PAID,
                   (struct order_version){EVENT_PAID, .id = order->payment_id,
                                          .has_taken_hold = has_taken_hold},
                   NULL);
}

/* Why the order cannot be revived, or NULL. */
static const char *find_obstacle(const struct decision *decision)
{
    const struct findings *findings = &decision->command->findings;
    if (decision->order.is_withdrawn)
        return "it was cancelled";
    if (order_is_frozen(&decision->order))
        return "it has been refused too often";
    if (findings->progress && findings->progress->applied > decision->order.stored_entries)
        return "stock is ahead of its journal";
    return findings->growth == GROWTH_ENDED ? "its new lock has ended" : findings->obstacle;
}

/* The order's own old holds may have the last units. A recovery's Lock gets them anyway. */
static bool require_old_holds_freed(struct decision *decision)
{
    const struct findings *findings = &decision->command->findings;
    if (findings->growth == GROWTH_LOCKED || decision->order.allocations.count == 0 ||
        decision->command->is_recovery ||
        (findings->progress && findings->progress->applied == decision->order.stored_entries &&
         decision->refused_holds.count == 0))
        return true;
    decision->need = NEED_SETTLE;
    return false;
}

static void revive(struct decision *decision, const char *hold)
{
    const struct findings *findings = &decision->command->findings;
    const struct order *order = &decision->order;
    const char *obstacle = find_obstacle(decision);
    if (obstacle) {
        status_refuse(&decision->refusal, "ORDER_EXPIRED",
                      "order %s has expired and cannot be revived" REFUND ". The cause: %s",
                      order->id, obstacle);
        decision->shortages = findings->shortages;
        return;
    }
    record_journal_start(decision);
    if (!require_old_holds_freed(decision) ||
        !require_lock(decision, hold, order->lines, &order->content))
        return;
    struct decision trial = *decision;
    bool has_goods = findings->growth == GROWTH_LOCKED;
    trial.order.allocations = findings->allocations;
    if (has_goods)
        record_entry(&trial, (struct journal_entry){.joined_hold = hold, .change_id = ""});
    take_payment(&trial, has_goods);
    adopt_if_approved(decision, &trial);
}

static bool has_payment(const struct order *order, const char *payment_id)
{
    for (size_t i = 0; i < order->versions.count; i++)
        if (order->versions.items[i].kind == EVENT_PAID &&
            text_equal(order->versions.items[i].id, payment_id))
            return true;
    return false;
}

static void decide_new_payment(struct decision *decision, const char *hold)
{
    const struct order *order = &decision->order;
    bool revives = decision->command->revives && order->state == ORDER_EXPIRED;
    const char *plain_name = arena_printf(decision->arena, "pay:%s", decision->command->id);
    const struct order_refusal *refusal = find_refusal(order, hold);
    /* Whoever was told ORDER_EXPIRED may still choose to revive, and not refund. */
    if (!refusal && !revives)
        refusal = find_refusal(order, plain_name);
    if (refusal) {
        repeat_refusal(decision, refusal);
        return;
    }

    if (order->state == ORDER_UNPAID || order_is_owing(order))
        take_payment(decision, false);
    else if (revives)
        revive(decision, hold);
    else if (require_not_void(decision, REFUND))
        status_refuse(&decision->refusal, "ALREADY_PAID", "order %s is already paid" REFUND,
                      order->id);
    /* In the other states, no payment can ever be taken. */
    if (decision->refusal.code != CODE_OK &&
        (order->state == ORDER_PAID || order->state == ORDER_EXPIRED))
        record_refusal(decision, decision->command->revives ? hold : plain_name, (struct bytes){0},
                       &decision->refusal);
}

void decide_pay(struct decision *decision)
{
    const struct command *command = decision->command;
    const char *hold = arena_printf(decision->arena, REVIVAL_PREFIX "%s", command->id);
    if (!has_payment(&decision->order, command->id))
        decide_new_payment(decision, hold);
    /* Stock may have holds to free. */
    if (decision->need == NEED_NOTHING && command->findings.progress &&
        !order_has_taken(&decision->order, hold))
        decision->needs_reminder = true;
}
