#pragma once

/* The simulated shop in small numbers: what its clients ask, and what can be seen from outside.
 * This is all that the ledger and the simulated services have in common. */

#include <stdbool.h>
#include <stdint.h>

enum {
    ORDERS = 6,
    CUSTOMERS = 3,
    WAREHOUSES = 3,
    /* SKUs below GOODS are stocked. */
    GOODS = 3,
    POSTAGE = GOODS,
    DISCOUNT,
    SKUS,
    /* Each order has this many ids for its changes, and as many for its payments. */
    IDS = 40,
    REQUEST_ITEMS = 3,
    ORDER_ITEMS = REQUEST_ITEMS * (IDS + 1),
    /* No warehouse, customer or id; or a rule that is left out. */
    NONE = -1,
    /* From a lock to its check. */
    DELAY_MS = 400,
};

#define EACH_LEVEL(sku, place)                                                                     \
    for (int(sku) = 0; (sku) < GOODS; (sku)++)                                                     \
        for (int(place) = 0; (place) < WAREHOUSES; (place)++)

enum method { SUBMIT, PAY, EXTEND, CONFIRM, CANCEL, AMEND, SHIP, RETURN, METHODS };
/* The wire has the same numbers. */
enum state { ABSENT, UNPAID, PAID, SHIPPED, CANCELLED, EXPIRED, ABORTED, CONFIRMED, STATES };
enum chore_kind {
    COUNT,
    ADJUST,
    RECEIVE,
    TRANSFER,
    REMOVE,
    SET_RULES,
    SET_LIMIT,
    SET_WAREHOUSE,
    CHORES
};
/* In the wire's order. */
enum { KEEP_BACK, BACKORDER_LIMIT, INCOMING, LOW_AT, RULES };

extern const char *const method_names[METHODS];
extern const char *const chore_names[CHORES];
extern const char *const level_rule_names[RULES];
extern const char *const customer_names[CUSTOMERS];
extern const char *const state_names[STATES];
extern const char *const sku_names[SKUS];
extern const char *const warehouse_names[WAREHOUSES];

struct item {
    int sku, quantity, price, warehouse, damaged;
};

struct items {
    struct item at[REQUEST_ITEMS];
    int count;
};

/* Whom goods are for, and where they may come from: anywhere, if it names no warehouse. */
struct buyer {
    int customer, warehouses[WAREHOUSES], warehouse_count;
};

/* A repeat is the same object, and any other request has other content. */
struct request {
    int serial;
    enum method method;
    int order, id;
    /* What it submits, adds, ships or returns; and what it removes. */
    struct items items, removals;
    /* Submit's. */
    struct buyer buyer;
    /* Submit's pay window; Extend's new expiry; or when goods moved, with 0 for now. */
    int64_t time_ms;
    int64_t if_version;
    bool revives;
};

struct units {
    int64_t at[GOODS][WAREHOUSES];
};

/* An order as a client is shown it. */
struct order_view {
    enum state state;
    int64_t version, total, paid_total, expires_at_ms;
    bool is_owing;
    struct item lines[ORDER_ITEMS];
    int line_count;
    struct units open, backordered, shipped;
    int64_t returned[GOODS];
    /* Each SKU's warehouses, in the order of its allocations. */
    int places[GOODS][WAREHOUSES], place_count[GOODS];
};

/* A hold is named by the method and the id of the request that locked it. */
struct hold_view {
    enum method method;
    int id;
    bool is_pending;
    int64_t locked_at_ms;
    struct units units;
};

struct reservation_view {
    /* Those that have not ended. */
    struct hold_view holds[2 * IDS + 1];
    int hold_count;
    /* Of the holds that have joined the order. */
    struct units backordered;
    bool is_locked, is_deducted;
    /* The order has had a change that stock has not applied. */
    bool is_behind;
};

struct stock_view {
    struct units on_hand, locked, sellable, rules[RULES];
    bool has_level[GOODS][WAREHOUSES];
    /* Each customer's stored count under the limit that is in force. */
    int64_t bought[GOODS][CUSTOMERS];
    struct reservation_view reservations[ORDERS];
};

/* One sending of a request, and what stock and the hook have said to it. */
struct attempt {
    const struct request *request;
    int64_t sent_at_ms;
    bool has_hook, is_refused_by_hook;
    int64_t approved_version;
    /* Lock has said that the hold is there, or that it has ended. */
    bool has_been_locked;
    bool is_short;
    struct units granted, backordered;
};

/* What the staff tell stock, or ask of it. */
struct chore {
    enum chore_kind kind;
    /* Each SKU once, in order. A quantity is what was counted, came or moved; or the limit. */
    struct items items;
    /* The first is Transfer's source, and SetWarehouse's. */
    int warehouse, destination;
    /* When it was done. With 0, the staff ask first, and do it the moment that stock agrees. */
    int64_t at_ms;
    /* The gain or loss that nobody had noticed before a count. */
    int64_t found;
    /* For each of SetRules' levels. */
    int64_t rules[RULES];
    bool never_reopen, not_for_sale;
    int priority;
};

/* What stock has said to a chore or a Lock. */
struct answer {
    const char *outcome;
    bool is_at_fault[GOODS];
    /* For those that are: how many units were to be had, if the refusal says. */
    int64_t left[GOODS];
};

struct lock_view {
    int64_t wanted[GOODS];
    struct answer answer;
    /* Each level's position among the allocations. */
    struct units positions;
};

/* An answer of Availability, and what Lock said to two Submits that put it to the test. */
struct availability_view {
    int64_t sellable, on_shelf, per_customer;
    /* The units that the first asked for. The second asked for one more. */
    int64_t tried;
    int64_t granted, backordered;
    bool has_one_more;
};

/* Units that came to a level, or went from it if they are negative. */
struct dated_move {
    int sku, place;
    int64_t units, at_ms;
};

int sku_number(const char *name);
int warehouse_number(const char *name);
int customer_number(const char *name);
int64_t items_quantity(const struct items *items, int sku);
int64_t lines_quantity(const struct order_view *order, int sku);
int64_t units_of_sku(const struct units *units, int sku);
int64_t units_total(const struct units *units);
/* These are for the trace. Each result lasts until the next call. */
const char *request_text(const struct request *request);
const char *chore_text(const struct chore *chore);
const char *buyer_text(const struct buyer *buyer);
const char *units_text(const struct units *units);
