#include "lib/outbox/merge.h"

#include "tests/unit/support/messages.h"

SUITE(merge);

static struct mq_message message_of(const char *key, const char *json)
{
    return (struct mq_message){"exchange", key, packed_from(json)};
}

Test(merge, joins_what_goes_the_same_way_in_its_order)
{
    const struct mq_message messages[] = {
        message_of("paid", "{'orders':[{'id':1},{'id':2}]}"),
        {"another exchange", "paid", packed_from("{'orders':[{'id':1}]}")},
        message_of("paid", "{'orders':[{'id':3}]}"),
    };
    struct merged merged = merge_messages(&scratch, messages, 3);
    cr_assert(merged.count == 2);
    expect_text("paid", packed_to_text(merged.messages[0].body),
                "{'orders':[{'id':1},{'id':2},{'id':3}]}");
    expect_text("its key", merged.messages[0].routing_key, "paid");
    expect_bytes("the other", merged.messages[1].body, messages[1].body);
    cr_expect(merged.carriers[0] == 0 && merged.carriers[1] == 1 && merged.carriers[2] == 0);
}

Test(merge, leaves_alone_what_differs_or_would_not_fit)
{
    const struct mq_message usual = message_of("key", "{'ids':[1]}");
    const struct {
        const char *name;
        struct mq_message other;
        size_t count;
    } rows[] = {
        {"the same", usual, 1},
        {"another exchange", {"other", "key", usual.body}, 2},
        {"another delay", {"exchange", "key", usual.body, .expiration_ms = 5}, 2},
        {"mandatory", {"exchange", "key", usual.body, .is_mandatory = true}, 2},
        {"a header", {"exchange", "key", usual.body, .header_name = "why"}, 2},
        {"damaged", {"exchange", "key", {usual.body.data, usual.body.size - 1}}, 2},
        {"another name", message_of("key", "{'orders':[1]}"), 2},
        {"two fields", message_of("key", "{'ids':[1],'more':1}"), 2},
        {"no list", message_of("key", "{'ids':1}"), 2},
        {"large", message_of("key", text_of("{'ids':[%s]}", string_of(MERGE_SMALL_SIZE))), 2},
        {"the last item", message_of("key", text_of("{'ids':%s}", list_of("1", 999))), 1},
        {"an item more", message_of("key", text_of("{'ids':%s}", list_of("1", 1000))), 2},
    };
    EACH (row, rows) {
        struct merged merged =
            merge_messages(&scratch, (struct mq_message[]){usual, row->other}, 2);
        expect_number(row->name, (int64_t)merged.count, (int64_t)row->count);
        if (merged.count == 2)
            expect_bytes(row->name, merged.messages[1].body, row->other.body);
    }
}

Test(merge, lets_nothing_overtake_a_message_that_stays_alone)
{
    const struct mq_message small = message_of("key", "{'ids':[1]}");
    const struct mq_message messages[] = {small, message_of("key", "{'ids':2}"), small, small};
    struct merged merged = merge_messages(&scratch, messages, 4);
    cr_assert(merged.count == 3);
    expect_text("the last", packed_to_text(merged.messages[2].body), "{'ids':[1,1]}");
}

Test(merge, never_puts_a_payment_before_its_order)
{
    const struct mq_message messages[] = {
        message_of("paid", "{'orders':['x']}"),
        message_of("created", "{'orders':['y']}"),
        message_of("paid", "{'orders':['y']}"),
    };
    cr_expect(merge_messages(&scratch, messages, 3).count == 3);
}
