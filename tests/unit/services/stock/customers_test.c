#include "services/stock/rules/customers.h"

#include "services/stock/rules/locking.h"
#include "services/stock/rules/replay.h"
#include "tests/unit/support/stock_story.h"

SUITE(customers);

Test(customers, get_no_more_than_the_limit)
{
    static const struct stock_story rows[] = {
        {"below it", "limit a3; lock a2", "HELD a2@X", .room = "a1"},
        {"at it", "limit a3; lock a3", "HELD a3@X", .room = "a0"},
        {"past it", "limit a3; lock a4", "LIMIT_REACHED a4>3", "5/0 5/0 5/0", "", "none", "a3"},
        {"lines add up", "limit a3; lock a2 a2", "LIMIT_REACHED a4>3"},
        {"warehouses do too", "limit a7; lock a7", "HELD a5@X a2@Y", .room = "a0"},
        {"and backorders", "limit a7; back=2; lock a7 from=X", "HELD a7@X/b2", .room = "a0"},
        {"with other orders", "limit a3; bought a2; lock a1", "HELD a1@X", .room = "a0"},
        {"past it with them", "limit a3; bought a2; lock a2", "LIMIT_REACHED a2>1"},
        {"another customer's", "limit a3; bought a3; lock by=Q a3", "HELD a3@X", .room = "a0"},
        {"another SKU's", "limit a1; lock a1 b5", "HELD a1@X b5@X", .room = "a0"},
        {"a second hold", "limit a3; lock a2; lock #h a1 from=Y", "HELD a1@Y", .room = "a0"},
        {"past it with that", "limit a3; lock a2; lock #h a2", "LIMIT_REACHED a2>1"},
        {"a pending hold counts", "limit a2; lock a1; lock #h a1; lock #i a1",
         "LIMIT_REACHED a1>0"},
        {"no id", "limit a3; lock by= a1 b1", "CUSTOMER_REQUIRED a1>0", "5/0 5/0 5/0", "", "none"},
        {"no id, for other goods", "limit a3; lock by= b1", "HELD b1@X"},
        {"no id, for a second hold", "lock by= a1; limit a3; lock by= #h a1",
         "CUSTOMER_REQUIRED a1>0"},
    };
    EACH (row, rows)
        expect_stock_story(row);
}

Test(customers, are_told_of_every_sku_at_fault_and_nothing_is_counted)
{
    static const struct stock_story rows[] = {
        {"both", "limit a1; limit b2; lock b3 a2", "LIMIT_REACHED a2>1 b3>2", .room = "a1 b2"},
        {"one of two", "limit a1; limit b2; lock a1 b3", "LIMIT_REACHED b3>2", "5/0 5/0 5/0",
         .room = "a1 b2"},
        {"both need an id", "limit a1; limit b2; lock by= a1 b1", "CUSTOMER_REQUIRED a1>0 b1>0"},
        {"a shortage elsewhere", "limit a1; lock a1 b6", "OUT_OF_STOCK b6>5", .room = "a1"},
        {"within the limit", "limit b9; lock b6", "OUT_OF_STOCK b6>5", .room = "b9"},
        {"a limit before a shortage", "limit a1; lock a2 b6", "LIMIT_REACHED a2>1"},
        {"an id before a shortage", "limit a1; lock by= a1 b6", "CUSTOMER_REQUIRED a1>0"},
        {"an unknown SKU before a limit", "limit a1; lock a2 c1", "UNKNOWN_SKU"},
        {"even its own", "limit c1; lock by= c2", "UNKNOWN_SKU"},
    };
    EACH (row, rows)
        expect_stock_story(row);
}

#define HOLDS_3 "limit a4; lock a3; "

