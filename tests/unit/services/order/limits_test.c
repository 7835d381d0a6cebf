#include "tests/unit/support/order_story.h"

SUITE(order_limits);

struct limit_case {
    /* `before` comes first, and `command` after 499 of something, or 500. */
    const char *name, *before, *command, *below_the_limit, *at_the_limit;
};

/* `filler` lacks only its number. `before` has made `done` of them. */
static void expect_both_sides(const struct limit_case *row, const char *filler, int64_t done)
{
    g_autoptr(GString) commands = g_string_new(row->before);
    for (; done < 499; done++)
        g_string_append_printf(commands, "%s%" PRId64 "; ", filler, done);
    expect_story(&(struct story){row->name, text_of("%s%s", commands->str, row->command),
                                 row->below_the_limit});
    expect_story(&(struct story){
        row->name, text_of("%s%s499; %s", commands->str, filler, row->command), row->at_the_limit});
    scratch_clear();
}

Test(order_limits, takes_500_changes_and_can_always_end)
{
    static const struct limit_case rows[] = {
        {"amend", PAID "confirm; ", "amend #c -a1", "amended PAID", "TOO_MANY_CHANGES"},
        {"growth locks nothing", PAID "confirm; ", "amend #c a1", "lock amend:c a1",
         "TOO_MANY_CHANGES"},
        {"a repeat", PAID "amend #c -a1; ", "amend #c -a1", "OK", "OK"},
        {"extend", UNPAID, "extend at=2000", "extended UNPAID", "TOO_MANY_CHANGES"},
        {"confirm", UNPAID, "confirm", "confirmed CONFIRMED", "TOO_MANY_CHANGES"},
        {"a part", PAID "confirm; ", "ship #s a1", "partly_shipped PAID", "TOO_MANY_CHANGES"},
        {"a return", PAID "ship #s a1; ", "return #r a1", "returned PAID", "TOO_MANY_CHANGES"},
        {"the rest", PAID "confirm; ", "ship", "shipped SHIPPED", "shipped SHIPPED"},
        {"the rest, from elsewhere", PAID "confirm; ", "ship #s a5@X b2", "shipped SHIPPED",
         "shipped SHIPPED"},
        {"dropping the rest", PAID "ship #s a1; ", "amend #c -a4 -b2", "amended SHIPPED",
         "amended SHIPPED"},
        {"all but a unit", PAID "ship #s a1; ", "amend #c -a4 -b1", "amended PAID",
         "TOO_MANY_CHANGES"},
        {"pay", UNPAID, "pay #p", "paid PAID", "paid PAID"},
        {"cancel", UNPAID, "cancel", "cancelled CANCELLED", "cancelled CANCELLED"},
        {"expiry", UNPAID, "expire now=1000", "expired EXPIRED", "expired EXPIRED"},
        {"a revival", UNPAID, "expire now=1000; revive #p =a5@X =b2@X", "paid PAID", "paid PAID"},
    };
    EACH (row, rows)
        expect_both_sides(row, "amend -b1 b1 #",
                          story_play(&scratch, text_of("%sexpire", row->before)).order.version - 1);
}

/* Past the limit no refusal is recorded, so nothing may be possible that would undo one. */
Test(order_limits, records_500_refusals_and_then_cannot_grow)
{
    static const struct limit_case rows[] = {
        {"amend", PAID, "amend #c p1!", "amended PAID", "TOO_MANY_CHANGES"},
        {"the last that is recorded", PAID, "pay #q; amend #c p1!; pay #q", "ALREADY_PAID",
         "ALREADY_PAID"},
        {"a hold that is not due", PAID "amend #c b1; ", "fence pending=amend:c", "OK",
         "refuses amend:c"},
        {"its Amend", PAID "amend #c b1; ", "amend #c b1 =b1@X", "amended PAID",
         "TOO_MANY_CHANGES"},
        {"a hold that is taken", PAID "amend #c b1 =b1@X; ", "fence due=amend:c", "OK", "OK"},
        {"a revival", EXPIRED, "revive #p =a5@X =b2@X", "paid PAID", "ORDER_EXPIRED"},
        {"dropping the rest", PAID "ship #s a1; ", "amend #c -a4 -b2 p1$60!", "amended SHIPPED",
         "amended SHIPPED"},
        {"for a higher total", PAID "ship #s a1; ", "amend #c -a4 -b2 p1$61!", "amended SHIPPED",
         "TOO_MANY_CHANGES"},
        {"a debt is still paid", PAID "amend #c p1!; ", "pay #q", "paid PAID", "paid PAID"},
        {"a part still ships", PAID, "ship #s a1", "partly_shipped PAID", "partly_shipped PAID"},
    };
    EACH (row, rows)
        expect_both_sides(row, "fence due=amend:", 0);
}

Test(order_limits, grows_to_2000_lines)
{
    const char *submit = text_of("submit%s", repeat(" p1!", 1999));
    expect_story(&(struct story){"2,000", text_of("%s; amend #c q1!", submit), "amended UNPAID"});
    expect_story(
        &(struct story){"2,001", text_of("%s; amend #c q1! q1!", submit), "INVALID_ARGUMENT"});
}
