#include "services/release-worker/round.h"

#include "tests/unit/support/messages.h"

SUITE(round);

static const struct reminder *add(struct round *round, struct bytes body)
{
    round_add(round, &(struct mq_delivery){round->reminders->len + 1, body});
    return round->reminders->pdata[round->reminders->len - 1];
}

static void expect_parked(const char *name, struct round *round, struct bytes body,
                          const char *reason)
{
    const GArray *parked = round_parked(round);
    cr_assert(parked->len == 1, "%s: %u are parked", name, parked->len);
    const struct mq_message *message = (const struct mq_message *)parked->data;
    expect_bytes(name, message->body, body);
    expect_text(name, message->routing_key, "stock.parked.queue");
    cr_expect(message->is_mandatory && strstr(message->header_value, reason), "%s: %s", name,
              message->header_value);
}

static struct bytes with_empty_ids(uint16_t count)
{
    GString *body = g_string_new("\x81\xa9order_ids\xdc");
    g_string_append_c(g_string_append_c(body, (char)(count >> 8U)), (char)count);
    for (size_t i = 0; i < count; i++)
        g_string_append_c(body, '\xa0');
    struct bytes copy = arena_bytes(&scratch, (struct bytes){body->str, body->len});
    g_string_free(body, true);
    return copy;
}

Test(round, parks_a_message_that_it_cannot_read_whole)
{
    const struct {
        const char *name;
        struct bytes body;
        const char *reason;
    } rows[] = {
        {"empty", BYTES(""), "is empty"},
        {"JSON", BYTES("{\"order_ids\":[\"o\"]}"), "not one msgpack value"},
        {"a huge claim", BYTES("\xdd\x04\0\0\0"), "cut short"},
        {"no ids", packed_from("{'order_id':'o'}"), "no order_ids"},
        {"too many ids", with_empty_ids(50001), "more than 50000 order_ids"},
        {"a number for an id", packed_from("{'order_ids':['o',1]}"), "order_ids[1] must be"},
    };
    EACH (row, rows) {
        struct round round;
        round_begin(&round);
        const struct reminder *reminder = add(&round, row->body);
        expect_number(row->name, round.checks->len, 0);
        expect_parked(row->name, &round, row->body, row->reason);
        expect_number(row->name, reminder_is_finished(reminder, false), false);
        expect_number(row->name, reminder_is_finished(reminder, true), true);
        round_end(&round);
    }
}

Test(round, parks_only_a_malformed_id)
{
    struct round round;
    round_begin(&round);
    const struct reminder *reminder = add(&round, packed_from("{'order_ids':['o',' x',' x']}"));
    expect_number("the good id", reminder->checks[0]->fate, FATE_OPEN);
    expect_number("while the message will come again", round_parked(&round)->len, 0);
    reminder->checks[0]->fate = FATE_DONE;
    expect_parked("the bad id", &round, packed_from("{'order_ids':[' x']}"), "a space");
    round_end(&round);
}

Test(round, checks_an_id_once_and_acks_when_all_of_a_message_is_safe)
{
    static const struct {
        const char *name;
        enum fate fate;
        bool is_parked, is_finished;
    } rows[] = {
        {"done", FATE_DONE, false, true},
        {"open", FATE_OPEN, true, false},
        {"parked", FATE_PARK, true, true},
        {"the parking failed", FATE_PARK, false, false},
    };
    struct round round;
    round_begin(&round);
    const struct reminder *one = add(&round, packed_from("{'order_ids':['a'],'new_field':1}"));
    const struct reminder *both = add(&round, packed_from("{'order_ids':['a','b']}"));
    expect_number("checks", round.checks->len, 2);
    one->checks[0]->fate = FATE_DONE;
    EACH (row, rows) {
        both->checks[1]->fate = row->fate;
        expect_number(row->name, reminder_is_finished(both, row->is_parked), row->is_finished);
        expect_number(row->name, reminder_is_finished(one, row->is_parked), true);
    }
    round_end(&round);
}

Test(round, parks_an_order_for_any_reminder_but_that_of_an_owed_entry)
{
    static const struct {
        const char *routing_key;
        unsigned parked;
    } rows[] = {{"stock.release.order", 1}, {"stock.release.owed", 0}};
    EACH (row, rows) {
        struct round round;
        round_begin(&round);
        round_add(&round, &(struct mq_delivery){1, packed_from("{'order_ids':['o']}"),
                                                .routing_key = row->routing_key});
        const struct reminder *reminder = round.reminders->pdata[0];
        *reminder->checks[0] = (struct check){"o", FATE_PARK, "contradicted"};
        expect_number(row->routing_key, round_parked(&round)->len, row->parked);
        expect_number(row->routing_key, reminder_is_finished(reminder, true), true);
        round_end(&round);
    }
}
