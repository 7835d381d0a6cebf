#pragma once

/* One order's holds and journal, as commands parted by "; ". notation.h has the goods and entries.
 *
 *     lock [#HOLD] [from=WAREHOUSE] [by=CUSTOMER] GOODS    by P, unless it says otherwise
 *     lock again ...         as part of a recovery
 *     live FROM>TO GOODS     a statement, from one number applied to another; or `ended`. Its order
 *                            was created at 20, and shipped at 60
 *     replay ENTRY, ENTRY    with `skip` in place of `replay`, it skips contradictions
 *     deduct, release        a plain order's verdict
 *     refuse HOLD
 *     now=TIME               the clock begins at 100, and a hold's check comes 1600 later
 *     count                  of a in X, which finds what is on hand
 *     on_hand=N, back=N      of a in X; the second is its backorder limit
 *     limit GOODS            sets a SKU's limit
 *     bought GOODS           what P's other orders count against it */

#include "tests/unit/support/books.h"

/* What the last command must give. A NULL is not compared. */
struct stock_story {
    const char *name, *commands, *answer;
    /* On hand and locked: of a in X, a in Y, and b in X. Each begins as 5/0. */
    const char *levels;
    const char *movements;
    /* Its state and its allocations. */
    const char *reservation;
    /* What P may still have of the SKUs that have a limit, as goods. */
    const char *room;
};

void expect_stock_story(const struct stock_story *story);
/* A REPLAY of the order "o" with these entries, parted by ", ". */
struct resolution journal_of(const char *entries);
