#include "services/order/rules.h"

#include "proto/contract/fields.h"

#define UNPAID LS__ORDER_STATE__UNPAID
#define PAID LS__ORDER_STATE__PAID
#define SHIPPED LS__ORDER_STATE__SHIPPED
#define CANCELLED LS__ORDER_STATE__CANCELLED
#define EXPIRED LS__ORDER_STATE__EXPIRED
#define ABORTED LS__ORDER_STATE__ABORTED

static const struct life {
    Ls__Verdict verdict;
    bool may_become[ABORTED + 1];
} lives[ABORTED + 1] = {
    [ORDER_ABSENT] = {LS__VERDICT__VERDICT_UNSPECIFIED, {[UNPAID] = true, [ABORTED] = true}},
    [UNPAID] = {LS__VERDICT__HOLD,
                {[UNPAID] = true, [PAID] = true, [CANCELLED] = true, [EXPIRED] = true}},
    [PAID] = {LS__VERDICT__HOLD, {[SHIPPED] = true, [CANCELLED] = true}},
    [SHIPPED] = {LS__VERDICT__DEDUCT},
    [CANCELLED] = {LS__VERDICT__RELEASE},
    [EXPIRED] = {LS__VERDICT__RELEASE},
    [ABORTED] = {LS__VERDICT__RELEASE},
};

Ls__Verdict order_verdict(Ls__OrderState state)
{
    g_assert(state <= ABORTED);
    return lives[state].verdict;
}

bool order_is_final(Ls__OrderState state)
{
    return state != ORDER_ABSENT && order_verdict(state) != LS__VERDICT__HOLD;
}

struct order order_absent(const char *order_id)
{
    struct order order = {LS__ORDER__INIT, {0}};
    order.view.order_id = order_id;
    return order;
}

bool order_total(Ls__Line *const *lines, size_t count, int64_t *total)
{
    *total = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t price = lines[i]->unit_price;
        if (price > 0 && lines[i]->quantity > (LIMIT_AMOUNT - *total) / price)
            return false;
        *total += lines[i]->quantity * price;
    }
    return true;
}

struct order order_draft(const Ls__SubmitRequest *request, struct bytes content)
{
    struct order order = order_absent(request->order_id);
    order.content = content;
    order.view.customer_id = request->customer_id;
    order.view.lines = request->lines;
    order.view.n_lines = request->n_lines;
    order.view.currency = request->currency;
    order.view.note = request->note;
    order_total(request->lines, request->n_lines, &order.view.total);
    return order;
}

/* The only place where a state changes. Returns true, for "changed". */
static bool move(Ls__Order *order, Ls__OrderState state, int64_t now_ms)
{
    g_assert(lives[order->state].may_become[state]);
    if (order->state == ORDER_ABSENT)
        order->created_at_ms = now_ms;
    if (order_is_final(state))
        order->closed_at_ms = now_ms;
    order->state = state;
    order->version++;
    return true;
}

static bool close_with(Ls__Order *order, Ls__OrderState state, const char *reason, int64_t now_ms)
{
    order->close_reason = reason;
    return move(order, state, now_ms);
}

bool order_expire_if_due(struct order *order, int64_t now_ms)
{
    return order->view.state == UNPAID && now_ms >= order->view.expires_at_ms &&
           move(&order->view, EXPIRED, now_ms);
}

static bool end_submit(struct order *order, const struct command *command, int64_t now_ms,
                       struct status *outcome)
{
    Ls__OrderState state = order->view.state;
    /* What was seen was not durable yet, and a crash has undone it. */
    if (state == ORDER_ABSENT && command->kind == COMMAND_REPEAT)
        return status_set(outcome, CODE_UNAVAILABLE,
                          "the order database has restarted; send the same request again");
    if (state == ABORTED || (state == ORDER_ABSENT && command->kind == COMMAND_SPENT)) {
        status_set(outcome, CODE_ABORTED,
                   "the id %s is closed and holds no stock; submit again under a new id",
                   command->order_id);
        return state == ORDER_ABSENT &&
               close_with(&order->view, ABORTED, "its reservation had already ended", now_ms);
    }
    if (state != ORDER_ABSENT) {
        if (!bytes_equal(order->content, command->draft->content))
            status_set(outcome, CODE_ALREADY_EXISTS, "order %s exists with other content",
                       command->order_id);
        return false;
    }
    *order = *command->draft;
    if (command->kind == COMMAND_REFUSE) {
        status_refuse(outcome, "HOOK_REFUSED", "%s", command->text);
        return close_with(&order->view, ABORTED, command->text, now_ms);
    }
    order->view.expires_at_ms = now_ms + command->time_ms;
    return move(&order->view, UNPAID, now_ms);
}

