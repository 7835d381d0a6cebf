#include "services/stock/rules/replay.h"

#include "services/stock/rules/locking.h"
#include "tests/unit/support/stock_story.h"

SUITE(replay);

Test(replay, locks_each_hold_once)
{
    static const struct stock_story rows[] = {
        {"a second hold", "lock a3; lock #h a2 b1", "HELD a2@X b1@X", "5/5 5/0 5/1", "",
         "LOCKED a5@X b1@X"},
        {"a shortage leaves no trace", "lock a3; lock #h a8 b1; lock #h a7", "HELD a2@X a5@Y",
         "5/5 5/5 5/0"},
        {"its own units are not for sale", "lock a3; lock #h a3 from=X", "OUT_OF_STOCK a3>2",
         "5/3 5/0 5/0"},
        {"a repeat on an empty shelf", "lock a3; lock #h b5; lock #h b2 b3", "HELD b5@X",
         "5/3 5/0 5/5"},
        {"other lines", "lock a3; lock #h b1; lock #h b2", "CONFLICT"},
        {"other warehouses", "lock a3; lock #h a1 from=Y; lock #h a1", "CONFLICT"},
        {"joined", "lock a3; lock #h b1; replay 1 join=h; lock #h b1", "ENDED", "5/3 5/0 5/1"},
        {"refused", "lock a3; lock #h b1; refuse h; lock #h b1", "ENDED", "5/3 5/0 5/0"},
        {"on a released reservation", "lock a3; release; lock #h b1", "HELD b1@X", "5/0 5/0 5/1",
         "", "LOCKED b1@X"},
        {"with no reservation", "lock #h b1", "HELD b1@X", .reservation = "LOCKED b1@X"},
        {"Submit's repeat gets its own", "lock a3; lock #h b1; lock a3", "HELD a3@X"},
        {"a slow Submit, after a change", "lock a3; replay 1 free a1@X; lock a3", "ENDED",
         "5/2 5/0 5/0"},
        {"after another hold", "lock #h b1; lock a3", "ENDED", "5/0 5/0 5/1"},
        {"after an entry", "replay 1 release; lock a3", "ENDED", "5/0 5/0 5/0", "", "RELEASED"},
    };
    EACH (row, rows)
        expect_stock_story(row);
}

Test(replay, keeps_a_pending_hold_until_it_is_joined_or_refused)
{
    static const struct stock_story rows[] = {
        {"before its check", "lock a3; lock #h b1; now=900; replay", "UNCHANGED 0 pending=h"},
        {"each has its own check", "lock a3; lock #h b1; now=900; lock #i b1; now=1700; replay",
         "UNCHANGED 0 due=h pending=i"},
        {"a release leaves it", "lock a3; lock #h b1; replay 1 release", "SETTLED 1 pending=h",
         "5/0 5/0 5/1", "", "LOCKED b1@X"},
        {"so does a deduction", "lock a3; lock #h a1; replay 1 deduct", "SETTLED 1 pending=h",
         "2/1 5/0 5/0"},
        {"refused", "lock a3; lock #h b1; lock #i b2; refuse h", "SETTLED 0 pending=i",
         "5/3 5/0 5/2"},
        {"refused twice", "lock a3; lock #h b1; refuse h; refuse h", "UNCHANGED 0", "5/3 5/0 5/0"},
        {"refused, and the last", "lock a3; lock #h b1; replay 1 deduct; refuse h", "SETTLED 1",
         "2/0 5/0 5/0", "", "DEDUCTED a3@X/s3"},
        {"a joined one is never freed by name", "lock a3; lock #h b1; replay 1 join=h; refuse h",
         "UNCHANGED 1", "5/3 5/0 5/1"},
        {"an unknown one", "lock a3; refuse h", "UNCHANGED 0"},
        {"a revival", "lock a3; release; lock #h a3 from=Y; replay 1 release, 2 join=h, 3 deduct",
         "SETTLED 3", "5/0 2/0 5/0", "a-3@Y at=100", "DEDUCTED a3@Y/s3"},
    };
    EACH (row, rows)
        expect_stock_story(row);
}

