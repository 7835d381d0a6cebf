/* The way of every call that changes an order. The rules decide it, or say what they must know
 * first; a state finds that out, and they are asked again:
 *
 *     Submit           READ ─────────────▶ LOCK ──▶ HOOK ──▶ COMMIT
 *     Amend            READ ─────────────▶ LOCK ──▶ HOOK ──▶ COMMIT
 *     reviving Pay     READ ──▶ SETTLE ──▶ LOCK ──▶ HOOK ──▶ COMMIT
 *     Ship, Return     READ ──▶ LOCATE ────────────────────▶ COMMIT
 *
 * For an order that has a row, READ and COMMIT are the same transaction of the ledger, and most
 * calls need only one. No thread waits for another service, no transaction stays open across a
 * call, and after an unknown outcome nothing is written: the caller sends the request again, or
 * the lock's check gives the stock back. */

#include "lib/base/log.h"
#include "lib/rpc/trace.h"
#include "proto/contract/goods_codec.h"
#include "services/order/flow/states.h"
#include "services/order/ledger.h"
#include "services/order/resolve.h"
#include "services/order/store/journal.h"
#include "services/order/store/orders.h"
#include "services/order/wire.h"

/* The most that a call holds for a line, while it asks stock or the hook about that. */
enum { MEMORY_PER_LINE = 1024 };

static const struct step ledger_step;

static struct flow *flow_at(const struct batch *batch, size_t index)
{
    return CONTAINER_OF(batch->tasks[index], struct flow, task);
}

void flow_fail(struct flow *flow, const struct status *status, const ProtobufCMessage *details)
{
    for (struct flow *next = NULL; flow; flow = next) {
        next = flow->follower;
        rpc_prepare_refusal(flow->task.call, status, details);
        rpc_finish(flow->task.call);
    }
}

void flow_fail_as_unknown(struct flow *flow, const char *doing, const struct status *cause)
{
    struct status status;
    log_warning(flow->command.kind == COMMAND_SUBMIT ? "a step of Submit failed"
                                                     : "a step of a change failed",
                LOG_TEXT("step", doing), LOG_TEXT("code", code_name(cause->code)),
                LOG_TEXT("cause", cause->message), LOG_TEXT("order_id", flow->command.order_id),
                LOG_TEXT("trace_id", trace_id(flow_arena(flow), flow->task.call->traceparent)));
    status_set(&status, code_is_retryable(cause->code) ? cause->code : CODE_UNAVAILABLE,
               "%s failed (%s: %s); send the same request again", doing, code_name(cause->code),
               cause->message);
    flow_fail(flow, &status, NULL);
}

/* READ for a Submit: does the id have a row? This comes first, so that nothing is locked for a
 * repeat, or while the order database is down. It needs no transaction. */

static bool read_ids(struct batch *batch)
{
    struct names ids = {ARENA_ARRAY(batch->arena, const char *, batch->count), batch->count};
    for (size_t i = 0; i < batch->count; i++)
        ids.items[i] = flow_at(batch, i)->command.order_id;
    GHashTable *standings = arena_map(batch->arena);
    if (!order_store_read_standings(batch->db, ids, standings))
        return false;
    for (size_t i = 0; i < batch->count; i++)
        flow_at(batch, i)->is_new = !g_hash_table_contains(standings, ids.items[i]);
    return true;
}

static bool follow(struct flow *leader, struct flow *flow)
{
    if (!leader || !contents_equal(leader->command.content, flow->command.content))
        return false;
    flow->follower = leader->follower;
    leader->follower = flow;
    leader->deadline_ms = MAX(leader->deadline_ms, flow->deadline_ms);
    return true;
}

/* Until it commits, a new id is decided against no row. */
static struct decision decide_as_new(struct flow *flow)
{
    struct order absent = order_absent(flow->command.order_id);
    return order_decide(flow_arena(flow), &absent, &flow->command, g_get_real_time() / 1000);
}

static void leave_read(struct batch *batch)
{
    GHashTable *leaders_by_id = arena_map(batch->arena);
    struct flow **leaders = ARENA_ARRAY(batch->arena, struct flow *, batch->count);
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        struct flow *flow = flow_at(batch, i);
        struct decision decision = flow->is_new ? decide_as_new(flow) : (struct decision){0};
        if (decision.need != NEED_LOCK) {
            flow_decide(flow);
        } else if (!follow(g_hash_table_lookup(leaders_by_id, flow->command.order_id), flow)) {
            g_hash_table_insert(leaders_by_id, (void *)flow->command.order_id, flow);
            prepare_lock(flow, &decision);
            leaders[count++] = flow;
        }
    }
    enter_lock(leaders, count);
}

void flow_start(struct order_service *service, struct rpc_call *call, const struct command *command)
{
    static const struct step read_step = {read_ids, .then = leave_read, .has_later_stages = true};
    struct flow *flow = ARENA_NEW(&call->arena, struct flow);
    *flow = (struct flow){{.call = call}, service, *command, .deadline_ms = call->deadline_ms};
    flow->command.has_hook = service->hook != NULL && !command->is_recovery;
    if (command->kind != COMMAND_SUBMIT) {
        flow_decide(flow);
        return;
    }
    if (command->pay_window_ms == 0)
        flow->command.pay_window_ms = service->pay_window_ms;
    desk_take_task(service->admit, &read_step, &flow->task, 1);
}

