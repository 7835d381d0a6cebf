#include "services/order/submit.h"

#include "lib/base/log.h"
#include "lib/codec/stored.h"
#include "lib/rpc/trace.h"
#include "lockstock/v1/hook.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"
#include "proto/contract/limits.h"
#include "services/order/ledger.h"
#include "services/order/store.h"

/* A call's `work`. */
struct submission {
    /* First, because the ledger takes it for the `work`. */
    struct command command;
    struct order_service *service;
    struct rpc_call *call;
    struct order draft;
    /* Identical Submits of one batch follow the first, and share its lock and its hook call. */
    struct submission *follower;
    int64_t deadline_ms;
};

/* Each of these ends a submission's way, and its followers'. */

static void save(struct submission *submission, enum command_kind kind, const char *text)
{
    for (struct submission *each = submission, *next = NULL; each; each = next) {
        next = each->follower;
        each->command.kind = kind;
        each->command.text = text ? arena_text(&each->call->arena, text) : NULL;
        lane_submit(each->service->save, each->call, ledger_step, 1);
    }
}

static void refuse(struct submission *submission, const struct status *status,
                   const ProtobufCMessage *details)
{
    for (struct submission *each = submission, *next = NULL; each; each = next) {
        next = each->follower;
        rpc_prepare_refusal(each->call, status, details);
        rpc_finish(each->call);
    }
}

/* Whatever a peer said, our caller must only try again: the lock may exist. */
static bool report_unknown(const struct submission *first, const char *doing,
                           const struct status *cause, struct status *status)
{
    log_warning("a step of Submit failed", LOG_TEXT("step", doing),
                LOG_TEXT("code", code_name(cause->code)), LOG_TEXT("cause", cause->message),
                LOG_TEXT("order_id", first->command.order_id),
                LOG_TEXT("trace_id", trace_id(&first->call->arena, first->call->traceparent)));
    return status_set(status, code_is_retryable(cause->code) ? cause->code : CODE_UNAVAILABLE,
                      "%s failed (%s: %s); send the same request again", doing,
                      code_name(cause->code), cause->message);
}

static void on_hook_answer(const Ls__CheckResponse *approval, void *context)
{
    const struct rpc_outcall *hook_call = context;
    struct submission *submission = hook_call->context;
    struct status status = hook_call->status;
    if (approval) {
        save(submission, COMMAND_SAVE, NULL);
    } else if (status.code == CODE_FAILED_PRECONDITION) {
        save(submission, COMMAND_REFUSE, *status.message ? status.message : "the hook refused");
    } else {
        report_unknown(submission, "asking the hook", &status, &status);
        refuse(submission, &status, NULL);
    }
}

static void ask_hook(struct submission *submission)
{
    struct order preview = order_absent(submission->command.order_id);
    struct command approve = submission->command;
    struct status ignored;
    approve.kind = COMMAND_SAVE;
    order_apply(&preview, &approve, g_get_real_time() / 1000, &ignored);

    struct rpc_call *call = submission->call;
    struct rpc_outcall *hook_call = ARENA_NEW(&call->arena, struct rpc_outcall);
    *hook_call = (struct rpc_outcall){&call->arena, submission->deadline_ms,
                                      .traceparent = call->traceparent, .context = submission};
    ls__hook_service__check(rpc_client_stub(submission->service->hook), &preview.view,
                            on_hook_answer, hook_call);
}

static void keep_allocations(struct submission *submission, const Ls__LockResult *lock)
{
    struct arena *arena = &submission->call->arena;
    Ls__Order *view = &submission->draft.view;
    view->n_allocations = lock->n_allocations;
    view->allocations = ARENA_ARRAY(arena, Ls__Allocation *, lock->n_allocations);
    for (size_t i = 0; i < lock->n_allocations; i++) {
        Ls__Allocation *copy = arena_copy(arena, lock->allocations[i], sizeof *copy);
        copy->sku = arena_text(arena, copy->sku);
        copy->warehouse = arena_text(arena, copy->warehouse);
        view->allocations[i] = copy;
    }
}

