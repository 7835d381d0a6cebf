#include "services/order/rules/decide.h"

#include "lib/base/clock.h"
#include "services/order/requests.h"
#include "services/order/wire.h"
#include "tests/unit/support/messages.h"

SUITE(order_rules);

#define NOW (1000 * DAY_MS)
#define DUE (NOW + 500)

static struct allocation goods = {"s", "w", 1};
static struct line line = {"s", 1, .reference = ""};
static const struct content same = {{&line, 1}, "", "", "same"};
static const struct content other = {{&line, 1}, "", "", "other"};

static const char *name_of(enum order_state state)
{
    return protobuf_c_enum_descriptor_get_value(&ls__order_state__descriptor, (int)state)->name;
}

static struct decision decide(enum order_state state, struct command command, int64_t now_ms)
{
    struct order order = order_absent("o");
    if (state != ORDER_ABSENT) {
        order.content = same;
        order.lines = same.lines;
        order.allocations = (struct allocations){&goods, 1};
        order.state = state;
        order.version = 1;
        order.expires_at_ms = DUE;
        order.payment_id = state == ORDER_PAID || state == ORDER_SHIPPED ? "paid" : "";
        order.confirmed_at_ms = state == ORDER_CONFIRMED;
    }
    if (*order.payment_id) {
        static struct order_version payment = {EVENT_PAID, .id = "paid"};
        order.versions = (struct order_versions){&payment, 1};
    }
    command.order_id = "o";
    command.id = command.id ? command.id : "";
    command.findings.allocations = (struct allocations){&goods, 1};
    return order_decide(&scratch, &order, &command, now_ms);
}

/* Any refusal, and the state after each event; or "-" for an OK that changes nothing. */
static const char *apply(enum order_state state, struct command command, int64_t now_ms)
{
    struct decision decision = decide(state, command, now_ms);
    const struct status *refusal = &decision.refusal;
    const char *text = text_of("%s", *refusal->reason ? refusal->reason : code_name(refusal->code));
    if (refusal->code == CODE_OK)
        text = decision.need == NEED_LOCK ? "lock" : "";
    for (size_t i = 0; i < decision.event_count; i++)
        text = text_of("%s>%s", text, name_of(decision.events[i].order.state));
    expect_number("reminder", decision.needs_reminder,
                  decision.event_count > 0 && decision.order.closed_at_ms > 0);
    return *text ? text : "-";
}

