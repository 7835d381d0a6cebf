/* The commands that change an order. */

#include "proto/contract/limits.h"
#include "services/cli/change.h"
#include "services/cli/goods.h"
#include "services/cli/lookup.h"
#include "services/cli/order/review.h"
#include "services/cli/order/view.h"
#include "services/cli/view/output.h"

#define NOTHING_RECORDED "Nothing was recorded by this run: "
/* clang-format off */
#define RECOVERY_FIELD {"--recovery", "recovery", FIELD_SWITCH, NULL, \
    "send it while the shop is closed by lockstock recover"}
/* clang-format on */

static enum exit_status run_submit(struct cli *cli)
{
    enum exit_status exit_status = request_run(cli);
    if (cli->status.code == CODE_FAILED_PRECONDITION)
        lookup_note_warehouses(cli, json_object_get(cli->given, "warehouses"), true);
    return exit_status;
}

const struct command order_submit_command = {
    .name = "order submit",
    .summary = "Lock the stock for an order, and save it as unpaid",
    .description =
        "You choose the ID; the same command again gives the same order. PRICE is for one unit,\n"
        "in minor units such as cents. A SKU ends at the last colon, so it may hold ':' and '@'.\n"
        "After a line, ,no-stock marks postage, a service or a discount, which locks nothing and "
        "may\n"
        "have a negative price. Last of all, ,ref=TEXT keeps a reference of your own with it.",
    .examples =
        EXAMPLES("lockstock order submit o-1 TEA:2",
                 "lockstock order submit o-2 TEA:2@450 MUG:1@899 --currency GBP --customer ada",
                 "lockstock order submit o-3 TEA:2@450,ref=L1 POST:1@395,no-stock"),
    .fields = FIELDS(
        {"ID", "order_id"}, {"SKU:QTY[@PRICE]...", "lines", FIELD_LINE},
        {"--customer", "customer_id", FIELD_REMARK, "ID", "who is buying"},
        {"--note", "note", FIELD_REMARK, "TEXT", "kept with the order, and shown to the hook"},
        {"--currency", "currency", FIELD_REMARK, "CODE", "of the prices, such as GBP"},
        {"--pay-window", "pay_window_ms", FIELD_DURATION, "TIME",
         "time to pay, such as 2s or 48h (default the service's)",
         .least = LIMIT_LEAST_PAY_WINDOW_MS, .most = LIMIT_PAY_WINDOW_MS},
        {"--warehouses", "warehouses", FIELD_LIST, "A,B",
         "take only from these, best first (default all, by priority)"},
        RECOVERY_FIELD),
    .method = ORDER_METHOD("Submit"),
    .view = view_order,
    .run = run_submit,
    .retry_advice = "The order may or may not exist. Run the same command again to finish it, or "
                    "withdraw it with: lockstock order cancel ID",
};

static enum exit_status run_pay(struct cli *cli)
{
    const json_t *before = review_order(cli);
    const json_t *order = request_send(cli, &cli->arena, cli->command->method, cli->given);
    if (!order && text_equal(cli->status.reason, "ORDER_EXPIRED"))
        cli->advice = json_object_get(cli->given, "revive")
                          ? "The order cannot be revived. Refund this payment, which stays refused."
                          : "Refund this payment, or lock the goods again by adding --revive.";
    enum exit_status exit_status = request_show(cli, order);
    if (review_is_unchanged(cli, before)) {
        output_note(NOTHING_RECORDED "the order already has this payment.");
        const char *owing = order_owing(&cli->arena, order);
        if (*owing)
            output_note("%s is still owing. A further payment needs an id of its own.", owing);
    }
    return exit_status;
}

const struct command order_pay_command = {
    .name = "order pay",
    .summary = "Record an order's payment",
    .description = "PAYMENT_ID is the payment provider's, and the payment covers all that is "
                   "owing. Refund it if\n"
                   "the answer is ALREADY_PAID, ORDER_EXPIRED or ORDER_CLOSED.",
    .examples =
        EXAMPLES("lockstock order pay o-1 payment-1", "lockstock order pay o-2 payment-2 --revive"),
    .fields = FIELDS({"ID", "order_id"}, {"PAYMENT_ID", "payment_id"},
                     {"--revive", "revive", FIELD_SWITCH, NULL,
                      "if the order has expired, lock its goods again"},
                     RECOVERY_FIELD),
    .method = ORDER_METHOD("Pay"),
    .view = view_order,
    .run = run_pay,
};

