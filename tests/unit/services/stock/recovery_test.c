#include "tests/unit/support/stock_story.h"

SUITE(recovery);

Test(recovery, gives_an_order_that_is_sent_again_the_goods_that_it_had)
{
    static const struct stock_story rows[] = {
        {"still locked", "lock a3 from=Y; lock again a3", "HELD a3@Y", "5/0 5/3 5/0"},
        {"other lines", "lock a3; lock again a4", "CONFLICT"},
        {"shipped", "lock a7; deduct; lock again a7", "HELD a5@X a2@Y", "0/0 3/0 5/0"},
        {"released", "lock a3; release; lock again a3", "HELD a3@X", "5/0 5/0 5/0", "",
         "RELEASED a3@X"},
        {"shrunk", "lock a3 from=Y; replay 1 free a2@Y; lock again a3", "HELD a3@Y", "5/0 5/1 5/0"},
        {"a SKU is gone", "lock a3 b1; replay 1 free b1@X; lock again a3 b1", "HELD a3@X b1@X",
         "5/3 5/0 5/0"},
        {"a joined hold", "lock a5; lock #h a2; replay 1 join=h; lock again #h a2", "HELD a2@Y",
         "5/5 5/2 5/0"},
        {"forgotten", "lock again a3", "HELD a3@X", "5/3 5/0 5/0"},
        {"forgotten, and too few", "lock again a12", "HELD a7@X a5@Y", "5/7 5/5 5/0"},
        {"only where it may", "lock again a7 from=Y", "HELD a7@Y", "5/0 5/7 5/0"},
        {"with no level there", "lock again b1 from=Y", "OUT_OF_STOCK b1>0"},
        {"past a limit", "limit a2; lock again a3", "HELD a3@X", .room = "a0"},
    };
    EACH (row, rows)
        expect_stock_story(row);
}

Test(recovery, makes_a_reservation_say_what_its_order_says)
{
    static const struct stock_story rows[] = {
        {"forgotten", "live 0>0 a3@Y b1@X", "SETTLED 0", "5/0 5/3 5/1", "", "LOCKED a3@Y b1@X"},
        {"more than there is", "live 0>0 a7@X", "SETTLED 0", "5/7 5/0 5/0"},
        {"twice", "live 0>0 a3@X; live 0>0 a3@X", "SETTLED 0", "5/3 5/0 5/0"},
        {"it goes on as ever", "live 0>0 a3@X; deduct", "SETTLED 1", "2/0 5/0 5/0"},
        {"and from its new number", "live 0>2 a3@X; replay 2 free a1@X, 3 free a1@X", "SETTLED 3",
         "5/2 5/0 5/0"},
        {"shipped", "ended 0>1 a3@X/s3/r1", "SETTLED 1", "2/0 5/0 5/0", "a-3@X at=60",
         "DEDUCTED a3@X/s3/r1"},
        {"before a count", "count; ended 0>1 a3@X/s3", "SETTLED 1", "5/0 5/0 5/0"},
        {"only the rest", "lock a4; replay 1 ship a1@X; live 1>2 a4@X/s3", "SETTLED 2",
         "2/1 5/0 5/0", "a-2@X at=100", "LOCKED a4@X/s3"},
        {"nothing comes back", "lock a4; replay 1 ship a1@X; ended 1>1 a4@X", "SETTLED 1",
         "4/0 5/0 5/0", "", "DEDUCTED a1@X/s1"},
        {"void", "lock a3; ended 0>1 a3@X", "SETTLED 1", "5/0 5/0 5/0", "", "RELEASED a3@X"},
        {"another warehouse", "lock a3; live 0>0 a3@Y", "SETTLED 0", "5/0 5/3 5/0"},
        {"a pending hold ends", "lock a3; lock #h b1; live 0>0 a3@X; lock #h b1", "ENDED",
         "5/3 5/0 5/0"},
        {"it has moved on", "lock a3; deduct; live 0>0 a3@X", "UNCHANGED 1", "2/0 5/0 5/0"},
        {"freed units count no more", "limit a4; lock a4; live 0>1 a3@X/s1", "SETTLED 1",
         .room = "a1"},
        {"and the rest later", "limit a4; lock a4; live 0>1 a3@X/s1; replay 2 release", "SETTLED 2",
         .room = "a3"},
    };
    EACH (row, rows)
        expect_stock_story(row);
}
