/* What each request must be answered, and what its order must then be. */

#include "tests/simulation/ledger/account.h"

static bool is_ok(const char *answer)
{
    return strcmp(answer, "OK") == 0;
}

static bool is_owing(const struct account *account)
{
    const struct order_view *order = &account->order;
    return !refusal_if_void(account) &&
           (order->total > order->paid_total || (order->state != UNPAID && !account->has_payment));
}

static const char *become(struct account *account, enum state state)
{
    account->order.state = state;
    account->order.version++;
    if (!is_live(account))
        account->order.open = account->order.backordered = (struct units){0};
    return "OK";
}

static const char *expect_submit(struct account *account, const struct attempt *attempt)
{
    if (account->order.state == ABORTED)
        return "ABORTED";
    if (account->order.state != ABSENT)
        return account->submission.accepted == attempt->request ? "OK" : "ALREADY_EXISTS";
    if (attempt->is_refused_by_hook)
        return "HOOK_REFUSED";
    add_lines(&account->order, &attempt->request->items);
    account->order.open = attempt->granted;
    account->order.backordered = attempt->backordered;
    account->order.expires_at_ms = now_ms + attempt->request->time_ms;
    return become(account, UNPAID);
}

static const char *expect_pay(struct account *account, const struct attempt *attempt)
{
    struct order_view *order = &account->order;
    const struct fate *fate = &account->payments[attempt->request->id];
    bool revives = attempt->request->revives && order->state == EXPIRED;
    if (fate->accepted)
        return "OK";
    if (fate->refusal || (fate->plain_refusal && !revives))
        return fate->refusal ? fate->refusal : fate->plain_refusal;
    if (revives && (account->is_withdrawn || attempt->is_short || attempt->is_refused_by_hook))
        return "ORDER_EXPIRED";
    if (revives) {
        order->open = attempt->granted;
        order->backordered = attempt->backordered;
    } else if (order->state != UNPAID && !is_owing(account)) {
        return refusal_if_void(account) ? refusal_if_void(account) : "ALREADY_PAID";
    }
    account->has_payment = true;
    order->paid_total = order->total;
    return become(account, order->state == SHIPPED ? SHIPPED : PAID);
}

static const char *expect_extend(struct account *account, int64_t expires_at_ms)
{
    struct order_view *order = &account->order;
    if (refusal_if_void(account))
        return refusal_if_void(account);
    if (order->state == PAID || order->state == SHIPPED)
        return "ALREADY_PAID";
    if (order->state == CONFIRMED || expires_at_ms <= order->expires_at_ms)
        return "OK";
    order->expires_at_ms = expires_at_ms;
    return become(account, UNPAID);
}

static const char *expect_confirm(struct account *account)
{
    if (refusal_if_void(account))
        return refusal_if_void(account);
    if (account->is_confirmed || account->order.state == SHIPPED)
        return "OK";
    account->is_confirmed = true;
    return become(account, account->order.state == PAID ? PAID : CONFIRMED);
}

static const char *expect_cancel(struct account *account)
{
    const struct order_view *order = &account->order;
    if (order->state == SHIPPED || units_total(&order->shipped) > 0)
        return "ALREADY_SHIPPED";
    if (order->state == ABSENT || is_live(account))
        return become(account, order->state == ABSENT ? ABORTED : CANCELLED);
    account->is_withdrawn = true;
    return "OK";
}

/* The answer that a change's id has had already, or NULL. */
static const char *expect_repeat(const struct account *account, const struct request *request)
{
    if (request->id == NONE)
        return NULL;
    const struct fate *fate = &account->changes[request->id];
    if (fate->accepted)
        return fate->accepted == request ? "OK" : "ALREADY_EXISTS";
    if (request->method != AMEND)
        return NULL;
    return fate->refused && fate->refused != request ? "ALREADY_EXISTS" : fate->refusal;
}