Test(replay, moves_the_goods_of_each_entry)
{
    static const struct stock_story rows[] = {
        {"a part", "lock a3; replay 1 ship a2@X", "SETTLED 1", "3/1 5/0 5/0", "a-2@X at=100",
         "LOCKED a3@X/s2"},
        {"from elsewhere", "lock a3; replay 1 ship a2@X>Y", "SETTLED 1", "5/1 3/0 5/0",
         "a-2@Y at=100", "LOCKED a1@X a2@Y/s2"},
        {"though it is short there", "lock a8; replay 1 ship a3@Y a3@X>Y", "SETTLED 1",
         "5/2 -1/0 5/0"},
        {"freed", "lock a3 b1; replay 1 free a2@X", "SETTLED 1", "5/1 5/0 5/1", "",
         "LOCKED a1@X b1@X"},
        {"all freed", "lock a3; replay 1 free a3@X", "SETTLED 1", "5/0 5/0 5/0", "", "RELEASED"},
        {"the rest freed", "lock a3; replay 1 ship a1@X, 2 free a2@X", "SETTLED 2", "4/0 5/0 5/0",
         .reservation = "DEDUCTED a1@X/s1"},
        {"the rest shipped", "lock a3 b1; replay 1 ship a1@X; replay 2 deduct", "SETTLED 2",
         "2/0 5/0 4/0", "a-2@X at=100, b-1@X at=100"},
        {"a swap", "lock a3; lock #h b1; replay 1 join=h free a3@X", "SETTLED 1", "5/0 5/0 5/1", "",
         "LOCKED b1@X"},
        {"across holds", "lock a3; lock #h a2; replay 1 join=h, 2 ship a4@X", "SETTLED 2",
         "1/1 5/0 5/0"},
        {"a return", "lock a3; deduct; replay 1 deduct, 2 back a2@X", "SETTLED 2", "4/0 5/0 5/0",
         "a+2@X at=100", "DEDUCTED a3@X/s3/r2"},
        {"elsewhere, one damaged", "lock a3; deduct; replay 2 back a3@X>Y/d1", "SETTLED 2",
         "2/0 7/0 5/0", "a+2@Y at=100"},
        {"all damaged", "lock a3; deduct; replay 2 back a2@X/d2", "SETTLED 2", "2/0 5/0 5/0", "",
         "DEDUCTED a3@X/s3/r2"},
    };
    EACH (row, rows)
        expect_stock_story(row);
}

#define BACKORDERED "back=3; lock a8 from=X; "
/* Its second hold comes from the shelf. */
#define REGROWN BACKORDERED "on_hand=10; lock #h a2 from=X; replay 1 join=h; "

Test(replay, frees_backordered_units_first_and_ships_them_last)
{
    static const struct stock_story rows[] = {
        {"a part freed", BACKORDERED "replay 1 free a2@X", "SETTLED 1", "5/6 5/0 5/0", "",
         "LOCKED a6@X/b1"},
        {"more freed", BACKORDERED "replay 1 free a4@X", "SETTLED 1", "5/4 5/0 5/0", "",
         "LOCKED a4@X"},
        {"the shelf's shipped", BACKORDERED "replay 1 ship a5@X", "SETTLED 1", "0/3 5/0 5/0",
         .reservation = "LOCKED a8@X/s5/b3"},
        {"one more shipped", BACKORDERED "replay 1 ship a6@X", "SETTLED 1", "-1/2 5/0 5/0",
         .reservation = "LOCKED a8@X/s6/b2"},
        {"all shipped", BACKORDERED "deduct", "SETTLED 1", "-3/0 5/0 5/0",
         .reservation = "DEDUCTED a8@X/s8"},
        {"an older hold's are freed first", REGROWN "replay 2 free a1@X", "SETTLED 2",
         .reservation = "LOCKED a9@X/b2"},
        {"and ship last", REGROWN "replay 2 ship a7@X", "SETTLED 2",
         .reservation = "LOCKED a10@X/s7/b3"},
        {"but then do", REGROWN "replay 2 ship a8@X", "SETTLED 2",
         .reservation = "LOCKED a10@X/s8/b2"},
        {"a repeat is told of them", BACKORDERED "lock a8 from=X", "HELD a8@X/b3", "5/8 5/0 5/0"},
        {"a hold stays when the rule goes", BACKORDERED "back=0; lock a8 from=X", "HELD a8@X/b3"},
        {"and can be released", BACKORDERED "back=0; release", "SETTLED 1", "5/0 5/0 5/0"},
        {"the limit is for any one time", BACKORDERED "lock #h a1 from=X", "OUT_OF_STOCK a1>0"},
        {"and so stands", BACKORDERED "replay 1 free a1@X; lock #h a1 from=X", "HELD a1@X/b1"},
    };
    EACH (row, rows)
        expect_stock_story(row);
}

