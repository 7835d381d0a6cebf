#pragma once

/* An order, and what can be told from it. This folder sees only values: no SQL, socket, clock or
 * message. */

#include "lib/base/status.h"
#include "proto/contract/journal.h"

/* The tables and the wire have the same numbers. */
enum order_state {
    /* The id has no row. */
    ORDER_ABSENT,
    ORDER_UNPAID,
    ORDER_PAID,
    ORDER_SHIPPED,
    ORDER_CANCELLED,
    ORDER_EXPIRED,
    ORDER_ABORTED,
    ORDER_CONFIRMED,
    ORDER_STATE_COUNT,
};

/* The tables have these numbers. */
enum event_kind {
    EVENT_CREATED,
    EVENT_EXTENDED,
    EVENT_CONFIRMED,
    EVENT_PAID,
    EVENT_AMENDED,
    EVENT_PARTLY_SHIPPED,
    EVENT_SHIPPED,
    EVENT_RETURNED,
    EVENT_CANCELLED,
    EVENT_EXPIRED,
    EVENT_ABORTED,
    EVENT_KIND_COUNT,
};

/* What was submitted, which a repeat must equal. It has no lines if no Submit got to the row. */
struct content {
    struct lines lines;
    const char *customer_id, *currency, *note;
    /* 0 for the service's own. */
    int64_t pay_window_ms;
    struct names warehouses;
};

/* What an order remembers of each change. Its lines and goods are a `struct detail`, kept apart. */
struct order_version {
    enum event_kind kind;
    /* The end of a pay window; or when goods left or came back. */
    int64_t time_ms;
    /* A payment's id, or a change's. A change that has a fingerprint may be repeated. */
    const char *id;
    struct bytes fingerprint;
    const char *tracking;
    bool has_taken_hold;

    int64_t number, at_ms, total;
    enum order_state state;
    const char *actor;
};

struct order_versions {
    struct order_version *items;
    size_t count;
};

/* A refusal that must stay one: of a hold that stock may free, or a payment that may be refunded.
 */
struct order_refusal {
    /* Its kind and its id, as a hold is named. */
    const char *name;
    /* Of an Amend; empty if it was the fence that refused. */
    struct bytes fingerprint;
    enum code code;
    const char *reason, *message;
};

struct order_refusals {
    struct order_refusal *items;
    size_t count;
};

struct order {
    const char *id;
    enum order_state state;
    int64_t version;
    struct content content;
    /* As they are now. */
    struct lines lines;
    struct allocations allocations;
    /* A line for each other SKU that an Amend has ever brought, to know whether it was stocked. */
    struct lines added_skus;
    int64_t total, paid_total;
    const char *payment_id, *close_reason, *close_change_id;
    int64_t created_at_ms, expires_at_ms, confirmed_at_ms, paid_at_ms, shipped_at_ms, closed_at_ms;
    /* It was cancelled after it had expired, and revives no more. */
    bool is_withdrawn;
    struct order_versions versions;
    struct order_refusals refusals;
    /* Most orders are *plain*: they end as they were submitted, and their verdict says all that
     * stock must do. The others store their journal, which has this many entries. */
    bool has_journal;
    int64_t stored_entries;
    /* How often its row has been updated. */
    int64_t revision;
};

/* As much of an order as its verdict needs. */
struct standing {
    enum order_state state;
    bool has_goods, has_journal;
    int64_t stored_entries, shipped_at_ms;
    const char *shipped_by;
};

struct order order_absent(const char *id);
bool order_is_live(enum order_state state);
bool order_is_owing(const struct order *order);
bool order_has_open_units_in(const struct order *order, const char *warehouse);
/* NULL if nothing has shipped. */
const struct order_version *order_latest_shipment(const struct order *order);

struct standing order_standing(const struct order *order);
/* For any state but ORDER_ABSENT, which must be fenced first. */
enum verdict standing_verdict(struct standing standing);
int64_t standing_journal_length(struct standing standing);

bool contents_equal(const struct content *a, const struct content *b);
/* Sums quantity times price. Fails with INVALID_ARGUMENT if an order cannot have that total. */
bool order_total(struct lines lines, int64_t *total, struct status *status);
/* Fails with INVALID_ARGUMENT if a SKU is stocked on one of these lines and not on another. */
bool order_require_steady_skus(const struct lines *lists, size_t count, struct status *status);