void flow_decide(struct flow *flow)
{
    struct order_service *service = flow->service;
    if (flow->is_new && service->hook) {
        struct decision decision = decide_as_new(flow);
        if (decision.need == NEED_HOOK) {
            enter_hook(flow, decision.preview);
            return;
        }
    }
    for (struct flow *next = NULL; flow; flow = next) {
        next = g_steal_pointer(&flow->follower);
        desk_take_task(flow->command.kind == COMMAND_SUBMIT ? service->save : service->change,
                       &ledger_step, &flow->task, 1);
    }
}

/* COMMIT: the ledger decides against the id's row, and the desk answers once that is durable. */

static bool prepare_answer(struct batch *batch, size_t index)
{
    struct flow *flow = flow_at(batch, index);
    const struct decision *decision = flow->decision;
    if (decision->need == NEED_SETTLE) {
        flow->resolution =
            resolution_begin(batch->arena, decision->order.id, order_standing(&decision->order),
                             decision->refused_holds);
        return journal_store_read(
            batch->db, &(struct journal_query){flow->command.findings.progress, flow->resolution},
            1);
    }
    if (decision->need != NEED_NOTHING)
        return true;
    if (decision->refusal.code == CODE_OK)
        return batch_reply(batch, index, &order_to_wire(batch->arena, &decision->order)->base);
    Ls__StockRefusal details = LS__STOCK_REFUSAL__INIT;
    details.shortages = shortages_to_wire(batch->arena, decision->shortages);
    details.n_shortages = decision->shortages.count;
    rpc_prepare_refusal(flow->task.call, &decision->refusal,
                        details.n_shortages > 0 ? &details.base : NULL);
    return true;
}

static bool decide_batch(struct batch *batch, struct ledger_options options)
{
    struct ledger_entry *entries = ARENA_ARRAY(batch->arena, struct ledger_entry, batch->count);
    for (size_t i = 0; i < batch->count; i++)
        entries[i] = (struct ledger_entry){flow_at(batch, i)->command, flow_at(batch, i)->is_new};
    options.remind_ms = ((const struct order_service *)batch->context)->remind_ms;
    if (!ledger_apply(batch->db, options, entries, batch->count))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        flow_at(batch, i)->decision = entries[i].decision;
        batch->tasks[i]->must_wait = !entries[i].decision && !entries[i].is_large;
        if (entries[i].decision && !prepare_answer(batch, i))
            return false;
    }
    return true;
}

static bool decide_small(struct batch *batch)
{
    return decide_batch(batch, (struct ledger_options){.skips_large_orders = true});
}

static bool decide_small_trusting_new_ids(struct batch *batch)
{
    return decide_batch(
        batch, (struct ledger_options){.trusts_new_ids = true, .skips_large_orders = true});
}

static bool decide_large(struct batch *batch)
{
    return decide_batch(batch, (struct ledger_options){0});
}

/* A small request can ask about every line of a large order. */
static bool reserve_memory(struct flow *flow)
{
    const struct decision *decision = flow->decision;
    size_t lines = decision->need == NEED_HOOK     ? decision->preview->lines.count
                   : decision->need == NEED_SETTLE ? decision->order.lines.count
                   : decision->need == NEED_LOCK   ? decision->wanted.lines.count
                                                   : decision->places.count;
    struct status full;
    if (rpc_reserve(flow->task.call, lines * MEMORY_PER_LINE, &full))
        return true;
    rpc_prepare_error(flow->task.call, &full);
    return false;
}

static void leave_ledger(struct batch *batch)
{
    static const struct step large_step = {decide_large, .then = leave_ledger, .is_alone = true,
                                           .is_heavy = true};
    struct flow **growing = ARENA_ARRAY(batch->arena, struct flow *, batch->count);
    size_t count = 0;
    GPtrArray *answered = arena_list(batch->arena);
    for (size_t i = 0; i < batch->count; i++) {
        struct flow *flow = flow_at(batch, i);
        const struct decision *decision = flow->decision;
        /* A large order takes as long as hundreds of others, so it has a desk of its own. */
        if (!decision) {
            desk_take_task(flow->service->large, &large_step, &flow->task, 1);
            continue;
        }
        bool must_ask = decision->need != NEED_NOTHING && reserve_memory(flow);
        switch (must_ask ? decision->need : NEED_NOTHING) {
        case NEED_NOTHING:
            g_ptr_array_add(answered, flow->task.call);
            break;
        case NEED_SETTLE:
            enter_settle(flow, flow->resolution);
            break;
        case NEED_LOCK:
            prepare_lock(flow, decision);
            growing[count++] = flow;
            break;
        case NEED_HOOK:
            enter_hook(flow, decision->preview);
            break;
        case NEED_PLACES:
            enter_locate(flow, decision->places);
        }
    }
    enter_lock(growing, count);
    /* Last, since a decision borrows texts from the calls that changed its order before it. */
    for (unsigned i = 0; i < answered->len; i++)
        rpc_finish(answered->pdata[i]);
}

static const struct step ledger_step = {decide_small, .shortcut = decide_small_trusting_new_ids,
                                        .then = leave_ledger};
