#include "tests/unit/support/order_story.h"

SUITE(amend);

Test(amend, locks_only_the_net_increase)
{
    static const struct story rows[] = {
        {"the journal opens before the lock", PAID "amend #c b1", "lock amend:c b1", "",
         .verdict = "REPLAY 0"},
        {"the hold is taken", PAID "amend #c b1; amend #c b1 =b1@Y", "amended PAID",
         "1 join=amend:c", "a3@X a2@Y b2@X b1@Y", "a5 b2 b1", "70 of 80 paid, owing"},
        {"a level is listed once", UNPAID "amend #c a1 =a1@X", "amended UNPAID",
         .allocations = "a4@X a2@Y b2@X"},
        {"Submit's warehouses", "submit a1 from=Y from=X =a1@Y; amend #c b1",
         "lock amend:c b1 from=Y from=X"},
        {"more than it removes", PAID "amend #c -a2 a3", "lock amend:c a1"},
        {"over several lines", PAID "amend #c -a2 -a1 a1 a4 b1", "lock amend:c a2 b1"},
        {"what it keeps is never free", PAID "amend #c -a2 a3 =a1@X", "amended PAID",
         "1 join=amend:c", "a4@X a2@Y b2@X", "a3 b2 a3"},
        {"a new price", PAID "amend #c -a5 a5$8", "amended PAID", "", "a3@X a2@Y b2@X", "b2 a5$8",
         "70 of 60 paid"},
        {"less than it removes", PAID "amend #c -a3 a2", "amended PAID", "1 free a1@Y"},
        {"a swap is one entry", PAID "amend #c -b2 c1 =c1@X", "amended PAID",
         "1 join=amend:c free b2@X", "a3@X a2@Y c1@X"},
        {"postage", PAID "amend #c p1$4!", "amended PAID", "", .money = "70 of 74 paid, owing"},
        {"postage beside goods", PAID "amend #c p1! b1", "lock amend:c b1"},
        {"goods for an order that had none", "submit p1!; amend #c a1", "lock amend:c a1",
         "1 release"},
        {"the pay window stays", UNPAID "amend #c -a1 now=999; pay #p now=1000",
         "expired EXPIRED, ORDER_EXPIRED", "2 release"},
    };
    EACH (row, rows)
        expect_story(row);
}

Test(amend, removes_open_units_from_the_last_line_backwards)
{
    static const struct story rows[] = {
        {"the last line first", "submit a2$1 b1 a2$2 =a4@X =b1@X; amend #c -a3", "amended UNPAID",
         "1 free a3@X", "a1@X b1@X", "a1$1 b1"},
        {"backordered units first", "submit a5 =a3@X/b2 =a2@Y; amend #c -a1", "amended UNPAID",
         "1 free a1@X", "a2@X/b1 a2@Y"},
        {"and then those on the shelf", "submit a5 =a3@X/b2 =a2@Y; amend #c -a3", "amended UNPAID",
         "1 free a2@X a1@Y", "a1@X a1@Y"},
        {"a discount", "submit a1 d1$-3! =a1@X; amend #c -d1", "amended UNPAID", "", "a1@X", "a1",
         "0 of 10 paid, owing"},
        {"all but the postage", "submit a1 p1! =a1@X; amend #c -a1", "amended UNPAID",
         "1 free a1@X", "", "p1!"},
        {"a unit too many", PAID "amend #c -a3 -a3 -b2 -c1", "MORE_THAN_OPEN a6>5 c1>0", "",
         .verdict = "HOLD 0"},
        {"too much postage", "submit a1 p1! =a1@X; amend #c -p2", "MORE_THAN_OPEN p2>1"},
        {"removal comes first", PAID "amend #c -c1 c2", "MORE_THAN_OPEN c1>0"},
        {"shipped units stay", PAID "ship #s a4; amend #c -a2", "MORE_THAN_OPEN a2>1"},
        {"the rest of a SKU", PAID "ship #s a4; amend #c -a1", "amended PAID", "2 free a1@Y",
         "a3@X/s3 a1@Y/s1 b2@X", "a4 b2"},
        {"the rest of the order", PAID "ship #s a4; amend #c -a1 -b2", "amended SHIPPED",
         "2 free a1@Y b2@X", .money = "70 of 40 paid"},
        {"the rest, for other goods", PAID "ship #s a5; amend #c -b2 c1 =c1@X", "amended PAID"},
        {"everything", PAID "amend #c -a5 -b2", "NOTHING_LEFT"},
    };
    EACH (row, rows)
        expect_story(row);
}

