/* What each customer holds or was shipped, hold by hold, and so what a limit must have counted. */

#include "tests/simulation/ledger/account.h"

void add_lot(const struct attempt *attempt, struct fate *fate)
{
    int order = attempt->request->order;
    fate->lot = &ledger.lots[order][ledger.lot_counts[order]++];
    *fate->lot = (struct lot){fate, attempt->granted, attempt->backordered};
    for (int sku = 0; sku < GOODS; sku++)
        fate->lot->was_limited |=
            ledger.limits[sku] > 0 && units_of_sku(&attempt->granted, sku) > 0;
    if (fate->lot->was_limited)
        tally("customer", "counted");
}

bool is_counted(const struct fate *fate, int sku)
{
    return ledger.limits[sku] > 0 && fate->locked_at_ms > ledger.limited_since_ms[sku];
}

/* The oldest holds ship first, and the newest are freed first. */
void follow_order(int order, bool has_shipped)
{
    int count = ledger.lot_counts[order];
    EACH_LEVEL (sku, place) {
        int64_t gone = -ledger.accounts[order].order.open.at[sku][place];
        for (int i = 0; i < count; i++)
            gone += ledger.lots[order][i].open.at[sku][place];
        for (int i = 0; i < count && gone > 0; i++) {
            struct lot *lot = &ledger.lots[order][has_shipped ? i : count - 1 - i];
            int64_t units = take(&lot->open.at[sku][place], &gone);
            (has_shipped ? lot->shipped : lot->unseen_freed)[sku] += units;
            if (units > 0 && is_counted(lot->fate, sku))
                tally("customer", has_shipped ? "shipped" : "freed");
            else if (units > 0 && ledger.limits[sku] > 0 && !has_shipped)
                tally("customer", "freed from before the limit");
        }
    }
}

/* What the customers have for certain; and what stock may still count beside it. */
struct holdings {
    int64_t units[GOODS][CUSTOMERS], unseen_freed[GOODS][CUSTOMERS];
};

static int customer_of(const struct request *request)
{
    int customer = buyer_of(request)->customer;
    REQUIRE(customer != NONE, request->order, "it has limited goods, and no customer");
    return customer;
}

/* These are the order's customer's, whoever locked them. */
static void add_taken_holds(struct holdings *holdings, int order)
{
    for (struct lot *lot = ledger.lots[order]; lot < ledger.lots[order] + ledger.lot_counts[order];
         lot++) {
        if (!ledger.stock->reservations[order].is_behind)
            memset(lot->unseen_freed, 0, sizeof lot->unseen_freed);
        for (int sku = 0; lot->fate->is_taken && sku < GOODS; sku++) {
            if (!is_counted(lot->fate, sku) || units_of_sku(&lot->granted, sku) == 0)
                continue;
            int customer = customer_of(ledger.accounts[order].submission.accepted);
            holdings->units[sku][customer] += units_of_sku(&lot->open, sku) + lot->shipped[sku];
            holdings->unseen_freed[sku][customer] += lot->unseen_freed[sku];
        }
    }
}

/* A call that has died leaves its hold, which counts until stock frees it. */
static void add_other_holds(struct holdings *holdings, int order)
{
    const struct reservation_view *reservation = &ledger.stock->reservations[order];
    for (const struct hold_view *hold = reservation->holds;
         hold < reservation->holds + reservation->hold_count; hold++) {
        const struct fate *fate = fate_of(&ledger.accounts[order], hold->method, hold->id);
        for (int sku = 0; !fate->is_taken && sku < GOODS; sku++)
            if (is_counted(fate, sku) && units_of_sku(&hold->units, sku) > 0)
                holdings->units[sku][customer_of(fate->locked_by)] +=
                    units_of_sku(&hold->units, sku);
    }
}

void verify_customers(bool is_at_rest)
{
    struct holdings holdings = {0};
    for (int order = 0; order < ORDERS; order++) {
        add_taken_holds(&holdings, order);
        add_other_holds(&holdings, order);
    }
    for (int sku = 0; sku < GOODS; sku++) {
        for (int customer = 0; customer < CUSTOMERS; customer++) {
            int64_t bought = ledger.stock->bought[sku][customer];
            int64_t units = holdings.units[sku][customer];
            int64_t unseen_freed = is_at_rest ? 0 : holdings.unseen_freed[sku][customer];
            REQUIRE(bought >= units && bought <= units + unseen_freed, NONE,
                    "%s has %" PRId64 " %s under the limit, but %" PRId64 " are counted",
                    customer_names[customer], units, sku_names[sku], bought);
        }
    }
}
