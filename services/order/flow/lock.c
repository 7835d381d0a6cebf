/* LOCK: the stock service locks all of a hold's lines or none. */

#include "lib/codec/decode.h"
#include "proto/contract/goods_codec.h"
#include "proto/contract/limits.h"
#include "services/order/flow/states.h"

#include <inttypes.h>

/* One call of Lock. */
struct locking {
    struct arena arena;
    struct rpc_outcall call;
    /* While the first Lock of new Submits is out, the admit desk lets the next batch gather. */
    struct errand errand;
    size_t count;
    struct flow *flows[];
};

static void send_lock(struct flow **flows, size_t count, bool is_errand);

void prepare_lock(struct flow *flow, const struct decision *decision)
{
    struct arena *arena = flow_arena(flow);
    Ls__LockOrder *demand = flow->demand = message_new(arena, &ls__lock_order__descriptor);
    demand->order_id = flow->command.order_id;
    demand->hold = arena_text(arena, decision->wanted.hold);
    demand->customer_id = arena_text(arena, decision->wanted.customer_id);
    demand->n_lines = decision->wanted.lines.count;
    demand->lines = ARENA_ARRAY(arena, Ls__Line *, demand->n_lines);
    for (size_t i = 0; i < demand->n_lines; i++) {
        demand->lines[i] = message_new(arena, &ls__line__descriptor);
        demand->lines[i]->sku = arena_text(arena, decision->wanted.lines.items[i].sku);
        demand->lines[i]->quantity = decision->wanted.lines.items[i].quantity;
    }
    demand->n_warehouses = decision->wanted.warehouses.count;
    demand->warehouses = ARENA_ARRAY(arena, const char *, demand->n_warehouses);
    for (size_t i = 0; i < demand->n_warehouses; i++)
        demand->warehouses[i] = arena_text(arena, decision->wanted.warehouses.items[i]);
}

static const char *describe_shortages(const struct flow *flow, const Ls__LockResult *lock,
                                      const char *left)
{
    struct arena *arena = flow_arena(flow);
    return shortages_describe(arena, shortages_from_wire(arena, lock->shortages, lock->n_shortages),
                              left);
}

static void explain_refusal(const struct flow *flow, const Ls__LockResult *lock,
                            struct status *status)
{
    switch (lock->outcome) {
    case LS__LOCK_RESULT__OUTCOME__UNKNOWN_SKU:
        status_refuse(status, "UNKNOWN_SKU", "no warehouse has %s",
                      status_list(flow_arena(flow), lock->unknown_skus, lock->n_unknown_skus));
        break;
    case LS__LOCK_RESULT__OUTCOME__OUT_OF_STOCK:
        status_refuse(status, "OUT_OF_STOCK", "there is not enough of %s",
                      describe_shortages(flow, lock, "left"));
        break;
    case LS__LOCK_RESULT__OUTCOME__LIMIT_REACHED:
        status_refuse(status, "LIMIT_REACHED", "this customer would pass the limit on %s",
                      describe_shortages(flow, lock, "allowed"));
        break;
    case LS__LOCK_RESULT__OUTCOME__CUSTOMER_REQUIRED:
        status_refuse(status, "CUSTOMER_REQUIRED",
                      "the order has no customer_id, which it needs because of the limit on %s",
                      describe_shortages(flow, lock, "allowed"));
        break;
    case LS__LOCK_RESULT__OUTCOME__CONFLICT:
        status_set(status, CODE_ALREADY_EXISTS, "the id %s holds stock for other content",
                   *flow->demand->hold ? flow->command.id : flow->command.order_id);
        break;
    case LS__LOCK_RESULT__OUTCOME__TOO_MANY_ALLOCATIONS:
        status_invalid(status, "lines would need more than %d allocations; split the order",
                       LIMIT_ALLOCATIONS);
        break;
    case LS__LOCK_RESULT__OUTCOME__TOO_MANY_HOLDS:
        status_refuse(status, "TOO_MANY_CHANGES",
                      "order %s has tried to grow %d times, and can grow no more",
                      flow->command.order_id, LIMIT_HOLDS);
        break;
    default:
        status_set(status, CODE_UNAVAILABLE, "the stock service gave an unknown outcome");
    }
}

/* A refusal is not recorded, so that a sold-out rush writes nothing. But the caller of a revival
 * now refunds, so that one must be recorded. */
static void refuse(struct flow *flow, const Ls__LockResult *lock)
{
    struct status status;
    explain_refusal(flow, lock, &status);
    if (flow->command.kind == COMMAND_PAY && !code_is_retryable(status.code)) {
        flow->command.findings.obstacle = arena_text(flow_arena(flow), status.message);
        flow->command.findings.shortages =
            shortages_from_wire(flow_arena(flow), lock->shortages, lock->n_shortages);
        flow_decide(flow);
        return;
    }
    Ls__StockRefusal details = LS__STOCK_REFUSAL__INIT;
    details.shortages = lock->shortages;
    details.n_shortages = lock->n_shortages;
    details.unknown_skus = lock->unknown_skus;
    details.n_unknown_skus = lock->n_unknown_skus;
    flow_fail(flow, &status,
              details.n_shortages + details.n_unknown_skus > 0 ? &details.base : NULL);
}