Test(replay, applies_each_entry_once_and_in_order)
{
    static const struct stock_story rows[] = {
        {"a repeat", "lock a3; replay 1 ship a1@X; replay 1 ship a1@X", "UNCHANGED 1",
         "4/2 5/0 5/0"},
        {"twice in one call", "lock a3; replay 1 ship a1@X, 1 ship a1@X", "SETTLED 1",
         "4/2 5/0 5/0"},
        {"an old one and a new one", "lock a3; replay 1 ship a1@X; replay 1 ship a1@X, 2 free a1@X",
         "SETTLED 2", "4/1 5/0 5/0"},
        {"a gap", "lock a3; replay 2 ship a1@X", "UNCHANGED 0", "5/3 5/0 5/0"},
        {"up to a gap", "lock a3; replay 1 free a1@X, 3 deduct", "SETTLED 1", "5/2 5/0 5/0"},
        {"a verdict is entry 1", "lock a3; deduct; replay 1 deduct", "UNCHANGED 1", "2/0 5/0 5/0"},
        {"a stale one meets a revival", "lock a3; release; lock #h a3; replay 2 join=h; release",
         "UNCHANGED 2", "5/3 5/0 5/0"},
        {"that has shipped", "lock a3; release; lock #h a3; replay 2 join=h, 3 deduct; release",
         "UNCHANGED 3"},
        {"a verdict makes no row", "release", "UNCHANGED 0", .reservation = "none"},
        {"a journal does", "replay 1 release", "SETTLED 1", .reservation = "RELEASED"},
    };
    EACH (row, rows)
        expect_stock_story(row);
}

Test(replay, changes_nothing_at_a_contradiction_unless_told_to_skip_it)
{
    static const struct stock_story rows[] = {
        {"more than is held", "lock a3; replay 1 ship a4@X", "CONTRADICTED 0", "5/3 5/0 5/0", "",
         "LOCKED a3@X"},
        {"skipped, the goods have still left", "lock a3; skip 1 ship a4@X", "SETTLED 1",
         "1/0 5/0 5/0"},
        {"after a good entry", "lock a3; replay 1 free a1@X, 2 free a1@Y", "CONTRADICTED 0",
         "5/3 5/0 5/0"},
        {"skipped, the next follows", "lock a3; skip 1 free a1@Y, 2 free a1@X", "SETTLED 2",
         "5/2 5/0 5/0"},
        {"a pending hold's units", "lock a3; lock #h b1; replay 1 ship b1@X",
         "CONTRADICTED 0 pending=h"},
        {"an unknown hold", "lock a3; replay 1 join=h", "CONTRADICTED 0"},
        {"a freed hold", "lock a3; lock #h b1; refuse h; replay 1 join=h", "CONTRADICTED 0"},
        {"skipped, it locks nothing", "lock a3; skip 1 join=h, 2 deduct", "SETTLED 2",
         "2/0 5/0 5/0"},
        {"the rest of nothing", "lock a3; replay 1 release, 2 deduct", "CONTRADICTED 0"},
        {"more back than has left", "lock a3; replay 1 ship a2@X, 2 back a1@X; replay 3 back a2@X",
         "CONTRADICTED 2", "4/1 5/0 5/0"},
        {"skipped, they have still come back", "lock a3; skip 1 back a1@X", "SETTLED 1",
         "6/3 5/0 5/0"},
        {"no reservation", "replay 1 ship a1@X", "NO_RESERVATION 0", "5/0 5/0 5/0", "", "none"},
        {"skipped, there is one", "skip 1 ship a1@X", "SETTLED 1", "4/0 5/0 5/0",
         .reservation = "DEDUCTED a1@X/s1"},
    };
    EACH (row, rows)
        expect_stock_story(row);
}

#define GROWN "lock a3; now=200; lock #h a2; replay 1 join=h; now=400; "
#define SHIPPED "lock a3; now=400; replay 1 ship a2@X at=200, 2 ship a1@X at=300; "

