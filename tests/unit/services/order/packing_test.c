#include "services/order/store/packing.h"

#include "lib/codec/encode.h"
#include "services/order/wire.h"
#include "tests/unit/support/messages.h"
#include "tests/unit/support/order_story.h"

SUITE(order_packing);

/* As 0.2.0 stored 2 of a at 10, from X. */
#define OLD_CONTENT BYTES("\x0a\x01o\x12\x07\x0a\x01\x61\x10\x02\x18\x0a")
#define OLD_ALLOCATIONS BYTES("\x0a\x08\x0a\x01\x61\x12\x01X\x18\x02")

static const char *describe(const struct order *order)
{
    const char *text =
        text_of("%s withdrawn %d",
                packed_to_text(encode_to_arena(&scratch, &order_to_wire(&scratch, order)->base)),
                order->is_withdrawn);
    text = joined(text, " submitted ", lines_text(order->content.lines));
    for (size_t i = 0; i < order->content.warehouses.count; i++)
        text = joined(text, " from ", order->content.warehouses.items[i]);
    for (size_t i = 0; i < order->versions.count; i++) {
        const struct order_version *each = &order->versions.items[i];
        text = text_of("%s; %" PRId64 " %d %d %" PRId64 " %" PRId64 " %" PRId64 " %s '%.*s' %s %d",
                       text, each->number, each->kind, each->state, each->at_ms, each->time_ms,
                       each->total, each->id, (int)each->fingerprint.size,
                       each->fingerprint.size > 0 ? each->fingerprint.data : "", each->tracking,
                       each->has_taken_hold);
    }
    for (size_t i = 0; i < order->refusals.count; i++) {
        const struct order_refusal *each = &order->refusals.items[i];
        text = text_of("%s; %s '%.*s' %d %s %s", text, each->name, (int)each->fingerprint.size,
                       each->fingerprint.size > 0 ? each->fingerprint.data : "", each->code,
                       each->reason, each->message);
    }
    for (size_t i = 0; i < order->allocations.count; i++) {
        struct shipments each = order->allocations.items[i].shipments;
        text = text_of("%s; %" PRId64, text, each.latest);
        for (size_t j = 0; j < each.count; j++)
            text = text_of("%s %" PRId64 " at %" PRId64, text, each.units[j], each.at_ms[j]);
    }
    return text;
}

Test(order_packing, gives_back_all_that_the_rules_have_made)
{
    static const char *const stories[] = {
        "fence",
        "submit a2 d1$-5! from=Y from=X =a2@X/b1",
        UNPAID "extend at=2000 now=200; confirm now=300; cancel #c now=400",
        EXPIRED "pay #p; revive #q refused; cancel",
        EXPIRED "revive #p =a5@Y/b2 =b2@X",
        PAID "ship #s at=150 now=200",
        PAID "amend #c -a1 c1$7 p1! =c1@Y; amend #d b1 =b1@X refused; fence due=amend:e",
        PAID "ship #s a1 now=200; ship #t a2 b1@Z known now=300; return #r a2/d1 now=400",
    };
    EACH (story, stories) {
        struct order order = story_play(&scratch, *story).order;
        order.versions.items[order.versions.count - 1].tracking = "parcel";
        if (order.lines.count > 0)
            order.lines.items[0].reference = "bundle";
        struct order stored = order_as_stored(&scratch, &order);
        require_text(*story, describe(&stored), describe(&order));
    }
}

static struct order old_row(enum order_state state, int64_t version, const char *payment_id)
{
    return (struct order){"o",
                          state,
                          version,
                          .payment_id = payment_id,
                          "",
                          "",
                          .created_at_ms = 100,
                          1000,
                          .paid_at_ms = *payment_id ? 200 : 0,
                          state == ORDER_SHIPPED ? 250 : 0,
                          order_is_live(state) ? 0 : 300};
}