static void leave_lock(struct flow *flow, const Ls__LockResult *lock)
{
    bool is_held = lock->outcome == LS__LOCK_RESULT__OUTCOME__HELD;
    if (!is_held && lock->outcome != LS__LOCK_RESULT__OUTCOME__ENDED) {
        refuse(flow, lock);
        return;
    }
    for (struct flow *each = flow; each; each = each->follower) {
        each->command.findings.growth = is_held ? GROWTH_LOCKED : GROWTH_ENDED;
        each->command.findings.allocations =
            allocations_from_wire(flow_arena(each), lock->allocations, lock->n_allocations);
        /* If its hold has come and gone since the id was read, the row has the answer. */
        each->is_new &= is_held;
    }
    flow_decide(flow);
}

static bool answers_each(const Ls__LockResponse *reply, const struct locking *locking)
{
    for (size_t i = 0; i < locking->count; i++) {
        const Ls__LockResult *lock = i < reply->n_results ? reply->results[i] : NULL;
        if (!lock || !text_equal(lock->order_id, locking->flows[i]->command.order_id) ||
            (lock->outcome == LS__LOCK_RESULT__OUTCOME__HELD && lock->n_allocations == 0))
            return false;
    }
    return true;
}

static void on_lock_answer(const Ls__LockResponse *reply, void *outcall)
{
    struct locking *locking = CONTAINER_OF(outcall, struct locking, call);
    struct status *failure = &locking->call.status;
    struct flow **flows = locking->flows;
    size_t count = locking->count;
    lane_end_errand(desk_lane(flows[0]->service->admit), &locking->errand);

    if (reply && answers_each(reply, locking)) {
        /* Those that are BUSY go again in a call of their own, which waits at stock. */
        size_t busy_count = 0;
        for (size_t i = 0; i < count; i++) {
            if (reply->results[i]->outcome != LS__LOCK_RESULT__OUTCOME__BUSY)
                leave_lock(flows[i], reply->results[i]);
            else if (flows[i]->deadline_ms <= clock_now_ms())
                flow_fail(flows[i], &(struct status){CODE_DEADLINE_EXCEEDED}, NULL);
            else
                flows[busy_count++] = flows[i];
        }
        send_lock(flows, busy_count, false);
    } else if (count > 1 && status_may_pass_with_fewer(failure)) {
        send_lock(flows, count / 2, false);
        send_lock(flows + count / 2, count - count / 2, false);
    } else {
        if (reply)
            status_set(failure, CODE_UNKNOWN, "the reply is about other orders");
        for (size_t i = 0; i < count; i++) {
            if (status_may_pass_with_fewer(failure))
                flow_fail(flows[i], failure, NULL);
            else
                flow_fail_as_unknown(flows[i], "locking the stock", failure);
        }
    }
    arena_clear(&locking->arena);
    g_free(locking);
}

static struct locking *new_locking(struct flow **flows, size_t count)
{
    struct locking *locking = g_malloc0(sizeof *locking + count * sizeof(struct flow *));
    struct rpc_outcall *call = &locking->call;
    call->arena = &locking->arena;
    locking->count = count;
    for (size_t i = 0; i < count; i++) {
        const struct flow *flow = locking->flows[i] = flows[i];
        call->deadline_ms = MAX(call->deadline_ms, flow->deadline_ms);
        /* The call joins the trace of its first order that has one. */
        if (!call->traceparent && *flow->task.call->traceparent)
            call->traceparent = flow->task.call->traceparent;
    }
    return locking;
}

static void send_lock(struct flow **flows, size_t count, bool is_errand)
{
    if (count == 0)
        return;
    struct order_service *service = flows[0]->service;
    struct locking *locking = new_locking(flows, count);
    if (is_errand)
        lane_begin_errand(desk_lane(service->admit), &locking->errand, count);
    Ls__LockRequest request = LS__LOCK_REQUEST__INIT;
    request.n_orders = count;
    request.orders = ARENA_ARRAY(&locking->arena, Ls__LockOrder *, count);
    request.recovery = true;
    for (size_t i = 0; i < count; i++) {
        request.orders[i] = flows[i]->demand;
        request.recovery &= flows[i]->command.is_recovery;
    }
    ls__stock_service__lock(rpc_client_stub(service->stock), &request, on_lock_answer,
                            &locking->call);
}

void enter_lock(struct flow **flows, size_t count)
{
    send_lock(flows, count, count > 0 && flows[0]->is_new);
}
