#include "tests/unit/support/order_story.h"

SUITE(pay);

Test(pay, takes_a_new_payment_whenever_the_order_is_owing)
{
    static const struct story rows[] = {
        {"unpaid", UNPAID "pay #p", "paid PAID", "", .money = "70 of 70 paid", .verdict = "HOLD 0"},
        {"confirmed", UNPAID "confirm; pay #p now=1000", "paid PAID"},
        {"confirmed, and free of charge", "submit a1$0 =a1@X; confirm", "confirmed CONFIRMED",
         .money = "0 of 0 paid, owing"},
        {"shipped on account", UNPAID "confirm; ship; pay #p", "paid SHIPPED", "",
         .money = "70 of 70 paid"},
        {"grown", PAID "amend #c p1$1!; pay #q", "paid PAID", .money = "71 of 71 paid"},
        {"grown and shipped", PAID "confirm; amend #c p1$1!; ship; pay #q", "paid SHIPPED"},
        {"shrunk", PAID "amend #c -a1; pay #q", "ALREADY_PAID", .money = "70 of 60 paid"},
        {"grown back to what was paid", PAID "amend #c -a1; amend #d p1!; pay #q", "ALREADY_PAID"},
        {"a repeat pays nothing more", PAID "amend #c p1$1!; pay #p", "OK",
         .money = "70 of 71 paid, owing"},
        {"a repeat of an earlier one", PAID "amend #c p1$1!; pay #q; pay #p", "OK"},
        {"a refunded one stays refused", PAID "pay #q; amend #c p1$1!; pay #q", "ALREADY_PAID"},
        {"even with revive", PAID "pay #q; amend #c p1$1!; revive #q", "ALREADY_PAID"},
        {"grown and cancelled", PAID "amend #c p1$1!; cancel; pay #q", "ORDER_CLOSED",
         .money = "70 of 71 paid"},
    };
    EACH (row, rows)
        expect_story(row);
}

/* A first try has opened the journal, and recorded nothing else. */
#define REVIVING EXPIRED "revive #p; "
#define RELOCKED "applied=1 =a5@Y =b2@X"

Test(pay, revives_an_order_once_its_old_stock_is_free)
{
    static const struct story rows[] = {
        {"not expired", UNPAID "revive #p", "paid PAID", "", .verdict = "HOLD 0"},
        {"the expiry is written out first", EXPIRED "revive #p", "settle", "1 release",
         .verdict = "REPLAY 1"},
        {"it expires just now", UNPAID "revive #p now=1000", "expired EXPIRED, settle",
         "1 release"},
        {"stock is behind", REVIVING "revive #p applied=0", "settle", ""},
        {"a dead Amend still has a hold", REVIVING "revive #p applied=1 pending=amend:c",
         "refuses amend:c, settle"},
        {"stock has caught up", REVIVING "revive #p applied=1", "lock revive:p a5 b2"},
        {"its lines as amended", UNPAID "amend #c -a1 p1!; revive #p now=1000; revive #p applied=2",
         "lock revive:p a4 b2"},
        {"locked elsewhere", REVIVING "revive #p " RELOCKED, "paid PAID", "2 join=revive:p",
         "a5@Y b2@X", .money = "70 of 70 paid"},
        {"it expires no more", REVIVING "revive #p " RELOCKED "; ship now=5000", "shipped SHIPPED",
         "3 deduct at=5000"},
        {"a repeat", REVIVING "revive #p " RELOCKED "; revive #p ended", "OK"},
        {"nothing to lock", "submit p1!; revive #p now=1000", "expired EXPIRED, paid PAID",
         "1 release"},
        {"the hook is asked", REVIVING "revive #p " RELOCKED " hook",
         "show PAID version 3 of a5 b2"},
        {"and approves", REVIVING "revive #p " RELOCKED " approved=3", "paid PAID"},
        {"told ORDER_EXPIRED, it may still revive", REVIVING "pay #p; revive #p " RELOCKED,
         "paid PAID"},
    };
    EACH (row, rows)
        expect_story(row);
}

Test(pay, refuses_a_failed_revival_for_good)
{
    static const struct story rows[] = {
        {"a shortage, or the hook", REVIVING "revive #p " RELOCKED " refused", "ORDER_EXPIRED",
         "reminder", .money = "0 of 70 paid"},
        {"though the stock is back", REVIVING "revive #p applied=1 refused; revive #p " RELOCKED,
         "ORDER_EXPIRED"},
        {"another payment may try", REVIVING "revive #p refused; revive #q " RELOCKED, "paid PAID"},
        {"its hold has ended", REVIVING "revive #p applied=1 ended", "ORDER_EXPIRED"},
        {"stock is ahead", REVIVING "revive #p applied=2", "ORDER_EXPIRED"},
        {"cancelled after it expired", EXPIRED "cancel; revive #p", "ORDER_EXPIRED"},
        {"cancelled before", UNPAID "cancel; revive #p", "ORDER_CLOSED"},
        {"another payment has won", REVIVING "revive #q " RELOCKED "; revive #p " RELOCKED,
         "ALREADY_PAID", "reminder", "a5@Y b2@X"},
        {"though the order owes again",
         REVIVING "revive #p refused; revive #q " RELOCKED "; amend #c p1!; pay #p",
         "ORDER_EXPIRED"},
        {"a plain one too, once revived",
         REVIVING "pay #p; revive #q " RELOCKED "; amend #c p1!; revive #p", "ORDER_EXPIRED"},
    };
    EACH (row, rows)
        expect_story(row);
}
