#pragma once

/* All that stock knows of one order. The tables and the wire have the same numbers as the enums. */

#include "proto/contract/journal.h"

enum reservation_state {
    RESERVATION_NONE,
    RESERVATION_LOCKED,
    RESERVATION_DEDUCTED,
    RESERVATION_RELEASED,
    RESERVATION_STATE_COUNT,
};

/* What an order asks for, in one spelling: a line for each SKU, sorted and with no price, and no
 * warehouse twice. */
struct demand {
    struct lines lines;
    struct names warehouses;
};

enum hold_state {
    /* Locked for a change that the order may yet take or refuse. */
    HOLD_PENDING = 1,
    /* The order's own. Submit's hold is that from the start. */
    HOLD_JOINED,
    /* Its name stays, so that a late Lock finds it. */
    HOLD_ENDED,
    HOLD_STATE_COUNT,
};

/* What one Lock has locked. */
struct hold {
    /* Empty for Submit's. */
    const char *name;
    enum hold_state state;
    int64_t locked_at_ms;
    /* For a pending one: when its check comes, and what a repeated Lock must equal. */
    int64_t due_at_ms;
    struct demand demand;
    /* The units that it still holds; or that it held when all of the order's were released. */
    struct allocations allocations;
};

struct reservation {
    const char *order_id;
    enum reservation_state state;
    /* What a repeat of Submit's Lock must equal. */
    struct demand demand;
    /* Oldest first. */
    struct hold *holds;
    size_t hold_count;
    /* The units that have left, by the warehouse that they left from. */
    struct allocations shipped;
    /* The number of the last journal entry that it has applied. */
    int64_t applied;
    /* It has had no hold but Submit's, and no entry but "all the rest". */
    bool is_plain;
    int64_t locked_at_ms, ended_at_ms, next_check_at_ms;
    /* How often its row has been updated. */
    int64_t revision;
};

/* A plain reservation is all in these few values. */
struct reservation reservation_plain(struct arena *arena, const char *order_id,
                                     enum reservation_state state, struct allocations allocations,
                                     int64_t locked_at_ms);
/* NULL if it has never had one of that name. Accepts NULL. */
struct hold *reservation_find_hold(const struct reservation *reservation, const char *name);
/* The units of its holds in one state, added up. */
struct allocations reservation_held(struct arena *arena, const struct reservation *reservation,
                                    enum hold_state state);
/* What it holds and has shipped; or, if that is nothing, what it held last. */
struct allocations reservation_allocations(struct arena *arena,
                                           const struct reservation *reservation);
/* How many allocations it stores. */
size_t reservation_size(const struct reservation *reservation);

/* The time of the next sweep, for a lock that the sweep has just asked about. */
int64_t reservation_next_check_ms(int64_t locked_at_ms, int64_t now_ms, int64_t recheck_ms);