static const char *expect(struct account *account, const struct attempt *attempt)
{
    const struct request *request = attempt->request;
    if (request->method == SUBMIT)
        return expect_submit(account, attempt);
    if (request->method == CANCEL)
        return expect_cancel(account);
    if (account->order.state == ABSENT)
        return "NOT_FOUND";
    if (request->method == PAY)
        return expect_pay(account, attempt);
    if (request->method == EXTEND)
        return expect_extend(account, request->time_ms);
    if (request->method == CONFIRM)
        return expect_confirm(account);
    if (expect_repeat(account, request))
        return expect_repeat(account, request);
    if (request->method == AMEND)
        return expect_amend(account, attempt);
    return (request->method == SHIP ? expect_ship : expect_return)(account, request);
}

static void refuse_for_good(struct fate *fate, const struct request *request, const char *refusal)
{
    if (fate->accepted || fate->refusal)
        return;
    fate->refusal = refusal;
    fate->refused = request;
    fate->refused_at_ms = now_ms;
}

static void note_refusal(struct account *account, const struct attempt *attempt, const char *answer)
{
    const struct request *request = attempt->request;
    if (account->order.state == ABSENT) {
        if (request->method == SUBMIT)
            become(account, ABORTED);
    } else if (request->method == PAY && !request->revives) {
        account->payments[request->id].plain_refusal = answer;
    } else if (request->method == PAY ||
               (request->method == AMEND &&
                (attempt->has_been_locked || attempt->is_refused_by_hook))) {
        refuse_for_good(fate_of(account, request->method, request->id), request, answer);
    }
}

static bool may_grow(const struct account *account, const struct request *request)
{
    return request->method == SUBMIT || request->method == AMEND ||
           (request->method == PAY && account->order.state == EXPIRED);
}

static void require_consent(const struct attempt *attempt, struct account *after)
{
    const struct request *request = attempt->request;
    REQUIRE(!attempt->has_hook || attempt->approved_version == after->order.version, request->order,
            "the hook has not approved this version");
    for (int sku = 0; sku < GOODS; sku++)
        REQUIRE(units_of_sku(&attempt->granted, sku) == demand_of(request, sku), request->order,
                "it needed %" PRId64 " more of %s held", demand_of(request, sku), sku_names[sku]);
    struct fate *fate = fate_of(after, request->method, request->id);
    fate->is_taken = units_total(&attempt->granted) > 0;
    if (fate->is_taken)
        fate->lot->open = attempt->granted;
}

static void tally_change(const struct account *before, const struct account *after,
                         const struct attempt *attempt)
{
    enum method method = attempt->request->method;
    bool has_grown = units_total(&attempt->granted) > 0;
    const char *name = method_names[method];
    tally(name, "changed");
    if (method == SUBMIT && !has_grown && before->submission.locked_by)
        tally(name, "postage after goods");
    if (has_grown)
        tally(name, before->order.state == EXPIRED ? "revived" : "grown");
    if (method == AMEND || method == SHIP)
        tally(name, after->order.state == SHIPPED ? "finished" : "in part");
    if (units_total(&after->unseen_unheld) > units_total(&before->unseen_unheld))
        tally(name, "from elsewhere");
    for (int sku = 0; sku < GOODS; sku++) {
        int64_t open = units_of_sku(&before->order.open, sku);
        int64_t backordered = units_of_sku(&before->order.backordered, sku);
        int64_t left = units_of_sku(&after->order.open, sku);
        if (backordered > 0 && backordered < open && left > 0 && left < open)
            tally(name, method == SHIP ? "shelf first" : "backordered first");
    }
}

/* Goods leave and come back at the moment that the order accepts it. */
static void note_change(const struct account *before, struct account *after,
                        const struct attempt *attempt)
{
    const struct request *request = attempt->request;
    after->changed_at_ms = now_ms;
    if (may_grow(before, request))
        require_consent(attempt, after);
    for (int i = 0; request->method == SHIP && i < request->items.count; i++) {
        const struct item *part = &request->items.at[i];
        REQUIRE(part->warehouse == NONE || ledger.levels[part->sku][part->warehouse].has_existed,
                request->order, "goods left a warehouse that has never had them");
    }
    if (request->method == SUBMIT || request->id != NONE)
        fate_of(after, request->method, request->id)->accepted = request;
    EACH_LEVEL (sku, place)
        ledger.shelves.at[sku][place] +=
            (after->unseen_in.at[sku][place] - before->unseen_in.at[sku][place]) -
            (after->unseen_out.at[sku][place] - before->unseen_out.at[sku][place]);
    tally_change(before, after, attempt);
}

