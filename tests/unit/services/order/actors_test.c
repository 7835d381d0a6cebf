#include "tests/unit/support/order_story.h"

SUITE(actors);

#define BOUGHT "submit a5 =a5@X by=web; pay #p by=psp; "

static const char *or_dash(const char *actor)
{
    return actor && *actor ? actor : "-";
}

Test(actors, are_named_in_each_version_and_each_entry_that_they_cause)
{
    static const struct {
        const char *name, *commands, *versions, *entries;
    } rows[] = {
        {"a token with no name", PAID "ship", "- - -", ""},
        {"a plain order", BOUGHT "ship by=ann", "web psp ann", ""},
        {"a repeat", BOUGHT "pay #p by=ann", "web psp", ""},
        {"an expiry is nobody's", "submit a5 =a5@X by=web; pay #p now=1000 by=psp", "web -", ""},
        {"a part", BOUGHT "ship #s a2 by=ann", "web psp ann", "ann"},
        {"the shipment before a journal", BOUGHT "ship by=ann; return #r a1 by=bob",
         "web psp ann bob", "ann bob"},
        {"an unnamed shipment stays so", BOUGHT "ship; return #r a1 by=bob", "web psp - bob",
         "- bob"},
    };
    EACH (row, rows) {
        struct decision decision = story_play(&scratch, row->commands);
        struct order order = order_as_stored(&scratch, &decision.order);
        const char *text = "";
        for (size_t i = 0; i < order.versions.count; i++)
            text = joined(text, " ", or_dash(order.versions.items[i].actor));
        expect_text(row->name, text, row->versions);
        text = "";
        for (size_t i = 0; i < decision.entry_count; i++)
            text = joined(text, " ", or_dash(decision.entries[i].actor));
        expect_text(row->name, text, row->entries);
    }
}

Test(actors, go_to_stock_with_the_verdict_of_a_plain_shipment)
{
    struct decision decision = story_play(&scratch, BOUGHT "ship by=ann");
    struct order order = order_as_stored(&scratch, &decision.order);
    expect_text("shipped by", order_standing(&order).shipped_by, "ann");
}
