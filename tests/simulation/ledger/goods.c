/* What stock may promise, and what its levels must say. */

#include "tests/simulation/ledger/account.h"

#include <string.h>

#define LEVEL "%s in %s: "
#define OF_LEVEL sku_names[sku], warehouse_names[place]

struct ledger ledger;

void ledger_open(const struct stock_view *stock)
{
    ledger = (struct ledger){.stock = stock, .shelves = stock->on_hand};
}

int64_t demand_of(const struct request *request, int sku)
{
    if (request->method == PAY)
        return lines_quantity(&ledger.accounts[request->order].order, sku);
    return MAX(items_quantity(&request->items, sku) - items_quantity(&request->removals, sku), 0);
}

static bool may_use(const struct request *request, int place)
{
    if (request->method != SUBMIT)
        request = ledger.accounts[request->order].submission.accepted;
    for (int i = 0; i < request->warehouse_count; i++)
        if (request->warehouses[i] == place)
            return true;
    return request->warehouse_count == 0;
}

/* A revival that another has overtaken still asks for the lines that the order had then. */
static bool is_overtaken(const struct request *request)
{
    return request->method == PAY && ledger.accounts[request->order].order.state != EXPIRED;
}

/* What is really there and not promised, but for the losses that stock cannot know of yet. */
static int64_t sellable(int sku, int place)
{
    int64_t units = ledger.shelves.at[sku][place] + ledger.unreported_losses.at[sku][place];
    for (const struct account *each = ledger.accounts; each < ledger.accounts + ORDERS; each++)
        units += each->unseen_unheld.at[sku][place] - each->order.open.at[sku][place];
    return units;
}

void ledger_hear_new_hold(const struct attempt *attempt)
{
    const struct request *request = attempt->request;
    struct fate *fate = fate_of(&ledger.accounts[request->order], request->method, request->id);
    REQUIRE(!fate->locked_by, request->order, "this hold was locked a second time");
    fate->locked_by = request;
    fate->locked_at_ms = now_ms;
    EACH_LEVEL (sku, place) {
        int64_t units = attempt->granted.at[sku][place];
        int64_t free = ledger.stock->on_hand.at[sku][place] - ledger.stock->locked.at[sku][place];
        REQUIRE(units == 0 || may_use(request, place), request->order,
                LEVEL "the order does not allow this warehouse", OF_LEVEL);
        REQUIRE(units == 0 || units <= MIN(free, sellable(sku, place)), request->order,
                LEVEL "oversold", OF_LEVEL);
        if (units > 0)
            ledger_hear_date(request->order, (struct dated_units){LOCKED, sku, units, now_ms});
    }
}

/* The units of a reviving order's own holds that were of no more use when its Pay was sent. */
static int64_t old_units(const struct attempt *attempt, int sku, int place)
{
    const struct request *request = attempt->request;
    const struct reservation_view *reservation = &ledger.stock->reservations[request->order];
    int64_t units = 0;
    for (int i = 0; request->method == PAY && i < reservation->hold_count; i++) {
        const struct hold_view *hold = &reservation->holds[i];
        const struct fate *fate = fate_of(&ledger.accounts[request->order], hold->method, hold->id);
        if (hold->locked_at_ms < attempt->sent_at_ms &&
            (hold->method != PAY || (fate->refusal && fate->refused_at_ms < attempt->sent_at_ms)))
            units += hold->units.at[sku][place];
    }
    return units;
}

void ledger_hear_shortage(const struct attempt *attempt)
{
    const struct request *request = attempt->request;
    const struct stock_view *stock = ledger.stock;
    struct units free = {0};
    EACH_LEVEL (sku, place)
        if (may_use(request, place))
            free.at[sku][place] = MAX(stock->on_hand.at[sku][place] - stock->locked.at[sku][place] +
                                          old_units(attempt, sku, place),
                                      0);
    bool is_short = is_overtaken(request);
    for (int sku = 0; sku < GOODS; sku++)
        is_short |= demand_of(request, sku) > units_of_sku(&free, sku);
    REQUIRE(is_short, request->order, "it was refused although it could have had %s",
            units_text(&free));
    REQUIRE(!fate_of(&ledger.accounts[request->order], request->method, request->id)->locked_by,
            request->order, "a repeat was refused for lack of stock");
    tally(method_names[request->method], request->method == PAY ? "short" : "OUT_OF_STOCK");
}

