/* The check: ask the order service what stock must do, and have stock do it. For most orders that
 * is one verdict. An order that has changed takes turns: Settle says how far stock has come, and
 * Resolve what follows from there, until nothing does.
 *
 * Each check begins as FATE_OPEN. worker.c acks a message once all of its checks have ended, and
 * otherwise rejects it with requeue. */

#include "services/release-worker/checks.h"

#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/codec/decode.h"
#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"
#include "proto/contract/journal_codec.h"

enum { CALL_TIMEOUT_MS = 5000 };

static const struct metric releases = {"lockstock_releases_total",
                                       METRIC_COUNTER,
                                       "Locks given back, by the state of their order.",
                                       {"cause"}};
static const struct metric deductions = {"lockstock_deductions_total", METRIC_COUNTER,
                                         "Locks deducted because their order shipped."};

static const struct metric entries = {"lockstock_journal_entries_total", METRIC_COUNTER,
                                      "Journal entries that stock has applied."};

static void count_result(Ls__OrderState state, const Ls__SettleResult *result)
{
    if (result->ended_as == LS__RESERVATION_STATE__DEDUCTED)
        metric_add(&deductions, NO_LABELS, 1);
    if (result->ended_as == LS__RESERVATION_STATE__RELEASED)
        metric_add(&releases,
                   LABELS(state == LS__ORDER_STATE__CANCELLED ? "cancelled"
                          : state == LS__ORDER_STATE__EXPIRED ? "expired"
                          : state == LS__ORDER_STATE__ABORTED ? "aborted"
                                                              : "amended"),
                   1);
    if (result->freed_holds > 0)
        metric_add(&releases, LABELS("refused_change"), result->freed_holds);
    metric_add(&entries, NO_LABELS, result->applied_entries);
}

void checks_announce_metrics(void)
{
    static const char *const causes[] = {"cancelled", "expired", "aborted", "amended",
                                         "refused_change"};
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++)
        metric_add(&releases, LABELS(causes[i]), 0);
    metric_add(&deductions, NO_LABELS, 0);
    metric_add(&entries, NO_LABELS, 0);
}

static void park(struct check *check, const char *reason)
{
    check->fate = FATE_PARK;
    check->reason = reason;
    log_error("an order cannot be settled", LOG_TEXT("order_id", check->order_id),
              LOG_TEXT("cause", reason));
}

static void take_progress(struct arena *round_arena, struct check *check,
                          const Ls__Resolution *resolution, const Ls__SettleResult *result)
{
    /* A verdict is a whole journal of one entry, unless the order has changed since it was given. A
     * replay that had no entries has none to confirm. */
    bool has_caught_up =
        resolution->verdict != LS__VERDICT__REPLAY
            ? result->applied <= 1
            : resolution->n_entries == 0 && result->applied == resolution->journal_length;
    if (has_caught_up && result->n_holds == 0) {
        check->fate = FATE_DONE;
        return;
    }
    struct progress progress =
        progress_from_wire(round_arena, result->applied, result->holds, result->n_holds);
    check->fate = FATE_AGAIN;
    check->progress = message_new(round_arena, &ls__progress__descriptor);
    check->progress->order_id = check->order_id;
    check->progress->applied = progress.applied;
    check->progress->holds = pending_holds_to_wire(round_arena, &progress);
    check->progress->n_holds = progress.hold_count;
}

static void take_result(struct arena *round_arena, struct check *check,
                        const Ls__Resolution *resolution, const Ls__SettleResult *result)
{
    Ls__Verdict verdict = resolution->verdict;
    switch (result->outcome) {
    case LS__SETTLE_RESULT__OUTCOME__SETTLED:
        log_debug(verdict == LS__VERDICT__REPLAY   ? "replayed"
                  : verdict == LS__VERDICT__DEDUCT ? "deducted"
                                                   : "released",
                  LOG_TEXT("order_id", check->order_id));
        count_result(check->state, result);
        take_progress(round_arena, check, resolution, result);
        break;
    case LS__SETTLE_RESULT__OUTCOME__UNCHANGED:
        take_progress(round_arena, check, resolution, result);
        break;
    case LS__SETTLE_RESULT__OUTCOME__CONTRADICTED:
        park(check, verdict == LS__VERDICT__REPLAY
                        ? "the order's journal needs goods that its reservation does not have"
                    : verdict == LS__VERDICT__DEDUCT
                        ? "the order has shipped, but its stock was given back"
                        : "the order is void, but its stock was deducted");
        break;
    case LS__SETTLE_RESULT__OUTCOME__NO_RESERVATION:
        park(check, verdict == LS__VERDICT__REPLAY
                        ? "the order has changed, but no stock was locked for it"
                        : "the order has shipped, but no stock was locked for it");
        break;
    case LS__SETTLE_RESULT__OUTCOME__BUSY:
        /* It stays open, so its message is requeued. */
        break;
    default:
        log_warning("stock gave an unknown outcome", LOG_TEXT("order_id", check->order_id));
    }
}

