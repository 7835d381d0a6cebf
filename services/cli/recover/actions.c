/* What a recovery writes. Each call is safe to repeat, and after any of them the next run's plan
 * goes on from there. */

#include "services/cli/recover/recover.h"

/* With no goods yet. */
static json_t *begin_statement(struct arena *arena, const struct pair *pair, int64_t applied)
{
    const Ls__Reservation *reservation = pair->reservation;
    return json_build(
        arena, "{ss sI sI sI}", "order_id", pair->order_id, "if_applied",
        (json_int_t)(reservation ? reservation->applied : 0), "applied", (json_int_t)applied,
        "locked_at_ms",
        (json_int_t)(reservation ? reservation->locked_at_ms : pair->order->created_at_ms));
}

static void add_goods(struct arena *arena, json_t *statement, const Ls__Order *order)
{
    json_t *allocations = json_array();
    for (size_t i = 0; i < order->n_allocations; i++)
        json_array_append(allocations, json_from_request(arena, &order->allocations[i]->base));
    json_object_update_new(statement, json_pack("{so sb sI}", "allocations", allocations, "is_live",
                                                agreement_is_live(order), "shipped_at_ms",
                                                (json_int_t)order->shipped_at_ms));
}

static const char *reason_of(struct arena *arena, const struct recover *recover)
{
    return arena_printf(arena, "recovery %s", recover->name);
}

static bool restate(const struct recover *recover, struct arena *arena, json_t *statement)
{
    return request_send(recover->audit.cli, arena, STOCK_METHOD("Settle"),
                        json_build(arena, "{s[O] sb ss}", "statements", statement, "recovery", true,
                                   "repair_reason", reason_of(arena, recover)));
}

bool recover_apply(struct recover *recover, struct arena *arena, const struct pair *pair,
                   const struct plan *plan)
{
    json_t *statement = begin_statement(arena, pair, plan_applied(pair));
    add_goods(arena, statement, pair->order);
    if (plan->action != ACTION_REPLAY)
        return restate(recover, arena, statement);

    /* An empty reservation comes first, or the replay would make one that is dated now, and the
     * audit take its shipments for later than any count. */
    enum remedy remedy = REMEDY_PERSON;
    if ((!pair->reservation && !restate(recover, arena, begin_statement(arena, pair, 0))) ||
        !repair_order(&recover->audit, arena, pair, reason_of(arena, recover), &remedy))
        return false;
    if (remedy == REMEDY_REPAIRED)
        json_object_set_new(statement, "if_applied", json_integer(pair->order->journal_length));
    return remedy == REMEDY_BUSY || restate(recover, arena, statement);
}

void recover_note_voided(struct recover *recover, const struct pair *pair)
{
    json_array_append(recover->voided, begin_statement(&recover->audit.cli->arena, pair, 0));
}

/* The worker would park an order whose journal is shorter than stock's count of it. */
static bool cancel(const struct recover *recover, struct arena *arena, json_t *statement)
{
    const json_t *order = request_send(
        recover->audit.cli, arena, ORDER_METHOD("Cancel"),
        json_build(arena, "{ss sb ss+}", "order_id", member_text(statement, "order_id"), "recovery",
                   true, "reason", reason_of(arena, recover), ": its stock had been given back"));
    if (!order)
        return false;
    int64_t length = member_number(order, "journal_length");
    json_object_set_new(statement, "applied", json_integer(length));
    return length == member_number(statement, "if_applied") || restate(recover, arena, statement);
}

/* An order that refuses needs no more time, or can get none. */
static bool extend(const struct recover *recover, struct arena *arena, json_t *id)
{
    struct cli *cli = recover->audit.cli;
    return request_send(cli, arena, ORDER_METHOD("Extend"),
                        json_build(arena, "{sO sb sI}", "order_id", id, "recovery", true,
                                   "expires_at_ms", (json_int_t)recover->grace_end_ms)) ||
           (cli->status.code == CODE_FAILED_PRECONDITION &&
            !text_equal(cli->status.reason, "NOT_RECOVERING"));
}

bool recover_end_orders(struct recover *recover)
{
    struct arena *arena = INNER_ARENA(&recover->audit.cli->arena);
    for (size_t i = 0; i < json_array_size(recover->voided); i++, arena_clear(arena))
        if (!cancel(recover, arena, json_array_get(recover->voided, i)))
            return false;
    for (size_t i = 0; i < json_array_size(recover->unpaid_ids); i++, arena_clear(arena))
        if (!extend(recover, arena, json_array_get(recover->unpaid_ids, i)))
            return false;
    return true;
}
