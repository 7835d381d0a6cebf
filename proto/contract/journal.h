#pragma once

/* An order's journal: the numbered list of what stock must do for it. The order service writes it,
 * and stock replays it. common.proto describes each field, and has the same numbers. */

#include "proto/contract/goods.h"

/* A hold's name is one of these, and then the `change_id` or the `payment_id`. */
#define AMEND_PREFIX "amend:"
#define REVIVAL_PREFIX "revive:"

enum verdict { VERDICT_NONE, VERDICT_HOLD, VERDICT_DEDUCT, VERDICT_RELEASE, VERDICT_REPLAY };

enum move_kind { MOVE_SHIP = 1, MOVE_FREE, MOVE_BACK };

struct move {
    enum move_kind kind;
    const char *sku, *warehouse;
    int64_t quantity;
    /* Empty unless it differs from `warehouse`. */
    const char *elsewhere;
    int64_t damaged;
};

struct moves {
    struct move *items;
    size_t count;
};

struct journal_entry {
    int64_t number;
    /* Empty for none. */
    const char *joined_hold;
    struct moves moves;
    enum verdict rest;
    int64_t happened_at_ms;
    const char *change_id;
    /* It may be NULL. */
    const char *actor;
};

/* What Settle is to do for one order. DEDUCT and RELEASE come with their one entry. */
struct resolution {
    const char *order_id;
    enum verdict verdict;
    struct journal_entry *entries;
    size_t entry_count;
    struct names refused_holds;
};

struct pending_hold {
    const char *name;
    bool is_due;
};

/* How far stock has come with one order. */
struct progress {
    int64_t applied;
    struct pending_hold *holds;
    size_t hold_count;
};

/* Where the goods really left or came back. */
static inline const char *move_place(const struct move *move)
{
    return *move->elsewhere ? move->elsewhere : move->warehouse;
}

/* "All the rest", which is the whole journal of most orders. */
static inline struct journal_entry journal_rest(int64_t number, enum verdict rest, int64_t at_ms)
{
    return (struct journal_entry){number, "", .rest = rest, .happened_at_ms = at_ms,
                                  .change_id = ""};
}

/* Strikes the units of the BACK moves off the allocations' shipments, and returns when they came
 * back: at `at_ms`, or else at the first moment when that many had left. The list is the caller's
 * own copy. */
int64_t journal_date_return(struct arena *arena, struct allocations allocations, struct moves moves,
                            int64_t at_ms);
