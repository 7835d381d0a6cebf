#include "services/order/rules.h"

#include "lib/base/clock.h"
#include "tests/unit/support/messages.h"

SUITE(order_rules);

#define NOW (1000 * DAY_MS)
#define DUE (NOW + 500)
#define STATE(name) LS__ORDER_STATE__##name

static const char *name_of(Ls__OrderState state)
{
    return state == ORDER_ABSENT
               ? "none"
               : protobuf_c_enum_descriptor_get_value(&ls__order_state__descriptor, (int)state)
                     ->name;
}

static struct order order_in(Ls__OrderState state)
{
    struct order order = order_absent("o");
    if (state == ORDER_ABSENT)
        return order;
    order.content = BYTES("same");
    order.view.state = state;
    order.view.version = 1;
    order.view.expires_at_ms = DUE;
    order.view.payment_id = state == STATE(PAID) || state == STATE(SHIPPED) ? "paid" : "";
    return order;
}

/* The new state, the refusal, or "-" for an OK that changes nothing. */
static const char *apply(struct order *order, struct command command, int64_t now_ms)
{
    struct status outcome = {0};
    command.order_id = "o";
    order_expire_if_due(order, now_ms);
    int64_t version = order->view.version;
    bool is_changed = order_apply(order, &command, now_ms, &outcome);
    expect_number("versions", order->view.version - version, is_changed);
    const char *refusal = text_of("%s", *outcome.reason ? outcome.reason : code_name(outcome.code));
    if (!is_changed)
        return outcome.code == CODE_OK ? "-" : refusal;
    return outcome.code == CODE_OK ? text_of(">%s", name_of(order->view.state))
                                   : text_of("%s>%s", refusal, name_of(order->view.state));
}

Test(order_rules, answers_every_command_in_every_state)
{
    struct order same = order_absent("o");
    struct order other = same;
    same.content = BYTES("same");
    other.content = BYTES("other");
    /* The answers for: no row, UNPAID, PAID, SHIPPED, CANCELLED, EXPIRED, ABORTED. */
    const struct {
        const char *name;
        struct command command;
        const char *answers;
    } rows[] = {
        {"save", {COMMAND_SAVE, .draft = &same, .time_ms = 100}, ">UNPAID - - - - - ABORTED"},
        {"save other content",
         {COMMAND_SAVE, .draft = &other, .time_ms = 100},
         ">UNPAID ALREADY_EXISTS ALREADY_EXISTS ALREADY_EXISTS ALREADY_EXISTS ALREADY_EXISTS "
         "ABORTED"},
        {"refuse",
         {COMMAND_REFUSE, .draft = &same, .text = "no"},
         "HOOK_REFUSED>ABORTED - - - - - ABORTED"},
        {"repeat", {COMMAND_REPEAT, .draft = &same}, "UNAVAILABLE - - - - - ABORTED"},
        {"spent", {COMMAND_SPENT, .draft = &same}, "ABORTED>ABORTED - - - - - ABORTED"},
        {"pay",
         {COMMAND_PAY, .text = "paid"},
         "NOT_FOUND >PAID - - ORDER_CLOSED ORDER_EXPIRED ORDER_CLOSED"},
        {"another payment",
         {COMMAND_PAY, .text = "other"},
         "NOT_FOUND >PAID ALREADY_PAID ALREADY_PAID ORDER_CLOSED ORDER_EXPIRED ORDER_CLOSED"},
        {"extend",
         {COMMAND_EXTEND, .time_ms = DUE + 1},
         "NOT_FOUND >UNPAID ALREADY_PAID ALREADY_PAID ORDER_CLOSED ORDER_EXPIRED ORDER_CLOSED"},
        {"cancel",
         {COMMAND_CANCEL, .text = ""},
         ">ABORTED >CANCELLED >CANCELLED ALREADY_SHIPPED - - -"},
        {"ship",
         {COMMAND_SHIP},
         "NOT_FOUND NOT_PAID >SHIPPED - ORDER_CLOSED ORDER_CLOSED ORDER_CLOSED"},
        {"fence", {COMMAND_FENCE}, ">ABORTED - - - - - -"},
        {"expire", {COMMAND_EXPIRE}, "- - - - - - -"},
    };
    EACH (row, rows) {
        const char *answers = "";
        for (Ls__OrderState state = ORDER_ABSENT; state <= STATE(ABORTED); state++) {
            struct order order = order_in(state);
            answers = text_of("%s %s", answers, apply(&order, row->command, NOW));
        }
        expect_text(row->name, answers + 1, row->answers);
    }
}