Test(order_rules, answers_every_command_in_every_state)
{
    /* The answers for: no row, UNPAID, PAID, SHIPPED, CANCELLED, EXPIRED, ABORTED, CONFIRMED. */
    const struct {
        const char *name;
        struct command command;
        const char *answers;
    } rows[] = {
        {"save",
         {COMMAND_SUBMIT, .content = &same, 100, .findings.growth = GROWTH_LOCKED},
         ">UNPAID - - - - - ABORTED -"},
        {"save other content",
         {COMMAND_SUBMIT, .content = &other, 100, .findings.growth = GROWTH_LOCKED},
         ">UNPAID ALREADY_EXISTS ALREADY_EXISTS ALREADY_EXISTS ALREADY_EXISTS ALREADY_EXISTS "
         "ABORTED ALREADY_EXISTS"},
        {"refuse",
         {COMMAND_SUBMIT, .content = &same,
          .findings = {.growth = GROWTH_LOCKED, .obstacle = "no"}},
         "HOOK_REFUSED>ABORTED - - - - - ABORTED -"},
        {"repeat", {COMMAND_SUBMIT, .content = &same}, "lock - - - - - ABORTED -"},
        {"spent",
         {COMMAND_SUBMIT, .content = &same, .findings.growth = GROWTH_ENDED},
         "ABORTED>ABORTED - - - - - ABORTED -"},
        {"pay",
         {COMMAND_PAY, .id = "paid"},
         "NOT_FOUND >PAID - - ORDER_CLOSED ORDER_EXPIRED ORDER_CLOSED >PAID"},
        {"another payment",
         {COMMAND_PAY, .id = "other"},
         "NOT_FOUND >PAID ALREADY_PAID ALREADY_PAID ORDER_CLOSED ORDER_EXPIRED ORDER_CLOSED >PAID"},
        {"extend",
         {COMMAND_EXTEND, .time_ms = DUE + 1},
         "NOT_FOUND >UNPAID ALREADY_PAID ALREADY_PAID ORDER_CLOSED ORDER_EXPIRED ORDER_CLOSED -"},
        {"confirm",
         {COMMAND_CONFIRM},
         "NOT_FOUND >CONFIRMED >PAID - ORDER_CLOSED ORDER_EXPIRED ORDER_CLOSED -"},
        {"cancel",
         {COMMAND_CANCEL, .reason = ""},
         ">ABORTED >CANCELLED >CANCELLED ALREADY_SHIPPED - - - >CANCELLED"},
        {"ship",
         {COMMAND_SHIP},
         "NOT_FOUND NOT_PAID >SHIPPED - ORDER_CLOSED ORDER_CLOSED ORDER_CLOSED >SHIPPED"},
        {"amend",
         {COMMAND_AMEND, .id = "c", .add = {&line, 1}},
         "NOT_FOUND lock lock ALREADY_SHIPPED ORDER_CLOSED ORDER_EXPIRED ORDER_CLOSED lock"},
        {"fence", {COMMAND_FENCE}, ">ABORTED - - - - - - -"},
        {"expire", {COMMAND_EXPIRE}, "- - - - - - - -"},
    };
    EACH (row, rows) {
        const char *answers = "";
        for (enum order_state state = ORDER_ABSENT; state < ORDER_STATE_COUNT; state++)
            answers = text_of("%s %s", answers, apply(state, row->command, NOW));
        expect_text(row->name, answers + 1, row->answers);
    }
}

Test(order_rules, keeps_to_its_times)
{
    static const struct {
        const char *name;
        enum order_state state;
        struct command command;
        int64_t now_ms;
        const char *answer;
    } rows[] = {
        {"pay at the last moment", ORDER_UNPAID, {COMMAND_PAY, .id = "p"}, DUE - 1, ">PAID"},
        {"pay as it closes", ORDER_UNPAID, {COMMAND_PAY, .id = "p"}, DUE, "ORDER_EXPIRED>EXPIRED"},
        {"a paid order never expires", ORDER_PAID, {COMMAND_SHIP}, DUE, ">SHIPPED"},
        {"nor does a confirmed one", ORDER_CONFIRMED, {COMMAND_EXPIRE}, DUE, "-"},
        {"extend to the same time", ORDER_UNPAID, {COMMAND_EXTEND, .time_ms = DUE}, NOW, "-"},
        {"extend to 30 days",
         ORDER_UNPAID,
         {COMMAND_EXTEND, .time_ms = NOW + 30 * DAY_MS},
         NOW,
         ">UNPAID"},
        {"extend further",
         ORDER_UNPAID,
         {COMMAND_EXTEND, .time_ms = NOW + 30 * DAY_MS + 1},
         NOW,
         "INVALID_ARGUMENT"},
        {"shipped 90 days ago",
         ORDER_PAID,
         {COMMAND_SHIP, .time_ms = NOW - 90 * DAY_MS},
         NOW,
         ">SHIPPED"},
        {"shipped earlier",
         ORDER_PAID,
         {COMMAND_SHIP, .time_ms = NOW - 90 * DAY_MS - 1},
         NOW,
         "INVALID_ARGUMENT"},
        {"a repeat's time has grown old", ORDER_SHIPPED, {COMMAND_SHIP, .time_ms = 1}, NOW, "-"},
    };
    EACH (row, rows)
        expect_text(row->name, apply(row->state, row->command, row->now_ms), row->answer);
}