/* For Pay and Extend. `advice` ends the message. */
static bool is_unpaid(const Ls__Order *order, const char *advice, struct status *outcome)
{
    switch (order->state) {
    case UNPAID:
        return true;
    case PAID:
    case SHIPPED:
        return status_refuse(outcome, "ALREADY_PAID", "order %s is already paid%s", order->order_id,
                             advice);
    case EXPIRED:
        return status_refuse(outcome, "ORDER_EXPIRED", "order %s has expired%s", order->order_id,
                             advice);
    default:
        return status_refuse(outcome, "ORDER_CLOSED", "order %s is closed%s", order->order_id,
                             advice);
    }
}

static bool pay(Ls__Order *order, const char *payment_id, int64_t now_ms, struct status *outcome)
{
    if (text_equal(order->payment_id, payment_id) ||
        !is_unpaid(order, "; refund this payment", outcome))
        return false;
    order->payment_id = payment_id;
    order->paid_at_ms = now_ms;
    return move(order, PAID, now_ms);
}

static bool extend(Ls__Order *order, int64_t expires_at_ms, int64_t now_ms, struct status *outcome)
{
    if (expires_at_ms > now_ms + LIMIT_PAY_WINDOW_MS)
        return status_invalid(outcome, "expires_at_ms is more than 30 days from now");
    if (!is_unpaid(order, "", outcome) || expires_at_ms <= order->expires_at_ms)
        return false;
    order->expires_at_ms = expires_at_ms;
    return move(order, UNPAID, now_ms);
}

static bool cancel(Ls__Order *order, const char *reason, int64_t now_ms, struct status *outcome)
{
    if (order->state == SHIPPED)
        return status_refuse(outcome, "ALREADY_SHIPPED", "order %s has shipped", order->order_id);
    return !order_is_final(order->state) &&
           close_with(order, order->state == ORDER_ABSENT ? ABORTED : CANCELLED, reason, now_ms);
}

static bool ship(Ls__Order *order, int64_t given_ms, int64_t now_ms, struct status *outcome)
{
    int64_t shipped_at_ms = 0;
    if (order->state == SHIPPED ||
        !field_resolve_time("shipped_at_ms", given_ms, now_ms, &shipped_at_ms, outcome))
        return false;
    if (order->state == UNPAID)
        return status_refuse(outcome, "NOT_PAID", "order %s is not paid yet", order->order_id);
    if (order->state != PAID)
        return status_refuse(outcome, "ORDER_CLOSED",
                             "order %s is closed, and its stock given back", order->order_id);
    order->shipped_at_ms = shipped_at_ms;
    return move(order, SHIPPED, now_ms);
}

static bool exists(const Ls__Order *order, struct status *outcome)
{
    return order->state != ORDER_ABSENT ||
           status_set(outcome, CODE_NOT_FOUND, "there is no order %s", order->order_id);
}

bool order_apply(struct order *order, const struct command *command, int64_t now_ms,
                 struct status *outcome)
{
    Ls__Order *view = &order->view;
    outcome->code = CODE_OK;
    switch (command->kind) {
    case COMMAND_SAVE:
    case COMMAND_REFUSE:
    case COMMAND_REPEAT:
    case COMMAND_SPENT:
        return end_submit(order, command, now_ms, outcome);
    case COMMAND_PAY:
        return exists(view, outcome) && pay(view, command->text, now_ms, outcome);
    case COMMAND_EXTEND:
        return exists(view, outcome) && extend(view, command->time_ms, now_ms, outcome);
    case COMMAND_CANCEL:
        return cancel(view, command->text, now_ms, outcome);
    case COMMAND_SHIP:
        return exists(view, outcome) && ship(view, command->time_ms, now_ms, outcome);
    case COMMAND_FENCE:
        return view->state == ORDER_ABSENT &&
               close_with(view, ABORTED, "no order was saved before its lock was checked", now_ms);
    case COMMAND_EXPIRE:
        break;
    }
    return false;
}