Test(order_rules, keeps_to_its_times)
{
    static const struct {
        const char *name;
        Ls__OrderState state;
        struct command command;
        int64_t now_ms;
        const char *answer;
    } rows[] = {
        {"pay at the last moment", STATE(UNPAID), {COMMAND_PAY, .text = "p"}, DUE - 1, ">PAID"},
        {"pay as it closes", STATE(UNPAID), {COMMAND_PAY, .text = "p"}, DUE, "ORDER_EXPIRED"},
        {"a paid order never expires", STATE(PAID), {COMMAND_SHIP}, DUE, ">SHIPPED"},
        {"extend to the same time", STATE(UNPAID), {COMMAND_EXTEND, .time_ms = DUE}, NOW, "-"},
        {"extend to 30 days",
         STATE(UNPAID),
         {COMMAND_EXTEND, .time_ms = NOW + 30 * DAY_MS},
         NOW,
         ">UNPAID"},
        {"extend further",
         STATE(UNPAID),
         {COMMAND_EXTEND, .time_ms = NOW + 30 * DAY_MS + 1},
         NOW,
         "INVALID_ARGUMENT"},
        {"shipped 90 days ago",
         STATE(PAID),
         {COMMAND_SHIP, .time_ms = NOW - 90 * DAY_MS},
         NOW,
         ">SHIPPED"},
        {"shipped earlier",
         STATE(PAID),
         {COMMAND_SHIP, .time_ms = NOW - 90 * DAY_MS - 1},
         NOW,
         "INVALID_ARGUMENT"},
        {"a repeat's time has grown old", STATE(SHIPPED), {COMMAND_SHIP, .time_ms = 1}, NOW, "-"},
    };
    EACH (row, rows) {
        struct order order = order_in(row->state);
        expect_text(row->name, apply(&order, row->command, row->now_ms), row->answer);
    }
}

Test(order_rules, gives_each_state_its_verdict)
{
    static const struct {
        Ls__OrderState state;
        Ls__Verdict verdict;
        bool is_final;
    } rows[] = {
        {STATE(UNPAID), LS__VERDICT__HOLD, false},
        {STATE(PAID), LS__VERDICT__HOLD, false},
        {STATE(SHIPPED), LS__VERDICT__DEDUCT, true},
        {STATE(CANCELLED), LS__VERDICT__RELEASE, true},
        {STATE(EXPIRED), LS__VERDICT__RELEASE, true},
        {STATE(ABORTED), LS__VERDICT__RELEASE, true},
    };
    EACH (row, rows) {
        expect_number(name_of(row->state), order_verdict(row->state), row->verdict);
        expect_number(name_of(row->state), order_is_final(row->state), row->is_final);
    }
    cr_expect(!order_is_final(ORDER_ABSENT));
}

Test(order_rules, drafts_an_order_with_its_lines_as_sent)
{
    const Ls__SubmitRequest *request = message_from(
        &ls__submit_request__descriptor,
        "{'order_id':'o','customer_id':'c','currency':'GBP','note':'n','lines':[{'sku':'s','"
        "quantity':2,'unit_price':30},{'sku':'s','quantity':1,'unit_price':5}]}");
    Ls__Order view = order_draft(request, BYTES("content")).view;
    expect_text("texts",
                text_of("%s %s %s %s", view.order_id, view.customer_id, view.currency, view.note),
                "o c GBP n");
    expect_number("total", view.total, 65);
    cr_expect(view.state == ORDER_ABSENT && view.n_lines == 2 && view.lines == request->lines);
}