const struct command order_confirm_command = {
    .name = "order confirm",
    .summary = "Let an order ship before it is paid",
    .description =
        "For sales on account, or cash on delivery. The order no longer expires, and is listed by\n"
        "order list --owing until it is paid.",
    .examples = EXAMPLES("lockstock order confirm o-1"),
    .fields = FIELDS({"ID", "order_id"}, RECOVERY_FIELD),
    .method = ORDER_METHOD("Confirm"),
    .view = view_order,
};

static enum exit_status send_change(struct cli *cli, const json_t *before)
{
    /* If the order could not be read, its history is not worth a second wait. */
    bool is_reviewed = before && !json_object_get(cli->given, "change_id");
    enum exit_status exit_status =
        change_run_guarded(cli, is_reviewed ? review_is_new : NULL, NULL);
    if (review_is_unchanged(cli, before))
        output_note(NOTHING_RECORDED "the order already has this change.");
    return exit_status;
}

static enum exit_status run_amend(struct cli *cli)
{
    json_t *added = json_array();
    json_t *removed = json_array();
    const json_t *changes = json_object_get(cli->given, "changes");
    for (size_t i = 0; i < json_array_size(changes); i++) {
        json_t *change = json_array_get(changes, i);
        int64_t quantity = member_number(change, "quantity");
        json_object_set_new(change, "quantity", json_integer(ABS(quantity)));
        json_array_append(quantity > 0 ? added : removed, change);
    }
    json_object_del(cli->given, "changes");
    json_object_set_new(cli->given, "add", added);
    json_object_set_new(cli->given, "remove", removed);
    return send_change(cli, review_order(cli));
}

const struct command order_amend_command = {
    .name = "order amend",
    .summary = "Add to an order, or remove what has not shipped",
    .description =
        "A CHANGE is SKU:-QTY to remove units, or SKU:+QTY@PRICE to add a line, which may end in\n"
        ",no-stock and ,ref=TEXT as for order submit. All apply or none, removals first, and what "
        "the\n"
        "order keeps stays locked. To change a price, remove the units and add them again.\n"
        "Removal takes from the SKU's last line backwards, and puts the units back on sale. If "
        "they\n"
        "are missing from the shelf, write them off first, so that they never sell:\n"
        "lockstock stock adjust SKU -QTY --reason missing",
    .examples =
        EXAMPLES("lockstock order amend o-1 TEA:-2 --reason 'short at picking' --change-id pick-7",
                 "lockstock order amend o-1 MUG:-1 CUP:+1@799 --if-version 2",
                 "lockstock order amend o-1 GOODWILL:+1@-200,no-stock"),
    .fields =
        FIELDS({"ID", "order_id"}, {"CHANGE...", "changes", FIELD_AMENDMENT},
               {"--reason", "reason", FIELD_REMARK, "TEXT", "kept in the order's history"},
               {"--if-version", "if_version", FIELD_NUMBER, "N",
                "refuse unless the order still has this version", .least = 1, .most = INT32_MAX},
               CHANGE_ID_FIELD, RECOVERY_FIELD),
    .method = ORDER_METHOD("Amend"),
    .view = view_order,
    .run = run_amend,
};

static void view_extended(struct cli *cli, const json_t *order)
{
    view_order(cli, order);
    if (record_is_in(order, "CONFIRMED"))
        output_note("A confirmed order never expires, so nothing changed.");
    else if (member_number(order, "expires_at_ms") > member_number(cli->given, "expires_at_ms"))
        output_note("The order already had longer than that, so nothing changed.");
}

const struct command order_extend_command = {
    .name = "order extend",
    .summary = "Give an unpaid order more time",
    .description =
        "TIME is a duration from now, an ISO 8601 date (local unless it names a zone), or Unix\n"
        "milliseconds. An order's time is never shortened.",
    .examples =
        EXAMPLES("lockstock order extend o-1 2h", "lockstock order extend o-1 2030-01-31T18:00"),
    .fields = FIELDS({"ID", "order_id"}, {"TIME", "expires_at_ms", FIELD_DEADLINE}, RECOVERY_FIELD),
    .method = ORDER_METHOD("Extend"),
    .view = view_extended,
};

static void view_cancelled(struct cli *cli, const json_t *order)
{
    view_order(cli, order);
    if (record_is_in(order, "ABORTED"))
        output_note("No order was ever taken under this id, which is now closed. If you meant "
                    "another, find it with: lockstock order list");
}

