#include "tests/unit/support/order_story.h"

SUITE(shipping);

#define BACKORDERED "submit a5 =a3@X/b2 =a2@Y; pay #p; "
#define SHIPPED_TWICE PAID "ship #s a3 now=200; ship #t a2 now=300; "

Test(shipping, ships_in_the_order_of_the_allocations)
{
    static const struct story rows[] = {
        {"all of it stays plain", PAID "ship", "shipped SHIPPED", "reminder",
         "a3@X/s3 a2@Y/s2 b2@X/s2", .verdict = "DEDUCT 1"},
        {"so does all of it by lines", PAID "ship #s b2 a2@Y a3", "shipped SHIPPED", "reminder",
         .verdict = "DEDUCT 1"},
        {"a part", PAID "ship #s a4 at=90", "partly_shipped PAID", "1 ship a3@X a1@Y at=90",
         "a3@X/s3 a2@Y/s1 b2@X", "a5 b2"},
        {"the rest", PAID "ship #s a4; ship", "shipped SHIPPED", "2 deduct at=100",
         "a3@X/s3 a2@Y/s2 b2@X/s2"},
        {"the rest by lines", PAID "ship #s a4; ship #t a1 b2", "shipped SHIPPED"},
        {"postage is never open", "submit a1 p1! =a1@X; pay #p; ship #s a1", "shipped SHIPPED"},
        {"nor can it ship", "submit a1 p1! =a1@X; pay #p; ship #s p1", "MORE_THAN_OPEN p1>0"},
        {"only postage", "submit p1!; pay #p; ship", "shipped SHIPPED", .verdict = "RELEASE 1"},
        {"lines are summed", PAID "ship #s a3 b3 a3", "MORE_THAN_OPEN a6>5 b3>2", ""},
        {"a repeat", PAID "ship #s a4; ship #s a4", "OK", "", "a3@X/s3 a2@Y/s1 b2@X"},
        {"a repeat of the last", PAID "ship #s a5 b2; ship #s a5 b2", "OK"},
        {"other content", PAID "ship #s a1; ship #s a2", "ALREADY_EXISTS"},
        {"more after the last", PAID "ship; ship #s a1", "MORE_THAN_OPEN a1>0"},
        {"no Cancel once a unit has left", PAID "ship #s a1; cancel", "ALREADY_SHIPPED"},
        {"though it has come back", PAID "ship #s a1; return #r a1; cancel", "ALREADY_SHIPPED"},
    };
    EACH (row, rows)
        expect_story(row);
}

Test(shipping, ships_what_was_on_the_shelf_first)
{
    static const struct story rows[] = {
        {"past the backordered", BACKORDERED "ship #s a2", "partly_shipped PAID",
         "1 ship a1@X a1@Y at=100", "a3@X/s1/b2 a2@Y/s1"},
        {"then those too", BACKORDERED "ship #s a4", "partly_shipped PAID",
         .allocations = "a3@X/s2/b1 a2@Y/s2"},
        {"unless their warehouse is named", BACKORDERED "ship #s a2@X", "partly_shipped PAID",
         "1 ship a2@X at=100", "a3@X/s2/b1 a2@Y"},
        {"the rest leaves none", BACKORDERED "ship #s a1; ship", "shipped SHIPPED",
         .allocations = "a3@X/s3 a2@Y/s2"},
    };
    EACH (row, rows)
        expect_story(row);
}

Test(shipping, moves_the_allocation_to_where_the_goods_left)
{
    static const struct story rows[] = {
        {"its own second warehouse", PAID "ship #s a1@Y", "partly_shipped PAID",
         "1 ship a1@Y at=100"},
        {"more than is held there", PAID "ship #s a3@Y", "partly_shipped PAID",
         "1 ship a2@Y a1@X>Y at=100", "a2@X a3@Y/s3 b2@X"},
        {"a named line comes first", PAID "ship #s a2 a3@X", "partly_shipped PAID",
         "1 ship a3@X a2@Y at=100"},
        {"a level that it does not know", PAID "ship #s a1@Y b1@Y", "locate b@Y", "",
         .verdict = "HOLD 0"},
        {"which stock knows", PAID "ship #s b2@Y known", "partly_shipped PAID",
         "1 ship b2@X>Y at=100", "a3@X a2@Y b2@Y/s2"},
        {"all of it", PAID "ship #s a5@Z b2 known", "shipped SHIPPED",
         "1 ship a3@X>Z a2@Y>Z b2@X at=100", "a5@Z/s5 b2@X/s2"},
    };
    EACH (row, rows)
        expect_story(row);
}

