#pragma once

/* Commands for one order, parted by "; ". Each is a verb and some words; notation.h has the goods.
 *
 *     the verbs     submit pay revive extend confirm cancel amend ship return fence expire
 *     the request   #ID, goods, -goods (to remove), from=WAREHOUSE, if=VERSION, at=TIME
 *     its caller    by=NAME
 *     from stock    =goods (it has locked these), ended, known (the places), applied=NUMBER,
 *                   pending=HOLD, due=HOLD
 *     the hook      hook (there is one), approved=VERSION, refused (which a shortage is too)
 *     the clock     now=TIME, from that command on
 *
 * The clock begins at 100, and the pay window ends at 1000. */

#include "services/order/rules/decide.h"
#include "tests/unit/support/notation.h"

/* What the last command must give. A NULL is not compared. */
struct story {
    const char *name, *commands;
    /* Each event with its state; then the refused holds, and the need or the refusal. */
    const char *answer;
    /* The new entries. Without any, whether there is a "reminder". */
    const char *journal;
    const char *allocations, *lines;
    /* As in "70 of 80 paid, owing". */
    const char *money;
    /* With the journal's length. */
    const char *verdict;
};

/* The last command meets the order as it comes back from its row. */
struct decision story_play(struct arena *arena, const char *commands);
struct order order_as_stored(struct arena *arena, const struct order *order);
void expect_story(const struct story *story);

#define UNPAID "submit a5 b2 =a3@X =a2@Y =b2@X; "
#define PAID UNPAID "pay #p; "
#define EXPIRED UNPAID "expire now=1000; "