static void refuse_for_stock(struct submission *submission, const Ls__LockResult *lock)
{
    Ls__StockRefusal details = LS__STOCK_REFUSAL__INIT;
    details.shortages = lock->shortages;
    details.n_shortages = lock->n_shortages;
    details.unknown_skus = lock->unknown_skus;
    details.n_unknown_skus = lock->n_unknown_skus;
    struct status status;
    if (lock->n_unknown_skus > 0)
        status_refuse(&status, "UNKNOWN_SKU", "no warehouse has ever had %s%s",
                      lock->unknown_skus[0], lock->n_unknown_skus > 1 ? ", among others" : "");
    else
        status_refuse(&status, "OUT_OF_STOCK", "there is not enough of %s%s",
                      lock->n_shortages > 0 ? lock->shortages[0]->sku : "a SKU",
                      lock->n_shortages > 1 ? ", among others" : "");
    refuse(submission, &status, &details.base);
}

static void go_on_from_lock(struct submission *submission, const Ls__LockResult *lock)
{
    struct status status;
    switch (lock->outcome) {
    case LS__LOCK_RESULT__OUTCOME__HELD:
        for (struct submission *each = submission; each; each = each->follower)
            keep_allocations(each, lock);
        if (submission->service->hook)
            ask_hook(submission);
        else
            save(submission, COMMAND_SAVE, NULL);
        return;
    case LS__LOCK_RESULT__OUTCOME__ENDED:
        /* The order has come and gone since its id was read. Its row has the answer. */
        save(submission, COMMAND_SPENT, NULL);
        return;
    case LS__LOCK_RESULT__OUTCOME__OUT_OF_STOCK:
    case LS__LOCK_RESULT__OUTCOME__UNKNOWN_SKU:
        refuse_for_stock(submission, lock);
        return;
    case LS__LOCK_RESULT__OUTCOME__CONFLICT:
        status_set(&status, CODE_ALREADY_EXISTS, "the id %s holds stock for other content",
                   submission->command.order_id);
        break;
    case LS__LOCK_RESULT__OUTCOME__TOO_MANY_ALLOCATIONS:
        status_invalid(&status, "lines would need more than %d allocations; split the order",
                       LIMIT_ALLOCATIONS);
        break;
    default:
        status_set(&status, CODE_UNAVAILABLE, "the stock service gave an unknown outcome");
    }
    refuse(submission, &status, NULL);
}

static bool matches(const Ls__LockRequest *request, const Ls__LockResponse *reply)
{
    for (size_t i = 0; i < request->n_orders; i++)
        if (i >= reply->n_results ||
            !text_equal(request->orders[i]->order_id, reply->results[i]->order_id))
            return false;
    return true;
}

/* The call joins the trace of its first traced order, and lists them all. */
static void pass_traces(struct rpc_outcall *call, const GPtrArray *submissions)
{
    GString *items = g_string_new("");
    for (unsigned i = 0; i < submissions->len; i++) {
        const char *traceparent = ((struct submission *)submissions->pdata[i])->call->traceparent;
        g_string_append_c(g_string_append(items, traceparent), ',');
        if (!call->traceparent && *traceparent)
            call->traceparent = traceparent;
    }
    if (call->traceparent)
        call->item_traces = arena_text(call->arena, items->str);
    g_string_free(items, true);
}