Test(customers, keep_shipped_units_on_their_count_and_lose_freed_ones)
{
    static const struct stock_story rows[] = {
        {"released", HOLDS_3 "release", "SETTLED 1", .room = "a4"},
        {"only its own", "limit a4; bought a1; lock a3; release; release", "UNCHANGED 1",
         .room = "a3"},
        {"from two warehouses", "limit a8; lock a7; release", "SETTLED 1", .room = "a8"},
        {"deducted", HOLDS_3 "deduct", "SETTLED 1", .room = "a1"},
        {"returned", HOLDS_3 "deduct; replay 2 back a3@X", "SETTLED 2", .room = "a1"},
        {"a part freed", HOLDS_3 "replay 1 free a2@X", "SETTLED 1", .room = "a3"},
        {"then the rest", HOLDS_3 "replay 1 free a2@X; replay 2 release", "SETTLED 2",
         .room = "a4"},
        {"a part shipped", HOLDS_3 "replay 1 ship a2@X", "SETTLED 1", .room = "a1"},
        {"and the rest released", HOLDS_3 "replay 1 ship a2@X; replay 2 release", "SETTLED 2",
         .room = "a2"},
        {"or freed", HOLDS_3 "replay 1 ship a2@X; replay 2 free a1@X", "SETTLED 2", .room = "a2"},
        {"shipped from elsewhere", HOLDS_3 "replay 1 ship a1@X>Y, 2 release", "SETTLED 2",
         .room = "a3"},
        {"a contradiction", HOLDS_3 "replay 1 free a4@X", "CONTRADICTED 0", .room = "a1"},
        {"skipped", HOLDS_3 "skip 1 free a4@X", "SETTLED 1", .room = "a4"},
        {"a refused hold", HOLDS_3 "lock #h a1; refuse h", "SETTLED 0", .room = "a1"},
        {"refused twice", HOLDS_3 "lock #h a1; refuse h; refuse h", "UNCHANGED 0", .room = "a1"},
        {"a pending hold outlasts a release", HOLDS_3 "lock #h a1; replay 1 release",
         "SETTLED 1 pending=h", .room = "a3"},
        {"a joined one does not", HOLDS_3 "lock #h a1; replay 1 join=h, 2 release", "SETTLED 2",
         .room = "a4"},
        {"a revival", HOLDS_3 "release; lock #h a3; replay 2 join=h", "SETTLED 2", .room = "a1"},
        {"released again", HOLDS_3 "release; lock #h a3; replay 2 join=h, 3 release", "SETTLED 3",
         .room = "a4"},
        {"after other orders", HOLDS_3 "release; bought a2; lock #h a3", "LIMIT_REACHED a3>2"},
    };
    EACH (row, rows)
        expect_stock_story(row);
}

/* Of its 5 units, the 2 newest count. */
#define GROWN "lock a3; limit a4; bought a1; lock #h a2; replay 1 join=h; "

Test(customers, count_only_holds_that_were_locked_under_the_limit)
{
    static const struct stock_story rows[] = {
        {"an older hold", "lock a3; limit a1; lock #h a1", "HELD a1@X", .room = "a0"},
        {"earns nothing when freed", "lock a3; limit a2; bought a2; release", "SETTLED 1",
         .room = "a0"},
        {"the newest are freed first", GROWN "replay 2 free a1@X", "SETTLED 2", .room = "a2"},
        {"and no more than counted", GROWN "replay 2 free a3@X", "SETTLED 2", .room = "a3"},
        {"the oldest ship first", GROWN "replay 2 ship a3@X, 3 release", "SETTLED 3", .room = "a3"},
        {"one more", GROWN "replay 2 ship a4@X, 3 release", "SETTLED 3", .room = "a2"},

        {"a higher number keeps the count", HOLDS_3 "now=200; limit a5", "", .room = "a2"},
        {"so does a lower one", HOLDS_3 "now=200; limit a2; lock #h a1", "LIMIT_REACHED a1>0",
         "5/3 5/0 5/0"},
        {"and it still falls", HOLDS_3 "now=200; limit a2; replay 1 free a2@X", "SETTLED 1",
         .room = "a1"},
        {"lifted", HOLDS_3 "limit a0; lock by= #h a5", "HELD a5@Y", .room = ""},
        {"renewed", HOLDS_3 "limit a0; now=200; limit a4", "", .room = "a4"},
        {"in the same millisecond", HOLDS_3 "limit a0; limit a4", "", .room = "a4"},
        {"after the clock went back",
         HOLDS_3 "limit a0; now=50; limit a4; limit a0; now=100; limit a4", "", .room = "a4"},
        {"the old count earns nothing", HOLDS_3 "limit a0; limit a4; bought a4; release",
         "SETTLED 1", .room = "a0"},
        {"holds under both",
         HOLDS_3 "limit a0; limit a4; bought a1; lock #h a2; replay 1 join=h, 2 release",
         "SETTLED 2", .room = "a3"},
    };
    EACH (row, rows)
        expect_stock_story(row);
}