const struct command order_cancel_command = {
    .name = "order cancel",
    .summary = "Void an order, and free its stock",
    .description =
        "An ID with no order becomes ABORTED and can never be used. That withdraws a submit whose\n"
        "outcome is unknown. Once any unit has shipped, remove the rest with order amend.",
    .examples = EXAMPLES("lockstock order cancel o-1 --reason 'ordered twice'"),
    .fields =
        FIELDS({"ID", "order_id"},
               {"--reason", "reason", FIELD_REMARK, "TEXT", "kept with the order"}, RECOVERY_FIELD),
    .method = ORDER_METHOD("Cancel"),
    .view = view_cancelled,
};

static enum exit_status ship_rest(struct cli *cli, const json_t *before)
{
    /* This is safe to repeat without an id. */
    enum exit_status exit_status = request_run(cli);
    if (review_is_unchanged(cli, before))
        output_note(NOTHING_RECORDED
                    "the order had already shipped, and keeps its tracking and date.");
    return exit_status;
}

/* Ship or Return. `date` is NULL for now. */
static enum exit_status move_goods(struct cli *cli, const json_t *date)
{
    const json_t *lines = json_object_get(cli->given, "lines");
    json_t *warehouse = json_object_get(cli->given, "warehouse");
    if (warehouse && !lines) {
        status_invalid(&cli->status, "--warehouse needs the goods that left it, as SKU:QTY");
        return failure_report(cli);
    }
    bool may_surprise = warehouse || date;
    for (size_t i = 0; warehouse && i < json_array_size(lines); i++)
        json_object_set(json_array_get(lines, i), "warehouse", warehouse);
    json_object_del(cli->given, "warehouse");

    const json_t *before = review_order(cli);
    const json_t *levels = before && may_surprise ? review_levels(cli, before) : NULL;
    if (!review_date(cli, before, levels, date))
        return failure_report(cli);
    enum exit_status exit_status = lines ? send_change(cli, before) : ship_rest(cli, before);
    if (before && may_surprise && cli->reply && !review_is_unchanged(cli, before))
        review_movements(cli, before, levels, date);
    return exit_status;
}

static enum exit_status run_ship(struct cli *cli)
{
    return move_goods(cli, json_object_get(cli->given, "shipped_at_ms"));
}

const struct command order_ship_command = {
    .name = "order ship",
    .summary = "Record that all or some of an order's goods have left",
    .description = "The order must be paid or confirmed. Without SKU:QTY, all that is open has "
                   "left. The order\n"
                   "is SHIPPED once nothing is open.",
    .examples = EXAMPLES(
        "lockstock order ship o-1", "lockstock order ship o-1 --shipped-at 2030-01-31T14:05",
        "lockstock order ship o-2 TEA:6 --tracking JD0142 --change-id box-1",
        "lockstock order ship o-2 TEA:4 MUG:1 --warehouse leeds --change-id box-2"),
    .fields =
        FIELDS({"ID", "order_id"}, {"[SKU:QTY]...", "lines", FIELD_SHIPPED},
               {"--warehouse", "warehouse", FIELD_TEXT, "NAME",
                "where these goods really left (default where they are held)"},
               {"--tracking", "tracking", FIELD_REMARK, "TEXT", "such as the parcel's number"},
               {"--shipped-at", "shipped_at_ms", FIELD_MOMENT, "DATE",
                "when the goods left: ISO 8601 or Unix milliseconds (default now)"},
               CHANGE_ID_FIELD, RECOVERY_FIELD),
    .method = ORDER_METHOD("Ship"),
    .view = view_order,
    .run = run_ship,
};

static enum exit_status run_return(struct cli *cli)
{
    return move_goods(cli, json_object_get(cli->given, "returned_at_ms"));
}

const struct command order_return_command = {
    .name = "order return",
    .summary = "Record that shipped goods have come back",
    .description = "They go back on hand, except for the N of them that are damaged. The order "
                   "keeps its state\n"
                   "and its total, so any refund is yours to work out.",
    .examples =
        EXAMPLES("lockstock order return o-1 TEA:2 --change-id rma-17",
                 "lockstock order return o-2 MUG:3,damaged=1 --warehouse leeds --change-id rma-18"),
    .fields = FIELDS({"ID", "order_id"}, {"SKU:QTY[,damaged=N]...", "lines", FIELD_RETURNED},
                     {"--warehouse", "warehouse", FIELD_TEXT, "NAME",
                      "where they came back (default where the SKU's latest shipment left)"},
                     {"--reason", "reason", FIELD_REMARK, "TEXT", "kept in the order's history"},
                     {"--returned-at", "returned_at_ms", FIELD_MOMENT, "DATE",
                      "when they came back: ISO 8601 or Unix milliseconds (default now)"},
                     CHANGE_ID_FIELD, RECOVERY_FIELD),
    .method = ORDER_METHOD("Return"),
    .view = view_order,
    .run = run_return,
};
