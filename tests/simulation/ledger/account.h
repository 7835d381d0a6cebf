#pragma once

/* What the files of this folder share. */

#include "tests/simulation/ledger/ledger.h"
#include "tests/simulation/tally.h"
#include "tests/simulation/trace.h"

enum { MAX_DATES = 16 * IDS };

/* What has become of one id of a change or a payment. */
struct fate {
    const struct request *accepted;
    /* A refusal for good; and the request that got it, unless its hold was refused. */
    const char *refusal;
    const struct request *refused;
    int64_t refused_at_ms;
    /* A payment without `revive`, which may come again with it. */
    const char *plain_refusal;
    /* Its hold, which is locked only once. */
    int64_t locked_at_ms;
    const struct request *locked_by;
    bool is_taken;
};

/* All that should be true of one order. */
struct account {
    struct order_view order;
    int64_t changed_at_ms;
    bool has_payment, is_confirmed, is_withdrawn;
    struct fate submission, changes[IDS], payments[IDS];
    /* The version of the latest shipment from each level. */
    struct units shipped_in;
    /* What stock may not know while it is behind: the units that have left, those of them that were
     * not held there, and those that have come back. */
    struct units unseen_out, unseen_unheld, unseen_in;
};

extern struct ledger {
    struct account accounts[ORDERS];
    const struct stock_view *stock;
    /* What is physically there, and the reports of it that are still on their way. */
    struct units shelves, unreported_losses, unreported_gains;
    struct dated_units dates[ORDERS][MAX_DATES];
    int date_counts[ORDERS];
} ledger;

static inline bool is_live(const struct account *account)
{
    enum state state = account->order.state;
    return state == UNPAID || state == CONFIRMED || state == PAID;
}

static inline struct fate *fate_of(struct account *account, enum method method, int id)
{
    if (method == SUBMIT)
        return &account->submission;
    return method == PAY ? &account->payments[id] : &account->changes[id];
}

/* How many more units of a stocked SKU the request needs held. */
int64_t demand_of(const struct request *request, int sku);

void verify_dates(int order);

/* changes.c. Each is given a copy of the account, and returns "OK" or the refusal. */
const char *expect_amend(struct account *account, const struct attempt *attempt);
const char *expect_ship(struct account *account, const struct request *request);
const char *expect_return(struct account *account, const struct request *request);
/* "ORDER_EXPIRED", "ORDER_CLOSED", or NULL if the order is not void. */
const char *refusal_if_void(const struct account *account);
void add_lines(struct order_view *order, const struct items *items);
