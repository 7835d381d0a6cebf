#pragma once

/* What the files of this folder share. */

#include "tests/simulation/ledger/ledger.h"
#include "tests/simulation/tally.h"
#include "tests/simulation/trace.h"

#include <string.h>

enum { MAX_DATES = 16 * IDS, MAX_HOLDS = 2 * IDS + 1, MAX_MOVES = 2000 };

#define LEVEL "%s in %s: "
#define OF_LEVEL sku_names[sku], warehouse_names[place]

/* A lock, or an entry in stock's history. */
struct dated_units {
    enum stage { LOCKED, LEFT, CAME_BACK } stage;
    int sku;
    int64_t units, at_ms;
};

/* What one Lock has granted, and what the order has done with it since it took it. */
struct lot {
    const struct fate *fate;
    struct units granted, backordered, open;
    int64_t shipped[GOODS];
    /* Freed by the order, while stock is behind. */
    int64_t unseen_freed[GOODS];
    /* One of its SKUs had a limit then. */
    bool was_limited;
};

/* What a level should say, from all that stock has been told. */
struct level_account {
    bool exists, has_existed, has_incoming_fallen;
    int64_t on_hand, counted_at_ms, transferred_at_ms, rules[RULES];
    /* Since `incoming` was set: whether it was counted, and how many units its counts have missed
     * that no late movement has yet accounted for. */
    bool has_count_since_rule;
    int64_t missed_units, missed_at_ms;
};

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
    struct lot *lot;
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
    /* Oldest first. */
    struct lot lots[ORDERS][MAX_HOLDS];
    int lot_counts[ORDERS];

    struct level_account levels[GOODS][WAREHOUSES];
    struct dated_move moves[MAX_MOVES];
    int move_count;
    bool not_for_sale[WAREHOUSES];
    int priorities[WAREHOUSES];
    /* 0 for none; and when the latest began. */
    int64_t limits[GOODS], limited_since_ms[GOODS];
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

static inline bool is_outcome(const struct answer *answer, const char *outcome)
{
    return strcmp(answer->outcome, outcome) == 0;
}

static inline bool units_equal(const struct units *a, const struct units *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* Takes as much of `*wanted` as `*from` has, and returns that. */
static inline int64_t take(int64_t *from, int64_t *wanted)
{
    int64_t taken = MIN(*from, *wanted);
    *from -= taken;
    *wanted -= taken;
    return taken;
}

/* sales.c */

/* How many more units of a stocked SKU the request needs held. */
int64_t demand_of(const struct request *request, int sku);
const struct buyer *buyer_of(const struct request *request);

/* dates.c */

void note_date(int order, struct dated_units dated);
void verify_dates(int order);

/* books.c */

/* With so many units locked: what the level sells, and how much of that is on its shelf. */
int64_t sellable_at(int sku, int place, int64_t locked);
int64_t on_shelf_at(int sku, int place, int64_t locked);
void require_answer(int order, const struct answer *answer, const struct answer *expected);
void verify_books(void);

/* goods.c */

/* Stock has accepted it. */
void note_delivery(const struct chore *chore);
/* The most that can be sold by what is really there, but for losses that stock cannot know of. */
int64_t really_sellable(int sku, int place);

/* customers.c */

void add_lot(const struct attempt *attempt, struct fate *fate);
/* Takes the units that the order has open no more off its lots. */
void follow_order(int order, bool has_shipped);
/* Whether a hold's units of the SKU count against the limit that is in force. */
bool is_counted(const struct fate *fate, int sku);
void verify_customers(bool is_at_rest);

/* changes.c. Each is given a copy of the account, and returns "OK" or the refusal. */
const char *expect_amend(struct account *account, const struct attempt *attempt);
const char *expect_ship(struct account *account, const struct request *request);
const char *expect_return(struct account *account, const struct request *request);
/* "ORDER_EXPIRED", "ORDER_CLOSED", or NULL if the order is not void. */
const char *refusal_if_void(const struct account *account);
void add_lines(struct order_view *order, const struct items *items);
