/* Does just what the worker would have done, so it rests on the order's committed word and no
 * guess. It starts from the reservation's own `applied`, which a restore may have set back. */

#include "services/cli/audit/audit.h"

static json_t *first_progress(const struct audit *audit, struct arena *arena,
                              const struct pair *pair)
{
    const Ls__Reservation *reservation = pair->reservation;
    json_t *holds = json_array();
    for (size_t i = 0; reservation && i < reservation->n_pending_holds; i++) {
        const Ls__PendingHold *hold = reservation->pending_holds[i];
        json_array_append_new(holds, json_pack("{ss sb}", "name", hold->name, "is_due",
                                               agreement_is_overdue(audit, pair, hold)));
    }
    json_t *progress =
        json_build(arena, "{ss sI so}", "order_id", pair->order_id, "applied",
                   (json_int_t)(reservation ? reservation->applied : 0), "holds", holds);
    /* The order would refuse them for good, although their change may yet be sent again. */
    if (audit->is_recovery)
        json_object_del(progress, "holds");
    return progress;
}

static json_t *first_result(const json_t *reply)
{
    return json_array_get(json_object_get(reply, "results"), 0);
}

static json_t *send_marked(const struct audit *audit, struct arena *arena, const char *method,
                           json_t *request)
{
    if (audit->is_recovery)
        json_object_set_new(request, "recovery", json_true());
    return request_send(audit->cli, arena, method, request);
}

static json_t *resolve(const struct audit *audit, struct arena *arena, json_t *progress)
{
    json_t *request = json_build(arena, "{s[O] s[O]}", "order_ids",
                                 json_object_get(progress, "order_id"), "progress", progress);
    return send_marked(audit, arena, ORDER_METHOD("Resolve"), request);
}

static json_t *settle(const struct audit *audit, struct arena *arena, json_t *resolution,
                      const char *reason)
{
    json_t *request = json_build(arena, "{s[O] ss sb}", "orders", resolution, "repair_reason",
                                 reason, "skip_contradictions", audit->may_skip_contradictions);
    return send_marked(audit, arena, STOCK_METHOD("Settle"), request);
}

static bool has_work(const json_t *resolution)
{
    const char *verdict = member_text(resolution, "verdict");
    if (!text_equal(verdict, "REPLAY"))
        return text_equal(verdict, "DEDUCT") || text_equal(verdict, "RELEASE");
    return json_array_size(json_object_get(resolution, "entries")) > 0 ||
           json_array_size(json_object_get(resolution, "refused_holds")) > 0;
}

static bool has_due_hold(const json_t *progress)
{
    const json_t *holds = json_object_get(progress, "holds");
    for (size_t i = 0; i < json_array_size(holds); i++)
        if (json_is_true(json_object_get(json_array_get(holds, i), "is_due")))
            return true;
    return false;
}

/* One order's damaged row is its own fault, and no reason to stop the audit. Nor is an admin's
 * token, which repairs only levels. */
static bool may_go_on(const struct status *status, enum remedy *remedy)
{
    if (status->code == CODE_PERMISSION_DENIED)
        *remedy = REMEDY_BARRED;
    return *remedy == REMEDY_BARRED || status->code == CODE_INTERNAL ||
           status->code == CODE_DATA_LOSS;
}

bool repair_order(const struct audit *audit, struct arena *arena, const struct pair *pair,
                  const char *reason, enum remedy *remedy)
{
    json_t *progress = first_progress(audit, arena, pair);
    struct arena *round = INNER_ARENA(arena);
    *remedy = REMEDY_PERSON;
    for (;; arena_clear(round)) {
        const json_t *resolved = resolve(audit, round, progress);
        if (!resolved)
            return may_go_on(&audit->cli->status, remedy);
        json_t *resolution = first_result(resolved);
        bool is_replay = text_equal(member_text(resolution, "verdict"), "REPLAY");
        if (!has_work(resolution)) {
            *remedy = is_replay ? REMEDY_REPAIRED : REMEDY_PERSON;
            return true;
        }
        const json_t *settled = settle(audit, round, resolution, reason);
        if (!settled)
            return may_go_on(&audit->cli->status, remedy);
        json_t *result = first_result(settled);
        const char *outcome = member_text(result, "outcome");
        if (text_equal(outcome, "BUSY"))
            *remedy = REMEDY_BUSY;
        if (!text_equal(outcome, "SETTLED") && !text_equal(outcome, "UNCHANGED"))
            return true;
        json_t *before = json_adopt(round, json_copy(progress));
        json_object_update_existing(progress, result);
        if (!is_replay) {
            *remedy = has_due_hold(progress) ? REMEDY_PERSON : REMEDY_REPAIRED;
            return true;
        }
        /* The same question would get the same answer for ever. */
        if (json_equal(before, progress))
            return true;
    }
}