Test(order_packing, tells_a_row_with_no_life_from_its_columns)
{
    static const struct {
        enum order_state state;
        int64_t version;
        const char *payment_id, *history, *allocations;
    } rows[] = {
        {ORDER_UNPAID, 1, "", "created@100", "a2@X"},
        {ORDER_UNPAID, 3, "", "created@100 extended@100 extended@100", "a2@X"},
        {ORDER_PAID, 2, "p", "created@100 paid@200", "a2@X"},
        {ORDER_SHIPPED, 4, "p", "created@100 extended@100 paid@200 shipped@300", "a2@X/s2"},
        {ORDER_CANCELLED, 3, "p", "created@100 paid@200 cancelled@300", "a2@X"},
        {ORDER_EXPIRED, 2, "", "created@100 expired@300", "a2@X"},
        {ORDER_ABORTED, 1, "", "aborted@300", "a2@X"},
    };
    EACH (row, rows) {
        struct order order = old_row(row->state, row->version, row->payment_id);
        cr_assert(order_unpack(&scratch, OLD_CONTENT, OLD_ALLOCATIONS, BYTES(""), &order));
        const char *history = "";
        for (size_t i = 0; i < order.versions.count; i++) {
            const struct order_version *each = &order.versions.items[i];
            history = joined(history, " ",
                             text_of("%s@%" PRId64, after(event_routing_key(each->kind), "order."),
                                     each->at_ms));
            expect_number(row->history, each->number, (int64_t)i + 1);
        }
        expect_text(row->history, history, row->history);
        expect_text(row->history, lines_text(order.lines), "a2");
        expect_text(row->history, allocations_text(order.allocations), row->allocations);
        expect_number(row->history, order.total, 20);
        expect_number(row->history, order.paid_total, *row->payment_id ? 20 : 0);
        struct order stored = order_as_stored(&scratch, &order);
        require_text("written again", describe(&stored), describe(&order));
    }
}

Test(order_packing, lets_a_row_with_no_life_know_its_payment_and_take_a_return)
{
    struct order order = old_row(ORDER_SHIPPED, 3, "p");
    cr_assert(order_unpack(&scratch, OLD_CONTENT, OLD_ALLOCATIONS, BYTES(""), &order));
    struct decision pay =
        order_decide(&scratch, &order, &(struct command){COMMAND_PAY, "o", "p"}, 400);
    cr_expect(pay.refusal.code == CODE_OK && !pay.must_write);

    struct part part = {"a", 1, ""};
    struct command command = {COMMAND_RETURN, "o", "r", .time_ms = 249, .parts = {&part, 1}};
    struct decision back = order_decide(&scratch, &order, &command, 400);
    cr_assert(back.entry_count == 2);
    expect_text("the shipment", entry_text(&back.entries[0]), "1 deduct at=250");
    expect_text("the return", entry_text(&back.entries[1]), "2 back a1@X at=250");
}

Test(order_packing, reads_no_damaged_row)
{
    const struct {
        const char *name;
        struct bytes content, allocations, life;
        bool has_journal;
    } rows[] = {
        {"the content", BYTES("\xff"), OLD_ALLOCATIONS},
        {"the allocations", OLD_CONTENT, BYTES("\xff")},
        {"the life", OLD_CONTENT, OLD_ALLOCATIONS, BYTES("\xff")},
        {"an unknown kind of version", OLD_CONTENT, OLD_ALLOCATIONS, BYTES("\x0a\x02\x10\x63")},
        {"a refusal that is OK", OLD_CONTENT, OLD_ALLOCATIONS, BYTES("\x0a\x00\x12\x00")},
        {"a last version in another state", OLD_CONTENT, OLD_ALLOCATIONS, BYTES("\x0a\x02\x18\x01"),
         true},
        {"a journal, but no life", OLD_CONTENT, OLD_ALLOCATIONS, BYTES(""), true},
    };
    EACH (row, rows) {
        struct order order = old_row(ORDER_PAID, 2, "p");
        order.has_journal = row->has_journal;
        expect_number(row->name,
                      order_unpack(&scratch, row->content, row->allocations, row->life, &order),
                      false);
    }
}
