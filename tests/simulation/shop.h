#pragma once

/* The simulated shop in small numbers: what its clients ask, and what can be seen from outside.
 * This is all that the ledger and the simulated services have in common. */

#include <stdbool.h>
#include <stdint.h>

enum {
    ORDERS = 6,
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
    /* No warehouse, or no id. */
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

extern const char *const method_names[METHODS];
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

/* A repeat is the same object, and any other request has other content. */
struct request {
    int serial;
    enum method method;
    int order, id;
    /* What it submits, adds, ships or returns; and what it removes. */
    struct items items, removals;
    /* Submit's; with none, any will do. */
    int warehouses[WAREHOUSES], warehouse_count;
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
    struct units open, shipped;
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
    bool is_locked, is_deducted;
    /* The order has had a change that stock has not applied. */
    bool is_behind;
};

struct stock_view {
    struct units on_hand, locked;
    bool has_level[GOODS][WAREHOUSES];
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
    struct units granted;
};

/* What has happened on a shelf. A count finds any loss that nobody had noticed. */
struct report {
    bool is_count;
    int sku, warehouse;
    int64_t change, counted, at_ms;
};

/* A lock, or an entry in stock's history. */
struct dated_units {
    enum stage { LOCKED, LEFT, CAME_BACK } stage;
    int sku;
    int64_t units, at_ms;
};

int sku_number(const char *name);
int warehouse_number(const char *name);
int64_t items_quantity(const struct items *items, int sku);
int64_t lines_quantity(const struct order_view *order, int sku);
int64_t units_of_sku(const struct units *units, int sku);
int64_t units_total(const struct units *units);
/* These two are for the trace. Each result lasts until the next call. */
const char *request_text(const struct request *request);
const char *units_text(const struct units *units);