Test(order_rules, dates_a_shipment_by_the_clock_of_the_counts)
{
    static const struct {
        const char *name;
        int64_t given_ms, offset_ms, shipped_at_ms;
    } rows[] = {
        {"now, with stock ahead", 0, HOUR_MS, NOW + HOUR_MS},
        {"now, with stock behind", 0, -HOUR_MS, NOW - HOUR_MS},
        {"a time that stock has passed", NOW + MINUTE_MS + 1, HOUR_MS, NOW + MINUTE_MS + 1},
    };
    EACH (row, rows) {
        struct command ship = {COMMAND_SHIP, .time_ms = row->given_ms,
                               .stock_clock_offset_ms = row->offset_ms};
        expect_number(row->name, decide(ORDER_PAID, ship, NOW).order.shipped_at_ms,
                      row->shipped_at_ms);
    }
}

Test(order_rules, gives_each_state_its_verdict)
{
    static const struct {
        enum order_state state;
        enum verdict verdict;
    } rows[] = {
        {ORDER_UNPAID, VERDICT_HOLD},     {ORDER_PAID, VERDICT_HOLD},
        {ORDER_SHIPPED, VERDICT_DEDUCT},  {ORDER_CANCELLED, VERDICT_RELEASE},
        {ORDER_EXPIRED, VERDICT_RELEASE}, {ORDER_ABORTED, VERDICT_RELEASE},
        {ORDER_CONFIRMED, VERDICT_HOLD},
    };
    EACH (row, rows)
        expect_number(name_of(row->state),
                      standing_verdict((struct standing){row->state, .has_goods = true}),
                      row->verdict);
}

/* Whether it is valid or not. */
static struct content content_of(const char *json)
{
    struct command command;
    struct status status;
    read_submit(&scratch, message_from(&ls__submit_request__descriptor, json), &command, &status);
    return *command.content;
}

Test(order_rules, tells_contents_apart_by_every_field)
{
    static const char *const requests[] = {
        "{'lines':[{'sku':'s','quantity':2,'unit_price':30}]}",
        "{'lines':[{'sku':'S','quantity':2,'unit_price':30}]}",
        "{'lines':[{'sku':'s','quantity':3,'unit_price':30}]}",
        "{'lines':[{'sku':'s','quantity':2,'unit_price':31}]}",
        "{'lines':[{'sku':'s','quantity':2,'unit_price':30,'no_stock':true}]}",
        "{'lines':[{'sku':'s','quantity':2,'unit_price':30,'reference':'x'}]}",
        "{}",
        "{'customer_id':'x'}",
        "{'currency':'x'}",
        "{'note':'x'}",
        "{'pay_window_ms':100}",
        "{'warehouses':['x']}",
        "{'warehouses':['y']}",
        "{'warehouses':['x','y']}",
    };
    EACH (left, requests) {
        EACH (right, requests) {
            struct content a = content_of(*left);
            struct content b = content_of(*right);
            expect_number(text_of("%s and %s", *left, *right), contents_equal(&a, &b),
                          left == right);
        }
    }
}

Test(order_rules, shows_an_order_with_its_lines_as_sent)
{
    struct content content =
        content_of("{'customer_id':'c','currency':'GBP','note':'n','lines':[{'sku':'s','"
                   "quantity':2,'unit_price':30},{'sku':'s','quantity':1,'unit_price':5}]}");
    struct command submit = {COMMAND_SUBMIT, .content = &content, .findings.growth = GROWTH_LOCKED};
    struct order order = decide(ORDER_ABSENT, submit, NOW).order;
    const Ls__Order *shown = order_to_wire(&scratch, &order);
    expect_text(
        "texts",
        text_of("%s %s %s %s", shown->order_id, shown->customer_id, shown->currency, shown->note),
        "o c GBP n");
    expect_number("total", shown->total, 65);
    expect_number("lines", (int64_t)shown->n_lines, 2);
}