void ledger_hear_conflict(const struct attempt *attempt)
{
    const struct request *request = attempt->request;
    const struct fate *fate =
        fate_of(&ledger.accounts[request->order], request->method, request->id);
    REQUIRE(fate->locked_by && fate->locked_by != request && request->method != PAY, request->order,
            "no other request has locked this hold");
}

int64_t ledger_shelf(int sku, int warehouse)
{
    return ledger.shelves.at[sku][warehouse];
}

static int64_t *unreported(const struct report *report)
{
    struct units *units = report->change < 0 ? &ledger.unreported_losses : &ledger.unreported_gains;
    return &units->at[report->sku][report->warehouse];
}

void ledger_note_report(const struct report *report)
{
    ledger.shelves.at[report->sku][report->warehouse] += report->change;
    *unreported(report) += ABS(report->change);
}

void ledger_note_delivery(const struct report *report)
{
    *unreported(report) -= ABS(report->change);
}

static struct units held_for(int order)
{
    const struct reservation_view *reservation = &ledger.stock->reservations[order];
    struct units held = {0};
    for (int i = 0; i < reservation->hold_count; i++)
        EACH_LEVEL (sku, place)
            held.at[sku][place] += reservation->holds[i].units.at[sku][place];
    return held;
}

void ledger_verify(void)
{
    struct units all_held = {0};
    struct units unseen_out = ledger.unreported_losses;
    struct units unseen_in = ledger.unreported_gains;
    for (int order = 0; order < ORDERS; order++) {
        struct account *account = &ledger.accounts[order];
        struct units held = held_for(order);
        if (!ledger.stock->reservations[order].is_behind)
            account->unseen_out = account->unseen_unheld = account->unseen_in = (struct units){0};
        EACH_LEVEL (sku, place) {
            REQUIRE(held.at[sku][place] >= account->order.open.at[sku][place], order,
                    LEVEL "the order has open units that nobody holds", OF_LEVEL);
            all_held.at[sku][place] += held.at[sku][place];
            unseen_out.at[sku][place] += account->unseen_out.at[sku][place];
            unseen_in.at[sku][place] += account->unseen_in.at[sku][place];
        }
    }
    EACH_LEVEL (sku, place) {
        int64_t locked = ledger.stock->locked.at[sku][place];
        int64_t on_hand = ledger.stock->on_hand.at[sku][place];
        int64_t shelf = ledger.shelves.at[sku][place];
        REQUIRE(locked == all_held.at[sku][place], NONE,
                LEVEL "locked is %" PRId64 ", but %" PRId64 " are held", OF_LEVEL, locked,
                all_held.at[sku][place]);
        /* With nothing on its way, it must be exact. */
        REQUIRE(on_hand <= shelf + unseen_out.at[sku][place] &&
                    on_hand >= shelf - unseen_in.at[sku][place],
                NONE, LEVEL "on_hand is %" PRId64 ", but the shelf has %" PRId64, OF_LEVEL, on_hand,
                shelf);
    }
}

void ledger_verify_at_rest(void)
{
    for (int order = 0; order < ORDERS; order++) {
        const struct order_view *own = &ledger.accounts[order].order;
        const struct reservation_view *reservation = &ledger.stock->reservations[order];
        struct units held = held_for(order);
        verify_dates(order);
        for (int i = 0; i < reservation->hold_count; i++)
            REQUIRE(!reservation->holds[i].is_pending, order, "a hold is pending for ever");
        REQUIRE(memcmp(&held, &own->open, sizeof held) == 0, order, "it holds %s for ever",
                units_text(&held));
        REQUIRE(reservation->is_locked == (units_total(&held) > 0) &&
                    reservation->is_deducted ==
                        (!reservation->is_locked && units_total(&own->shipped) > 0),
                order, "its reservation is in the wrong state");
    }
    EACH_LEVEL (sku, place)
        REQUIRE(ledger.stock->on_hand.at[sku][place] == ledger.shelves.at[sku][place], NONE,
                LEVEL "on_hand stays at %" PRId64 ", but the shelf has %" PRId64, OF_LEVEL,
                ledger.stock->on_hand.at[sku][place], ledger.shelves.at[sku][place]);
}