Test(shipping, ships_only_what_is_paid_or_confirmed)
{
    static const struct story rows[] = {
        {"grown", PAID "amend #c p1$1!; ship #s a1", "NOT_PAID"},
        {"grown and paid", PAID "amend #c p1$1!; pay #q; ship", "shipped SHIPPED"},
        {"shrunk", PAID "amend #c -a1; ship", "shipped SHIPPED"},
        {"confirmed", UNPAID "confirm; ship #s a1", "partly_shipped CONFIRMED"},
        {"confirmed, paid and grown", UNPAID "confirm; pay #p; amend #c p1!; ship",
         "shipped SHIPPED", .money = "70 of 80 paid, owing"},
        {"paid, confirmed and grown", PAID "confirm; amend #c p1!; ship", "shipped SHIPPED"},
        {"a repeat after it has grown", PAID "ship #s a1; amend #c p1!; ship #s a1", "OK"},
    };
    EACH (row, rows)
        expect_story(row);
}

Test(shipping, takes_back_only_what_has_left)
{
    static const struct story rows[] = {
        {"from a plain order", PAID "ship at=90; return #r b1", "returned SHIPPED",
         "1 deduct at=90, 2 back b1@X at=100", "a3@X/s3 a2@Y/s2 b2@X/s2/r1", "a5 b2",
         "70 of 70 paid"},
        {"the state stays", PAID "ship #s b1; return #r b1", "returned PAID",
         .allocations = "a3@X a2@Y b2@X/s1/r1"},
        {"it does not open again", PAID "ship #s b2; return #r b2; ship #t b1",
         "MORE_THAN_OPEN b1>0"},
        {"nothing has left", PAID "return #r a1", "MORE_THAN_SHIPPED a1>0", "",
         .verdict = "HOLD 0"},
        {"a unit too many", PAID "ship #s a3; return #r a1/d1; return #t a2 a1",
         "MORE_THAN_SHIPPED a3>2"},
        {"a repeat", PAID "ship; return #r b2; return #r b2", "OK", ""},
        {"other content", PAID "ship; return #r b1; return #r b1/d1", "ALREADY_EXISTS"},
        {"to the latest shipment's warehouse", SHIPPED_TWICE "return #r a3", "returned PAID",
         "3 back a2@Y a1@X>Y at=300"},
        {"which need not be the last listed", PAID "ship #s a2@Y; ship #t a1; return #r a1",
         "returned PAID", "3 back a1@X at=100"},
        {"or where they really left", PAID "ship #s b1@Z known; return #r b1", "returned PAID",
         "2 back b1@Z at=100"},
        {"damaged ones, from two warehouses", SHIPPED_TWICE "return #r a4/d3", "returned PAID",
         "3 back a2@Y/d2 a2@X>Y/d1 at=300"},
        {"to a warehouse of the order's", PAID "ship #s b1; return #r b1@Y", "returned PAID",
         "2 back b1@X>Y at=100"},
        {"to another", PAID "ship; return #r a1@Z b1@Z", "locate @Z", "", .verdict = "DEDUCT 1"},
        {"which stock knows", PAID "ship #s b1; return #r b1@Z known", "returned PAID",
         "2 back b1@X>Z at=100"},
    };
    EACH (row, rows)
        expect_story(row);
}

Test(shipping, never_dates_a_return_before_its_shipment)
{
    static const struct story rows[] = {
        {"before the first", SHIPPED_TWICE "return #r a1@X at=199", "returned PAID",
         "3 back a1@X at=200"},
        {"it may be of the first", SHIPPED_TWICE "return #r a3@X at=250", "returned PAID",
         "3 back a3@X at=250"},
        {"one entered late may still be of the first",
         SHIPPED_TWICE "return #r a3@X; return #u a1 at=250", "returned PAID",
         "4 back a1@Y at=250"},
        {"one is of the second", SHIPPED_TWICE "return #r a3@X at=220; return #u a1 at=250",
         "returned PAID", "4 back a1@Y at=300"},
        {"a plain order's", PAID "ship now=200; return #r b1 at=199", "returned SHIPPED",
         "1 deduct at=200, 2 back b1@X at=200"},
        {"a minute ahead is now", SHIPPED_TWICE "return #r a1 at=60300", "returned PAID",
         "3 back a1@Y at=300"},
        {"further ahead", SHIPPED_TWICE "return #r a1 at=60301", "INVALID_ARGUMENT"},
    };
    EACH (row, rows)
        expect_story(row);
}