Test(amend, refuses_what_submit_would_and_what_is_out_of_date)
{
    static const struct story rows[] = {
        {"a total of 0", PAID "amend #c d1$-70!", "amended PAID"},
        {"a negative total", PAID "amend #c d1$-71!", "INVALID_ARGUMENT"},
        {"a discount that is left too large", "submit a2 d1$-15! =a2@X; amend #c -a1",
         "INVALID_ARGUMENT"},
        {"a stocked SKU as no_stock", PAID "amend #c a1!", "INVALID_ARGUMENT"},
        {"even once it is removed", PAID "amend #c -b2; amend #d b1!", "INVALID_ARGUMENT"},
        {"a no_stock SKU as stocked", PAID "amend #c p1!; amend #d p1", "INVALID_ARGUMENT"},
        {"this version", PAID "amend #c -a1 if=2", "amended PAID"},
        {"an older version", PAID "amend #c -a1 if=1", "ORDER_CHANGED"},
        {"a confirmed order", UNPAID "confirm; amend #c -a1", "amended CONFIRMED"},
        {"it expires during the lock", UNPAID "amend #c b1; amend #c b1 =b1@X now=1000",
         "expired EXPIRED, ORDER_EXPIRED", "1 release"},
    };
    EACH (row, rows)
        expect_story(row);
}

Test(amend, repeats_an_acceptance_and_a_refusal_after_the_lock)
{
    static const struct story rows[] = {
        {"a repeat", PAID "amend #c -a1 if=2; amend #c -a1 if=2", "OK", "", .lines = "a4 b2"},
        {"a repeat after the end", PAID "amend #c -a1; cancel; amend #c -a1", "OK"},
        {"other content", PAID "amend #c -a1; amend #c -a2", "ALREADY_EXISTS"},
        {"a shipment's id", PAID "ship #c a1; amend #c -a1", "ALREADY_EXISTS"},
        {"a payment's id is another thing", PAID "amend #p -a1", "amended PAID"},
        {"its twin has taken the hold", PAID "amend #c b1 =b1@X; amend #c b1 =b1@X", "OK", "",
         "a3@X a2@Y b3@X"},
        {"and stock has joined it", PAID "amend #c b1 =b1@X; amend #c b1 ended", "OK"},
        {"its hold has ended", PAID "amend #c b1; amend #c b1 ended", "ABORTED"},
        {"a refusal before the lock passes", UNPAID "amend #c -a1 if=2; pay #p; amend #c -a1 if=2",
         "amended PAID"},
        {"one after the lock frees the hold",
         PAID "amend #c -a5 c1; ship #s a1; amend #c -a5 c1 =c1@X", "MORE_THAN_OPEN a5>4",
         "reminder"},
        {"and lasts", PAID "ship #s a1; amend #c -a5 c1 =c1@X; amend #d a1 =a1@X; amend #c -a5 c1",
         "MORE_THAN_OPEN"},
        {"a refused id with other content",
         PAID "amend #c b1; amend #c b1 =b1@X refused; amend #c b2", "ALREADY_EXISTS"},
    };
    EACH (row, rows)
        expect_story(row);
}

Test(amend, shows_the_hook_the_order_as_it_would_be)
{
    static const struct story rows[] = {
        {"after the lock", PAID "amend #c b1 hook", "lock amend:c b1"},
        {"growth", PAID "amend #c b1 =b1@X hook", "show PAID version 3 of a5 b2 b1", "",
         "a3@X a2@Y b2@X", "a5 b2"},
        {"a removal", PAID "amend #c -b2 hook", "show PAID version 3 of a5"},
        {"approved", PAID "amend #c -b2 approved=3", "amended PAID"},
        {"the version has moved", PAID "amend #d -a1; amend #c -b2 approved=3",
         "show PAID version 4 of a4"},
        {"refused", PAID "amend #c b1; amend #c b1 =b1@X hook refused", "HOOK_REFUSED", "reminder",
         .lines = "a5 b2"},
        {"for good", PAID "amend #c -b2 hook refused; amend #c -b2 approved=3", "HOOK_REFUSED"},
    };
    EACH (row, rows)
        expect_story(row);
}