/* One call for the whole batch. Returns a result for each submission, or NULL. */
static Ls__LockResult **lock_stock(struct batch *batch, const GPtrArray *submissions)
{
    const struct order_service *service = batch->context;
    struct rpc_outcall call = {batch->arena, batch->deadline_ms};
    Ls__LockRequest request = LS__LOCK_REQUEST__INIT;
    request.n_orders = submissions->len;
    request.orders = ARENA_ARRAY(batch->arena, Ls__LockOrder *, submissions->len);
    for (unsigned i = 0; i < submissions->len; i++) {
        const struct rpc_call *submit = ((struct submission *)submissions->pdata[i])->call;
        const Ls__SubmitRequest *content = submit->request;
        Ls__LockOrder *order = request.orders[i] = ARENA_NEW(batch->arena, Ls__LockOrder);
        ls__lock_order__init(order);
        order->order_id = content->order_id;
        order->lines = content->lines;
        order->n_lines = content->n_lines;
        order->warehouses = content->warehouses;
        order->n_warehouses = content->n_warehouses;
    }
    pass_traces(&call, submissions);
    ls__stock_service__lock(rpc_client_stub(service->stock), &request, NULL, &call);

    const Ls__LockResponse *reply = call.reply;
    if (reply && matches(&request, reply))
        return reply->results;
    if (reply)
        status_set(&call.status, CODE_UNKNOWN, "the reply is about other orders");
    if (status_may_pass_with_fewer(&call.status))
        *batch->status = call.status; /* The lane tries again with fewer. */
    else
        report_unknown(submissions->pdata[0], "locking the stock", &call.status, batch->status);
    return NULL;
}

static bool follow(struct submission *leader, struct submission *submission)
{
    if (!leader || !bytes_equal(leader->draft.content, submission->draft.content))
        return false;
    submission->follower = leader->follower;
    leader->follower = submission;
    leader->deadline_ms = MAX(leader->deadline_ms, submission->deadline_ms);
    return true;
}

/* Sorts the batch into Submits whose id has a row, and leaders among the others. */
static void sort_out(struct batch *batch, GHashTable *stored, GPtrArray *repeats, GPtrArray *fresh)
{
    GHashTable *leaders = arena_map(batch->arena);
    for (size_t i = 0; i < batch->count; i++) {
        struct submission *submission = batch->calls[i]->work;
        const char *order_id = submission->command.order_id;
        submission->follower = NULL;
        if (g_hash_table_contains(stored, order_id)) {
            g_ptr_array_add(repeats, submission);
        } else if (!follow(g_hash_table_lookup(leaders, order_id), submission)) {
            g_hash_table_insert(leaders, (void *)order_id, submission);
            g_ptr_array_add(fresh, submission);
        }
    }
}

static bool admit_step(struct batch *batch)
{
    const char **ids = ARENA_ARRAY(batch->arena, const char *, batch->count);
    for (size_t i = 0; i < batch->count; i++)
        ids[i] = ((struct command *)batch->calls[i]->work)->order_id;
    /* The read comes first, so that nothing is locked while the order database is down. */
    GHashTable *stored = arena_map(batch->arena);
    if (!order_store_resolve(batch->db, ids, batch->count, stored))
        return false;

    GPtrArray *repeats = arena_list(batch->arena);
    GPtrArray *fresh = arena_list(batch->arena);
    sort_out(batch, stored, repeats, fresh);
    Ls__LockResult **locks = fresh->len > 0 ? lock_stock(batch, fresh) : NULL;
    if (fresh->len > 0 && !locks && status_may_pass_with_fewer(batch->status))
        return false;

    /* From here each goes its own way, and a repeat does not share the failure of the lock. */
    memset(batch->calls, 0, batch->count * sizeof *batch->calls);
    for (unsigned i = 0; i < repeats->len; i++)
        save(repeats->pdata[i], COMMAND_REPEAT, NULL);
    for (unsigned i = 0; i < fresh->len; i++) {
        if (locks)
            go_on_from_lock(fresh->pdata[i], locks[i]);
        else
            refuse(fresh->pdata[i], batch->status, NULL);
    }
    return true;
}

void submit_start(struct order_service *service, struct rpc_call *call)
{
    const Ls__SubmitRequest *request = call->request;
    struct submission *submission = ARENA_NEW(&call->arena, struct submission);
    *submission = (struct submission){
        .command = {.order_id = request->order_id,
                    .draft = &submission->draft,
                    .time_ms = request->pay_window_ms > 0 ? request->pay_window_ms
                                                          : service->pay_window_ms},
        .service = service,
        .call = call,
        .draft = order_draft(request, stored_pack(&call->arena, &request->base)),
        .deadline_ms = call->deadline_ms,
    };
    call->work = submission;
    lane_submit(service->admit, call, admit_step, 1);
}