Test(customers, cannot_take_over_each_others_count)
{
    static const struct stock_story rows[] = {
        {"a repeat at the limit", "limit a1; lock a1; lock a1", "HELD a1@X", "5/1 5/0 5/0",
         .room = "a0"},
        {"counts once", "limit a3; lock a1; lock a1", "HELD a1@X", .room = "a2"},
        {"for another customer", "limit a1; lock a1; lock by=Q a1", "CONFLICT"},
        {"for nobody", "limit a1; lock a1; lock by= a1", "CONFLICT"},
        {"one line of two counts", "limit b1; lock a1 b1; lock by=Q a1 b1", "CONFLICT"},
        {"a pending hold", "limit a1; lock #h a1; lock #h a1", "HELD a1@X", .room = "a0"},
        {"for another", "limit a1; lock #h a1; lock by=Q #h a1", "CONFLICT"},
        {"nothing counts", "lock a1; lock by=Q a1", "HELD a1@X"},
        {"a limit that came later", "lock by= a3; limit a1; lock by= a3", "HELD a3@X",
         .room = "a1"},
    };
    EACH (row, rows)
        expect_stock_story(row);
}

Test(customers, have_each_change_of_a_limit_in_the_history)
{
    static const struct {
        const char *name;
        int64_t per_customer, since_ms;
        const char *history;
    } steps[] = {
        {"nothing to lift", 0, 0, ""},
        {"set", 2, 200, "LIMIT a@ (per_customer 0 to 2)"},
        {"the same", 2, 200, ""},
        {"a new number", 1, 200, "LIMIT a@ (per_customer 2 to 1)"},
        {"lifted", 0, 0, "LIMIT a@ (per_customer 1 to 0)"},
        {"renewed", 1, 600, "LIMIT a@ (per_customer 0 to 1)"},
    };
    struct books books = books_of(NULL, 0, 0);
    EACH (step, steps) {
        books.now_ms += 100;
        books.movements = arena_list(&scratch);
        limit_set(&books, "a", step->per_customer, "c");
        const struct limit *limit = limit_find(&books, "a");
        expect_number(step->name, limit ? limit->per_customer : 0, step->per_customer);
        expect_number(step->name, limit ? limit->since_ms : 0, step->since_ms);
        expect_text(step->name, movements_text(&books), step->history);
    }
}

/* Six holds, each with one unit of a and of 1,999 other SKUs: so many that they are merged. Two
 * come before any limit on a, one under a limit that is lifted, and three under a limit of 4. */
static const struct reservation *crowded_reservation(struct books *books)
{
    enum { SKUS = 2000 };
    static const int64_t limits[] = {0, 0, 9, 4, 4, 4};
    *books = books_of(ARENA_ARRAY(&scratch, struct level, SKUS), SKUS, 100);
    struct lines lines = {ARENA_ARRAY(&scratch, struct line, SKUS), SKUS};
    for (size_t i = 0; i < SKUS; i++) {
        lines.items[i] = (struct line){i == 0 ? "a" : text_of("b%04zu", i), 1};
        books->levels.items[i] = (struct level){lines.items[i].sku, "X", 6};
    }
    struct lock_request request = {"o", "", {lines}, .customer_id = "P"};
    const struct reservation *reservation = reservation_lock(books, &request, NULL).changed;
    for (int i = 1; i < (int)G_N_ELEMENTS(limits); i++) {
        if (limits[i] != limits[i - 1])
            limit_set(books, "a", 0, "c");
        limit_set(books, "a", limits[i], "c");
        request.hold = text_of("h%d", i);
        reservation = reservation_lock(books, &request, reservation).changed;
        struct resolution join = journal_of(text_of("%d join=h%d", i, i));
        reservation = reservation_replay(&scratch, reservation, &join, false, 100).changed;
    }
    cr_assert(reservation && reservation_size(reservation) == SKUS, "the holds are not merged");
    return reservation;
}

Test(customers, keep_their_count_when_holds_are_merged)
{
    static const struct {
        const char *entries;
        int64_t room;
    } rows[] = {
        {"6 free a1@X", 2},
        {"6 free a3@X", 4},
        {"6 free a4@X", 4},
        {"6 release", 4},
        {"6 ship a3@X, 7 release", 4},
        {"6 ship a4@X, 7 release", 3},
        {"6 deduct", 1},
    };
    EACH (row, rows) {
        struct books books;
        struct resolution journal = journal_of(row->entries);
        struct replay replay =
            reservation_replay(&scratch, crowded_reservation(&books), &journal, false, 100);
        cr_assert(replay.outcome == SETTLE_SETTLED, "%s", row->entries);
        replay_book(&books, &replay, "");
        expect_number(row->entries, purchase_room(&books, "a", "P"), row->room);
        scratch_clear();
    }
}
