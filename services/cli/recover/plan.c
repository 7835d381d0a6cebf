/* Stock moves only on an order's committed word. So what an order says is certain, and stock can be
 * made to follow it. But where stock knows more, the order has lost something that only the shop
 * can tell: a price, a payment, a reason. */

#include "services/cli/recover/plan.h"

#include "proto/contract/journal.h"

#define SUBMIT "order submit --recovery ID SKU:QTY@PRICE..."
#define AMEND "order amend --recovery ID CHANGE..."
#define SHIP "order ship --recovery ID SKU:QTY..."
#define RETURN "order return --recovery ID SKU:QTY..."
#define CANCEL "order cancel --recovery ID"
#define PAY "order pay --recovery ID PAYMENT_ID"
#define TRUST "recover --trust ID"
#define CANCEL_LAST "Cancel only if you cannot, since the audit will then report its goods for good"
#define REVIVE "order pay --recovery --revive ID PAYMENT_ID"

static const struct plan missed_entries = {
    "STOCK_BEHIND", "stock lacks the order's shipments or returns", ACTION_REPLAY, true};
static const struct plan other_goods = {
    "STOCK_BEHIND", "stock holds other goods for it than the order has", ACTION_RESTATE, true};
static const struct plan out_of_step = {
    "OUT_OF_STEP", "the goods agree, but not the count of changes or the pending holds",
    ACTION_RESTATE, true};
static const struct plan unfenced = {"UNFENCED", "the order is lost, and had been voided",
                                     ACTION_CANCEL};
static const struct plan lapsed = {"LAPSED", "the unpaid order had expired or been cancelled",
                                   ACTION_CANCEL};
static const struct plan lost_order = {
    "LOST_ORDER",
    "stock is locked for an order that is lost: send it again, or give it up",
    ACTION_ASK,
    true,
    {SUBMIT, CANCEL}};
static const struct plan lost_partly_shipped_order = {
    "LOST_ORDER",
    "the order is lost, and partly shipped: send it again. " CANCEL_LAST,
    ACTION_ASK,
    true,
    {SUBMIT, CANCEL}};
static const struct plan lost_shipments = {
    "LOST_CHANGES",
    "the order has lost shipments or returns: send them again, after its payment. " CANCEL_LAST,
    ACTION_ASK,
    true,
    {PAY, SHIP, AMEND, RETURN, CANCEL}};
static const struct plan lost_shipped_order = {
    "LOST_ORDER",
    "the order is lost, but had shipped: send it again, with all its changes",
    ACTION_ASK,
    false,
    {SUBMIT}};
static const struct plan lost_cancel = {
    "LOST_CANCEL",
    "the order had been voided, and its goods may have been sold again: cancel it, or keep it",
    ACTION_ASK,
    true,
    {CANCEL, TRUST}};
static const struct plan lost_payment = {"LOST_REVIVAL",
                                         "the unpaid order had changed, or been revived by a "
                                         "payment: send that again, or leave it as it is",
                                         ACTION_ASK,
                                         true,
                                         {PAY, AMEND, TRUST}};
static const struct plan pending_hold = {"PENDING_HOLD",
                                         "stock holds goods for an Amend or a revival that the "
                                         "order lacks: send it again, or give it up",
                                         ACTION_ASK,
                                         true,
                                         {AMEND, REVIVE, TRUST}};
static const struct plan lost_changes = {"LOST_CHANGES",
                                         "the order has lost changes: send them again, or end it",
                                         ACTION_ASK,
                                         true,
                                         {AMEND, CANCEL}};
static const struct plan lost_revival = {
    "LOST_REVIVAL",
    "a payment had revived the order: send it again, or give it up",
    ACTION_ASK,
    true,
    {REVIVE, TRUST}};
static const struct plan lost_shipped_revival = {
    "LOST_REVIVAL",
    "a payment had revived the order, which has shipped: send both again",
    ACTION_ASK,
    false,
    {REVIVE}};
static const struct plan lost_movement = {
    "LOST_MOVEMENT",
    "stock has seen goods leave or come back that the order has not: send a lost return again. "
    "Otherwise count the level, though the case stays listed",
    ACTION_ASK,
    false,
    {RETURN, "stock count --warehouse WAREHOUSE SKU QTY"}};

struct facts {
    Ls__OrderState state;
    Ls__ReservationState reservation;
    bool is_locked, has_pending, is_ahead, is_behind;
    struct gap gap;
};

