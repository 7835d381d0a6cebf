#include "tests/unit/support/order_story.h"

SUITE(fence);

Test(fence, refuses_a_hold_that_is_due_or_can_never_be_taken)
{
    static const struct story rows[] = {
        {"not due", PAID "amend #c b1; fence pending=amend:c", "OK"},
        {"due", PAID "amend #c b1; fence pending=amend:d due=amend:c", "refuses amend:c"},
        {"taken, but not yet replayed", PAID "amend #c b1 =b1@X; fence due=amend:c", "OK"},
        {"taken, and then cancelled", PAID "amend #c b1 =b1@X; cancel; fence due=amend:c", "OK"},
        {"refused by the hook",
         PAID "amend #c b1; amend #c b1 =b1@X refused; fence pending=amend:c", "refuses amend:c"},
        {"its id has gone to a removal", PAID "amend #c b1; amend #c -a1; fence pending=amend:c",
         "refuses amend:c"},
        {"or to a shipment", PAID "amend #c b1; ship #c a1; fence pending=amend:c",
         "refuses amend:c"},
        {"cancelled", PAID "amend #c b1; cancel; fence pending=amend:c", "refuses amend:c"},
        {"shipped", PAID "amend #c b1; ship; fence pending=amend:c", "refuses amend:c"},
        {"expiring just now", UNPAID "amend #c b1; fence pending=amend:c now=1000",
         "expired EXPIRED, refuses amend:c", "1 release"},
        {"no order", "fence pending=amend:c", "aborted ABORTED, refuses amend:c", "1 release"},
        {"a revival, not due", EXPIRED "revive #p; fence pending=revive:p", "OK"},
        {"after a plain Pay of its id", EXPIRED "pay #p; revive #p; fence pending=revive:p", "OK"},
        {"a revival, due", EXPIRED "revive #p; fence due=revive:p", "refuses revive:p"},
        {"cancelled meanwhile", EXPIRED "revive #p; cancel; fence pending=revive:p",
         "refuses revive:p"},
        {"the winner and the loser",
         EXPIRED "revive #q =a5@X =b2@X; fence due=revive:q pending=revive:p", "refuses revive:p"},
        {"an Amend with the payment's id", EXPIRED "revive #p =a5@X =b2@X; fence due=amend:p",
         "refuses amend:p"},
    };
    EACH (row, rows)
        expect_story(row);
}

Test(fence, decides_the_change_that_it_overtakes)
{
    static const struct story rows[] = {
        {"left to its Amend", PAID "fence pending=amend:c; amend #c b1 =b1@X", "amended PAID"},
        {"a slow Amend", PAID "fence due=amend:c; amend #c b1 =b1@X", "ABORTED", "reminder",
         "a3@X a2@Y b2@X"},
        {"its repeat locks nothing", PAID "fence due=amend:c; amend #c b1", "ABORTED"},
        {"another Amend", PAID "fence due=amend:c; amend #d b1", "lock amend:d b1"},
        {"an Amend from before a revival",
         EXPIRED "fence pending=amend:c; revive #p =a5@X =b2@X; amend #c b1 =b1@X",
         "ORDER_EXPIRED"},
        {"a slow revival", EXPIRED "fence due=revive:p; revive #p =a5@X =b2@X", "ORDER_EXPIRED"},
        {"after a plain Pay of its id", EXPIRED "pay #p; fence due=revive:p; revive #p =a5@X =b2@X",
         "ORDER_EXPIRED"},
        {"an accepted removal stays so",
         PAID "amend #c b1; amend #c -a1; fence due=amend:c; amend #c -a1", "OK"},
        {"so does a payment that took no hold",
         EXPIRED "revive #q =a5@X =b2@X; amend #c p1!; revive #p; fence due=revive:p; revive #p",
         "OK"},
    };
    EACH (row, rows)
        expect_story(row);
}
