#include "proto/contract/limits.h"
#include "services/order/rules/steps.h"

static void void_order(struct decision *decision, const char *reason, const char *change_id)
{
    bool is_new = decision->order.state == ORDER_ABSENT;
    decision->order.close_reason = reason;
    decision->order.close_change_id = change_id;
    record_rest(decision, VERDICT_RELEASE, 0);
    record_version(
        decision, is_new ? ORDER_ABORTED : ORDER_CANCELLED,
        (struct order_version){is_new ? EVENT_ABORTED : EVENT_CANCELLED, .id = change_id}, NULL);
}

static void create(struct decision *decision)
{
    const struct command *command = decision->command;
    const struct content *content = command->content;
    if (!require_lock(decision, "", content->lines, content))
        return;
    struct decision trial = *decision;
    struct order *order = &trial.order;
    order->content = *content;
    order->lines = content->lines;
    order->allocations = command->findings.allocations;
    if (!order_total(order->lines, &order->total, &decision->refusal))
        return;
    if (command->findings.obstacle) {
        void_order(&trial, command->findings.obstacle, "");
        *decision = trial;
        status_refuse(&decision->refusal, "HOOK_REFUSED", "%s", command->findings.obstacle);
        return;
    }
    order->expires_at_ms = decision->now_ms + command->pay_window_ms;
    record_version(&trial, ORDER_UNPAID,
                   (struct order_version){EVENT_CREATED, order->expires_at_ms}, NULL);
    adopt_if_approved(decision, &trial);
}

static void submit(struct decision *decision)
{
    const struct order *order = &decision->order;
    if (order->state == ORDER_ABSENT && decision->command->findings.growth == GROWTH_ENDED)
        void_order(decision, "its reservation had already ended", "");

    if (order->state == ORDER_ABORTED)
        status_set(&decision->refusal, CODE_ABORTED,
                   "the id %s is closed and holds no stock; submit again under a new id",
                   order->id);
    else if (order->state == ORDER_ABSENT)
        create(decision);
    else if (!contents_equal(&order->content, decision->command->content))
        status_set(&decision->refusal, CODE_ALREADY_EXISTS, "order %s exists with other content",
                   order->id);
}

static void extend(struct decision *decision)
{
    struct order *order = &decision->order;
    int64_t expires_at_ms = decision->command->time_ms;
    if (expires_at_ms > decision->now_ms + LIMIT_PAY_WINDOW_MS) {
        status_invalid(&decision->refusal, "expires_at_ms is more than 30 days from now");
    } else if (order->state == ORDER_PAID || order->state == ORDER_SHIPPED) {
        status_refuse(&decision->refusal, "ALREADY_PAID", "order %s is already %s", order->id,
                      *order->payment_id ? "paid" : "shipped");
    } else if (require_not_void(decision, "") && order->state == ORDER_UNPAID &&
               expires_at_ms > order->expires_at_ms && require_room_for_change(decision)) {
        order->expires_at_ms = expires_at_ms;
        record_version(decision, ORDER_UNPAID,
                       (struct order_version){EVENT_EXTENDED, expires_at_ms}, NULL);
    }
}

/* A paid order is marked too, so that it makes no difference whether Pay or Confirm came first. */
static void confirm(struct decision *decision)
{
    struct order *order = &decision->order;
    if (!require_not_void(decision, "") || order->state == ORDER_SHIPPED ||
        order->confirmed_at_ms > 0 || !require_room_for_change(decision))
        return;
    order->confirmed_at_ms = decision->now_ms;
    record_version(decision, order->state == ORDER_UNPAID ? ORDER_CONFIRMED : order->state,
                   (struct order_version){EVENT_CONFIRMED}, NULL);
}

static void cancel(struct decision *decision)
{
    struct order *order = &decision->order;
    if (order->state == ORDER_SHIPPED)
        status_refuse(&decision->refusal, "ALREADY_SHIPPED", "order %s has shipped", order->id);
    else if (allocations_sum(order->allocations).shipped > 0)
        status_refuse(&decision->refusal, "ALREADY_SHIPPED",
                      "part of order %s has shipped; remove the rest with Amend", order->id);
    else if (order->state == ORDER_ABSENT || order_is_live(order->state))
        void_order(decision, decision->command->reason, decision->command->id);
    else if (order->state == ORDER_EXPIRED && !order->is_withdrawn)
        order->is_withdrawn = decision->must_write = true;
}

static void close_if_absent(struct decision *decision)
{
    if (decision->order.state == ORDER_ABSENT)
        void_order(decision, "no order was saved before its lock was checked", "");
}

static const struct {
    void (*decide)(struct decision *decision);
    bool needs_row;
} rules[] = {
    [COMMAND_SUBMIT] = {submit},
    [COMMAND_PAY] = {decide_pay, true},
    [COMMAND_EXTEND] = {extend, true},
    [COMMAND_CONFIRM] = {confirm, true},
    [COMMAND_CANCEL] = {cancel},
    [COMMAND_AMEND] = {decide_amend, true},
    [COMMAND_SHIP] = {decide_ship, true},
    [COMMAND_RETURN] = {decide_return, true},
    [COMMAND_FENCE] = {NULL},
    [COMMAND_EXPIRE] = {NULL},
};

struct decision order_decide(struct arena *arena, const struct order *order,
                             const struct command *command, int64_t now_ms)
{
    g_assert(text_equal(order->id, command->order_id));
    struct decision decision = {*order, .arena = arena, .command = command, .now_ms = now_ms};
    if (order->state == ORDER_UNPAID && now_ms >= order->expires_at_ms && !command->is_recovery) {
        record_rest(&decision, VERDICT_RELEASE, 0);
        record_version(&decision, ORDER_EXPIRED, (struct order_version){EVENT_EXPIRED}, NULL);
    }
    if (command->kind == COMMAND_FENCE)
        close_if_absent(&decision);
    if (command->findings.progress && decision.order.state != ORDER_ABSENT)
        judge_holds(&decision, command->findings.progress);

    if (order->state == ORDER_ABSENT && rules[command->kind].needs_row)
        status_set(&decision.refusal, CODE_NOT_FOUND, "there is no order %s", order->id);
    else if (rules[command->kind].decide)
        rules[command->kind].decide(&decision);
    g_assert(decision.order.version == order->version + (int64_t)decision.event_count);
    g_assert(decision.need == NEED_NOTHING || decision.refusal.code == CODE_OK);
    return decision;
}