static int64_t applied_of(const struct pair *pair)
{
    return pair->reservation ? pair->reservation->applied : 0;
}

static bool has_shipped(const Ls__Reservation *reservation)
{
    for (size_t i = 0; i < reservation->n_allocations; i++)
        if (reservation->allocations[i]->shipped > 0)
            return true;
    return false;
}

static struct facts facts_of(const struct pair *pair)
{
    const Ls__Reservation *reservation = pair->reservation;
    int64_t length = pair->order->journal_length;
    return (struct facts){
        pair->order->state,
        reservation ? reservation->state : LS__RESERVATION_STATE__RESERVATION_STATE_UNSPECIFIED,
        reservation && reservation->state == LS__RESERVATION_STATE__LOCKED,
        reservation && reservation->n_pending_holds > 0, applied_of(pair) > length,
        /* With no reservation, the order itself tells all of a single entry. */
        applied_of(pair) < length && (reservation || length > 1), agreement_measure(pair)};
}

static const struct plan *follow_the_order(struct facts facts)
{
    return facts.is_behind && facts.gap.has_order_moved_more ? &missed_entries : &other_goods;
}

static const struct plan *plan_live(struct facts facts)
{
    if (facts.is_ahead && facts.reservation == LS__RESERVATION_STATE__RELEASED)
        return facts.state == LS__ORDER_STATE__UNPAID ? &lapsed : &lost_cancel;
    if (facts.is_ahead)
        return facts.gap.has_stock_moved_more ? &lost_shipments : &lost_changes;
    if (!facts.gap.has_stock_moved_more)
        return follow_the_order(facts);
    return facts.gap.is_open_different || facts.is_behind || facts.has_pending ? &lost_shipments
                                                                               : &lost_movement;
}

static const struct plan *plan_ended(struct facts facts)
{
    if (facts.is_ahead && facts.state == LS__ORDER_STATE__EXPIRED)
        return facts.is_locked ? &lost_revival : &lost_shipped_revival;
    if (!facts.gap.has_stock_moved_more)
        return follow_the_order(facts);
    /* No replay, which might move the same goods again. */
    return facts.is_locked || facts.is_behind ? &other_goods : &lost_movement;
}

/* A paid order has no use for a revival's hold. */
static bool may_take_a_hold(const struct pair *pair)
{
    Ls__OrderState state = pair->order->state;
    for (size_t i = 0; pair->reservation && i < pair->reservation->n_pending_holds; i++)
        if (g_str_has_prefix(pair->reservation->pending_holds[i]->name, REVIVAL_PREFIX)
                ? state == LS__ORDER_STATE__EXPIRED || state == LS__ORDER_STATE__UNPAID
                : agreement_is_live(pair->order))
            return true;
    return false;
}

/* Stock may have the only trace of a payment, or of an Amend that was acknowledged. */
static const struct plan *plan_for_same_goods(const struct pair *pair, struct facts facts)
{
    if (may_take_a_hold(pair) && !facts.is_behind)
        return &pending_hold;
    if (facts.is_ahead && facts.state == LS__ORDER_STATE__UNPAID)
        return &lost_payment;
    return facts.is_ahead || facts.is_behind || facts.has_pending ? &out_of_step : NULL;
}

const struct plan *plan_for(const struct pair *pair)
{
    if (!pair->order) {
        Ls__ReservationState state = pair->reservation->state;
        return state == LS__RESERVATION_STATE__RELEASED   ? &unfenced
               : state == LS__RESERVATION_STATE__DEDUCTED ? &lost_shipped_order
               : has_shipped(pair->reservation)           ? &lost_partly_shipped_order
                                                          : &lost_order;
    }
    struct facts facts = facts_of(pair);
    if (!facts.gap.is_different)
        return plan_for_same_goods(pair, facts);
    return agreement_is_live(pair->order) ? plan_live(facts) : plan_ended(facts);
}

const struct plan *plan_trusting(const struct pair *pair)
{
    const struct plan *plan = plan_for(pair);
    return plan && g_strv_contains(plan->commands, TRUST) ? &other_goods : plan;
}

/* A shipped order may yet be sent a lost return, whose number stock must then pass over. */
int64_t plan_applied(const struct pair *pair)
{
    struct facts facts = facts_of(pair);
    bool keeps_number =
        facts.is_ahead && facts.gap.has_stock_moved_more && facts.state == LS__ORDER_STATE__SHIPPED;
    return keeps_number ? applied_of(pair) : pair->order->journal_length;
}
