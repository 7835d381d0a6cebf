#include "services/cli/recover/plan.h"

#include "tests/unit/support/messages.h"

SUITE(plan);

#define GOODS(quantity, shipped, returned)                                                         \
    "'allocations':[{'sku':'s','warehouse':'w','quantity':" #quantity ",'shipped':" #shipped       \
    ",'returned':" #returned "}]"
#define ORDER(state, length, goods) "{'state':'" #state "','journal_length':" #length "," goods "}"
#define STOCK(state, applied, goods) "{'state':'" #state "','applied':" #applied "," goods "}"
#define WHOLE GOODS(5, 0, 0)
#define PART GOODS(5, 2, 0)
#define GONE GOODS(5, 5, 0)
#define BACK GOODS(5, 5, 1)
#define PENDING GOODS(6, 0, 0) ",'pending_holds':[{'name':'amend:c'}],'pending_units':[1]"

static struct pair pair_of(const char *order, const char *reservation)
{
    return (struct pair){"o", order ? message_from(&ls__order__descriptor, order) : NULL,
                         reservation ? message_from(&ls__reservation__descriptor, reservation)
                                     : NULL};
}

static const char *describe(const struct plan *plan)
{
    static const char *const actions[] = {"restate", "replay", "cancel", "ask"};
    return plan ? text_of("%s %s%s", plan->kind, actions[plan->action],
                          plan->blocks ? " blocks" : "")
                : "";
}

Test(plan, follows_the_order_and_asks_where_stock_knows_more)
{
    static const struct {
        const char *name, *order, *reservation, *plan;
    } rows[] = {
        {"live, and agreed", ORDER(PAID, 0, WHOLE), STOCK(LOCKED, 0, WHOLE), ""},
        {"shipped, and agreed", ORDER(SHIPPED, 1, GONE), STOCK(DEDUCTED, 1, GONE), ""},
        {"void, and forgotten", ORDER(EXPIRED, 1, WHOLE), NULL, ""},
        {"void after changes, and forgotten", ORDER(CANCELLED, 2, WHOLE), NULL,
         "OUT_OF_STEP restate blocks"},
        {"a forgotten lock", ORDER(PAID, 0, WHOLE), NULL, "STOCK_BEHIND restate blocks"},
        {"a forgotten plain shipment", ORDER(SHIPPED, 1, GONE), NULL,
         "STOCK_BEHIND restate blocks"},
        {"a forgotten return", ORDER(SHIPPED, 2, BACK), NULL, "STOCK_BEHIND replay blocks"},
        {"a missed shipment", ORDER(PAID, 1, PART), STOCK(LOCKED, 0, WHOLE),
         "STOCK_BEHIND replay blocks"},
        {"a missed release", ORDER(CANCELLED, 1, WHOLE), STOCK(LOCKED, 0, WHOLE),
         "STOCK_BEHIND restate blocks"},
        {"interrupted after the replay", ORDER(PAID, 1, PART), STOCK(DEDUCTED, 1, GOODS(2, 2, 0)),
         "STOCK_BEHIND restate blocks"},
        {"a shipment under another number", ORDER(PAID, 2, GOODS(4, 2, 0)), STOCK(LOCKED, 1, PART),
         "STOCK_BEHIND restate blocks"},
        {"a pending hold", ORDER(PAID, 0, WHOLE), STOCK(LOCKED, 0, PENDING),
         "PENDING_HOLD ask blocks"},
        {"revived, and the payment lost", ORDER(UNPAID, 0, WHOLE), STOCK(LOCKED, 2, WHOLE),
         "LOST_REVIVAL ask blocks"},
        {"revived, and paid again", ORDER(PAID, 0, WHOLE), STOCK(LOCKED, 2, WHOLE),
         "OUT_OF_STEP restate blocks"},

        {"a lost live order", NULL, STOCK(LOCKED, 0, WHOLE), "LOST_ORDER ask blocks"},
        {"a lost shipped order", NULL, STOCK(DEDUCTED, 1, GONE), "LOST_ORDER ask"},
        {"a lost void order", NULL, STOCK(RELEASED, 1, WHOLE), "UNFENCED cancel"},
        {"a lost expiry", ORDER(UNPAID, 0, WHOLE), STOCK(RELEASED, 1, WHOLE), "LAPSED cancel"},
        {"a lost cancel", ORDER(PAID, 0, WHOLE), STOCK(RELEASED, 1, WHOLE),
         "LOST_CANCEL ask blocks"},
        {"a lost shipment", ORDER(UNPAID, 0, WHOLE), STOCK(DEDUCTED, 1, GONE),
         "LOST_CHANGES ask blocks"},
        {"a lost amendment", ORDER(PAID, 0, WHOLE), STOCK(LOCKED, 1, GOODS(4, 0, 0)),
         "LOST_CHANGES ask blocks"},
        {"another change in a shipment's place", ORDER(PAID, 1, GOODS(4, 0, 0)),
         STOCK(LOCKED, 1, PART), "LOST_CHANGES ask blocks"},
        {"shipped units amended away", ORDER(PAID, 1, GOODS(3, 0, 0)), STOCK(LOCKED, 1, PART),
         "LOST_MOVEMENT ask"},
        {"a lost revival", ORDER(EXPIRED, 1, WHOLE), STOCK(LOCKED, 2, WHOLE),
         "LOST_REVIVAL ask blocks"},
        {"that has shipped", ORDER(EXPIRED, 1, WHOLE), STOCK(DEDUCTED, 3, GONE),
         "LOST_REVIVAL ask"},
        {"a lost return", ORDER(SHIPPED, 1, GONE), STOCK(DEDUCTED, 2, BACK), "LOST_MOVEMENT ask"},
        {"given up after a shipment", ORDER(CANCELLED, 1, WHOLE), STOCK(LOCKED, 2, PART),
         "STOCK_BEHIND restate blocks"},
        {"and then freed", ORDER(CANCELLED, 1, WHOLE), STOCK(DEDUCTED, 1, GOODS(2, 2, 0)),
         "LOST_MOVEMENT ask"},
    };
    EACH (row, rows) {
        struct pair pair = pair_of(row->order, row->reservation);
        const struct plan *plan = plan_for(&pair);
        expect_text(row->name, describe(plan), row->plan);
        expect_number(row->name, plan && plan->commands[0], plan && plan->action == ACTION_ASK);
        cr_expect(!plan || !plan->commands[G_N_ELEMENTS(plan->commands) - 1], "%s", row->name);
    }
}

Test(plan, keeps_the_number_of_a_return_that_may_be_sent_again)
{
    struct pair shipped = pair_of(ORDER(SHIPPED, 1, GONE), STOCK(LOCKED, 3, GOODS(6, 5, 1)));
    struct pair cancelled = pair_of(ORDER(CANCELLED, 1, WHOLE), STOCK(LOCKED, 3, GOODS(6, 5, 1)));
    expect_number("shipped", plan_applied(&shipped), 3);
    expect_number("cancelled", plan_applied(&cancelled), 1);
}