static bool fail(const char *method, const struct rpc_outcall *call, struct status *status)
{
    if (call->reply)
        return status_set(status, CODE_UNKNOWN, "%s answered about other orders", method);
    *status = call->status;
    return status_prefix(status, "%s failed with %s: ", method, code_name(status->code));
}

/* One turn of several checks. */
struct turn {
    const struct peers *peers;
    struct arena *round_arena;
    struct arena arena;
};

static bool settle(struct turn *turn, const Ls__SettleRequest *request, struct check *const *checks,
                   struct status *status)
{
    struct rpc_outcall call = {&turn->arena, clock_now_ms() + CALL_TIMEOUT_MS};
    ls__stock_service__settle(rpc_client_stub(turn->peers->stock), request, NULL, &call);
    const Ls__SettleResponse *reply = call.reply;
    if (!reply || reply->n_results != request->n_orders)
        return fail("Settle", &call, status);
    for (size_t i = 0; i < reply->n_results; i++) {
        if (!text_equal(reply->results[i]->order_id, checks[i]->order_id))
            return fail("Settle", &call, status);
        take_result(turn->round_arena, checks[i], request->orders[i], reply->results[i]);
    }
    return true;
}

/* Returns whether stock must hear of it. */
static bool take_resolution(struct check *check, const Ls__Resolution *resolution)
{
    if (resolution->verdict == LS__VERDICT__VERDICT_UNSPECIFIED)
        log_warning("an order has an unknown verdict; upgrade this worker",
                    LOG_TEXT("order_id", check->order_id));
    else if (check->progress && check->progress->applied > resolution->journal_length)
        park(check, "stock has applied more changes than the order has had");
    else if (resolution->verdict == LS__VERDICT__HOLD ||
             (check->progress && check->progress->applied == resolution->journal_length &&
              resolution->n_refused_holds == 0))
        check->fate = FATE_DONE;
    else
        return true;
    return false;
}

static bool resolve_and_settle(struct turn *turn, struct check *const *checks, size_t count,
                               struct status *status)
{
    struct arena *arena = &turn->arena;
    Ls__ResolveRequest request = LS__RESOLVE_REQUEST__INIT;
    request.n_order_ids = count;
    request.order_ids = ARENA_ARRAY(arena, const char *, count);
    request.progress = ARENA_ARRAY(arena, Ls__Progress *, count);
    for (size_t i = 0; i < count; i++) {
        request.order_ids[i] = checks[i]->order_id;
        if (checks[i]->progress)
            request.progress[request.n_progress++] = checks[i]->progress;
    }
    struct rpc_outcall call = {arena, clock_now_ms() + CALL_TIMEOUT_MS};
    ls__order_service__resolve(rpc_client_stub(turn->peers->order), &request, NULL, &call);
    /* Only a verdict ends a lock. No answer never means that there is no order. */
    const Ls__ResolveResponse *reply = call.reply;
    if (!reply || reply->n_results != count || reply->n_states != count)
        return fail("Resolve", &call, status);

    Ls__SettleRequest work = LS__SETTLE_REQUEST__INIT;
    work.orders = ARENA_ARRAY(arena, Ls__Resolution *, count);
    struct check **working = ARENA_ARRAY(arena, struct check *, count);
    for (size_t i = 0; i < count; i++) {
        if (!text_equal(reply->results[i]->order_id, checks[i]->order_id))
            return fail("Resolve", &call, status);
        checks[i]->state = reply->states[i];
        if (take_resolution(checks[i], reply->results[i])) {
            working[work.n_orders] = checks[i];
            work.orders[work.n_orders++] = reply->results[i];
        }
    }
    return work.n_orders == 0 || settle(turn, &work, working, status);
}

bool checks_run(const struct peers *peers, struct arena *round_arena, struct check *const *checks,
                size_t count, struct status *status)
{
    struct turn turn = {peers, round_arena};
    bool is_answered = resolve_and_settle(&turn, checks, count, status);
    arena_clear(&turn.arena);
    /* If one order of several may be the cause, the caller tries again with halves. */
    if (is_answered || count > 1 || !status_may_pass_with_fewer(status))
        return is_answered;
    if (status->code == CODE_DATA_LOSS)
        park(checks[0], "a stored row that the order needs is damaged");
    log_warning("cannot check an order", LOG_TEXT("order_id", checks[0]->order_id),
                LOG_TEXT("cause", status->message));
    return true;
}