void ledger_hear_answer(const struct attempt *attempt, const char *answer)
{
    const struct request *request = attempt->request;
    struct account *account = &ledger.accounts[request->order];
    struct account after = *account;
    const char *expected = expect(&after, attempt);
    bool is_change = is_ok(expected) && after.order.version > account->order.version;
    REQUIRE(answer ? strcmp(answer, expected) == 0 : is_change, request->order,
            "the answer should have been %s", expected);
    if (!answer)
        return;
    if (is_change)
        note_change(account, &after, attempt);
    else
        tally(method_names[request->method], expected);
    if (is_ok(expected))
        *account = after;
    else
        note_refusal(account, attempt, expected);
    if (is_change)
        follow_order(request->order, request->method == SHIP);
}

void ledger_visit(int order)
{
    struct account *account = &ledger.accounts[order];
    if (account->order.state == UNPAID && now_ms >= account->order.expires_at_ms) {
        become(account, EXPIRED);
        follow_order(order, false);
    }
}

void ledger_hear_closed_id(int order)
{
    REQUIRE(ledger.accounts[order].order.state == ABSENT, order, "a used id was closed");
    become(&ledger.accounts[order], ABORTED);
    tally("fence", "id");
}

void ledger_hear_refused_hold(int order, enum method method, int id)
{
    struct account *account = &ledger.accounts[order];
    struct fate *fate = fate_of(account, method, id);
    bool may_revive = account->order.state == EXPIRED && !account->is_withdrawn;
    REQUIRE(!fate->is_taken, order, "a hold that the order has taken was refused");
    if (fate->accepted || fate->refusal || !(may_revive || (method == AMEND && is_live(account))))
        return;
    /* A check may come a little early. */
    REQUIRE(now_ms - fate->locked_at_ms >= DELAY_MS * 9 / 10 || (method == AMEND && may_revive),
            order, "a hold was refused before its check, while its change could still take it");
    refuse_for_good(fate, NULL, may_revive ? "ORDER_EXPIRED" : "ABORTED");
    tally("fence", method_names[method]);
}

#define REQUIRE_SAME(field)                                                                        \
    REQUIRE(view->field == own->field, order, #field " is %" PRId64 ", and should be %" PRId64,    \
            (int64_t)view->field, (int64_t)own->field)

void ledger_see_order(int order, const struct order_view *view)
{
    struct account *account = &ledger.accounts[order];
    struct order_view *own = &account->order;
    REQUIRE(view->state == own->state, order, "it is %s, and should be %s",
            state_names[view->state], state_names[own->state]);
    REQUIRE_SAME(version);
    if (own->state == ABORTED)
        return;
    own->is_owing = is_owing(account);
    REQUIRE_SAME(is_owing);
    REQUIRE_SAME(total);
    REQUIRE_SAME(paid_total);
    REQUIRE_SAME(expires_at_ms);
    REQUIRE_SAME(line_count);
    for (int i = 0; i < own->line_count; i++) {
        REQUIRE_SAME(lines[i].sku);
        REQUIRE_SAME(lines[i].quantity);
        REQUIRE_SAME(lines[i].price);
    }
    for (int sku = 0; sku < GOODS; sku++)
        REQUIRE_SAME(returned[sku]);
    REQUIRE(units_equal(&view->shipped, &own->shipped), order, "it should have shipped %s",
            units_text(&own->shipped));
    REQUIRE(refusal_if_void(account) || units_equal(&view->open, &own->open), order,
            "it should have open %s", units_text(&own->open));
    REQUIRE(refusal_if_void(account) || units_equal(&view->backordered, &own->backordered), order,
            "it should have backordered %s", units_text(&own->backordered));
    /* The order of the allocations is the service's to choose, and later answers follow from it. */
    memcpy(own->places, view->places, sizeof own->places);
    memcpy(own->place_count, view->place_count, sizeof own->place_count);
}

const struct order_view *ledger_order(int order)
{
    return &ledger.accounts[order].order;
}