Test(replay, dates_a_shipment_from_its_newest_hold_and_a_return_from_its_shipment)
{
    static const struct stock_story rows[] = {
        {"before its hold", GROWN "replay 2 ship a1@X at=99", "SETTLED 2",
         .movements = "a-1@X at=100"},
        {"the first hold is enough", GROWN "replay 2 ship a3@X at=150", "SETTLED 2",
         .movements = "a-3@X at=150"},
        {"it needs the second", GROWN "replay 2 ship a4@X at=150", "SETTLED 2",
         .movements = "a-4@X at=200"},
        {"so does the rest", GROWN "replay 2 deduct at=150", "SETTLED 2",
         .movements = "a-5@X at=200"},
        {"unless that was freed", GROWN "replay 2 free a2@X, 3 deduct at=150", "SETTLED 3",
         .movements = "a-3@X at=150"},
        {"ahead of this clock", GROWN "replay 2 ship a1@X at=401", "SETTLED 2",
         .movements = "a-1@X at=400"},
        {"a count has seen it", GROWN "count; replay 2 ship a1@X at=399", "SETTLED 2",
         "5/4 5/0 5/0"},
        {"a return before any shipment", SHIPPED "replay 3 back a1@X at=150", "SETTLED 3",
         .movements = "a+1@X at=200"},
        {"it may be of the first", SHIPPED "replay 3 back a2@X at=250", "SETTLED 3",
         .movements = "a+2@X at=250"},
        {"it needs the second", SHIPPED "replay 3 back a3@X at=250", "SETTLED 3",
         .movements = "a+3@X at=300"},
        {"a shipment that was dated later",
         GROWN "replay 2 deduct at=150; replay 3 back a1@X at=160", "SETTLED 3",
         .movements = "a+1@X at=200"},
        {"a count has seen the return", SHIPPED "count; replay 3 back a1@X at=399", "SETTLED 3",
         "2/0 5/0 5/0"},
        {"it came back at the count", SHIPPED "count; replay 3 back a1@X at=400", "SETTLED 3",
         "3/0 5/0 5/0"},
    };
    EACH (row, rows)
        expect_stock_story(row);
}

/* One for each change and each refusal that an order may have, beside Submit's. */
Test(replay, has_room_for_1000_holds)
{
    struct level level = {"a", "X", 5000};
    struct books books = books_of(&level, 1, 0);
    struct line line = goods_from("a1").line;
    struct lock_request request = {
        "o", "", demand_from(&scratch, (struct lines){&line, 1}, (struct names){0}),
        .customer_id = ""};
    const struct reservation *reservation = NULL;
    for (int i = 1; i <= 1001; i++) {
        reservation = reservation_lock(&books, &request, reservation).changed;
        cr_assert(reservation != NULL, "hold %d", i);
        request.hold = text_of("h%d", i);
    }
    expect_number("one more", reservation_lock(&books, &request, reservation).outcome,
                  LOCK_TOO_MANY_HOLDS);
    request.hold = "h1000";
    expect_number("a repeat", reservation_lock(&books, &request, reservation).outcome, LOCK_HELD);
    expect_number("locked", level.locked, 1001);
}

Test(replay, keeps_its_row_small_however_often_a_large_order_grows)
{
    enum { SKUS = 2000, HOLDS = 17 };
    struct books books = books_of(ARENA_ARRAY(&scratch, struct level, SKUS), SKUS, 0);
    struct lines lines = {ARENA_ARRAY(&scratch, struct line, SKUS), SKUS};
    for (size_t i = 0; i < SKUS; i++) {
        lines.items[i] = (struct line){text_of("%04zu", i), 1};
        books.levels.items[i] = (struct level){lines.items[i].sku, "X", HOLDS};
    }
    struct lock_request request = {"o", "", demand_from(&scratch, lines, (struct names){0}),
                                   .customer_id = ""};
    const struct reservation *reservation = reservation_lock(&books, &request, NULL).changed;
    for (int i = 1; i < HOLDS; i++) {
        request.hold = text_of("h%d", i);
        books.now_ms = i;
        reservation = reservation_lock(&books, &request, reservation).changed;
        cr_assert(reservation != NULL, "hold %d", i);
        struct resolution join = journal_of(text_of("%d join=h%d", i, i));
        reservation = reservation_replay(&scratch, reservation, &join, false, i).changed;
        cr_assert(reservation && reservation_size(reservation) <= 10000, "hold %d", i);
    }
    struct resolution rest = journal_of("17 deduct at=1");
    struct replay replay = reservation_replay(&scratch, reservation, &rest, false, 100);
    replay_book(&books, &replay, "");
    for (size_t i = 0; i < SKUS; i++)
        cr_assert(books.levels.items[i].on_hand == 0 && books.levels.items[i].locked == 0);
    expect_number("the date", ((struct movement *)books.movements->pdata[0])->happened_at_ms, 16);
}
