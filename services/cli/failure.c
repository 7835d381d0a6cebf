/* What an error means for the person or the script that gets it. */

#include "proto/contract/limits.h"
#include "services/cli/cli.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"

#define SEE_ORDER "lockstock order get ID"
#define SEE_RIGHTS "See what this one may do with: lockstock whoami"
#define REFUND "Refund this payment. "
#define RESPELL(name)                                                                              \
    "Nothing was changed. Spell " name " as the known one, or give a new warehouse a name that "   \
    "differs by more than letter case and marks."

/* The first that fits is given. */
static const struct {
    /* A reason, or the name of a code. */
    const char *error, *advice;
    /* Optional: the only command that it is for. */
    const char *command;
} advices[] = {
    {"OUT_OF_STOCK",
     "Nothing was changed. Add less, or see who holds the stock with: "
     "lockstock stock explain SKU",
     "order amend"},
    {"UNKNOWN_SKU",
     "Nothing was changed. Check the spelling and the letter case. For postage and the "
     "like, write: SKU:+QTY@PRICE,no-stock",
     "order amend"},
    {"HOOK_REFUSED",
     "Nothing was changed. Put the cause right, and amend again, with a new "
     "--change-id if you gave one.",
     "order amend"},
    {"ABORTED", "Nothing was changed. Amend again, with a new --change-id if you gave one.",
     "order amend"},
    {"ALREADY_SHIPPED",
     "Nothing is left to change. If goods come back, record that with: "
     "lockstock order return ID SKU:QTY",
     "order amend"},
    {"CUSTOMER_REQUIRED",
     "Nothing was changed. An order's customer cannot be set later, so submit these goods as a "
     "new order, with --customer.",
     "order amend"},
    {"UNKNOWN_WAREHOUSE",
     "Nothing was moved. Check the spelling, or create the warehouse with: lockstock warehouse set "
     "NAME\nAdd --not-for-sale to that for damaged goods, or goods in transit.",
     "stock transfer"},
    {"UNKNOWN_WAREHOUSE", "Nothing was removed.", "warehouse remove"},
    {"NOT_EMPTY",
     "Nothing was removed. List its levels with: lockstock stock list --warehouse NAME\n"
     "Transfer or write off their goods, and then run: lockstock stock remove SKU... --warehouse "
     "NAME",
     "warehouse remove"},
    {"ALREADY_RECORDED",
     "Nothing was booked. If this is another delivery, give it an id that differs by more than "
     "letter case.",
     "stock receive"},
    {"SIMILAR_WAREHOUSE", RESPELL("NAME"), "warehouse set"},
    {"ALREADY_PAID", REFUND "See the one that counts with: " SEE_ORDER, "order pay"},
    {"ORDER_CLOSED", REFUND "See how the order ended with: " SEE_ORDER, "order pay"},
    {"MORE_THAN_OPEN", "Nothing was changed. See what is open with: " SEE_ORDER},
    {"MORE_THAN_SHIPPED",
     "Nothing was changed. See what has left and come back with: lockstock order history ID"},
    {"ALREADY_RECORDED",
     "Nothing was changed. To make it count again, give it a --change-id of its own."},
    {"NOTHING_LEFT", "To void the order, run: lockstock order cancel ID"},
    {"ORDER_CHANGED",
     "Nothing was changed. See what has happened with: lockstock order history ID"},
    {"TOO_MANY_CHANGES", "The order can still be paid, cancelled, or shipped whole."},
    {"WAREHOUSE_REQUIRED", "Nothing was changed. Say which warehouse you mean with --warehouse, "
                           "even if it is " DEFAULT_WAREHOUSE "."},
    {"UNKNOWN_LEVEL",
     "Nothing was changed. See where the SKU is kept with: lockstock stock get SKU"},
    {"UNKNOWN_WAREHOUSE",
     "Nothing was changed. Check the spelling of --warehouse, or leave it out."},
    {"OUT_OF_STOCK",
     "Nothing was locked. Order less, check --warehouses, or see who holds the stock with: "
     "lockstock stock explain SKU"},
    {"UNKNOWN_SKU", "Nothing was locked. Check the spelling and the letter case, or add the SKU "
                    "with: lockstock stock count SKU QTY\nFor postage and the like, write: "
                    "SKU:QTY@PRICE,no-stock"},
    {"HOOK_REFUSED", "This order id is used up. Put the cause right, and submit with a new id."},
    {"ALREADY_PAID", "See the payment that counts with: " SEE_ORDER},
    {"ORDER_EXPIRED", "Its stock is for sale again. To buy it, submit an order with a new id."},
    {"ORDER_CLOSED", "See how it ended with: " SEE_ORDER},
    {"ALREADY_SHIPPED", "Remove what is still open with: lockstock order amend ID SKU:-QTY\n"
                        "If goods come back, record that with: lockstock order return ID SKU:QTY"},
    {"NOT_PAID", "Record its payment first, with: lockstock order pay ID PAYMENT_ID\n"
                 "To let it ship unpaid, run: lockstock order confirm ID"},
    {"BELOW_ZERO", "If the level is wrong, correct it with: lockstock stock count SKU QTY"},
    {"SIMILAR_WAREHOUSE", RESPELL("--warehouse")},
    {"NOT_AVAILABLE", "Nothing was moved. Move fewer, or see which orders hold the rest with: "
                      "lockstock stock explain SKU"},
    {"NOT_EMPTY", "Nothing was removed. Transfer what is on hand, or write it off with: "
                  "lockstock stock count SKU 0 --warehouse NAME\n"
                  "See which orders hold what is locked with: lockstock stock explain SKU"},
    {"LIMIT_REACHED",
     "Nothing was locked. Order fewer, or see what this customer already has with: "
     "lockstock order list --customer ID"},
    {"CUSTOMER_REQUIRED", "Nothing was locked. These SKUs have a limit for each customer, so say "
                          "who is buying with --customer."},
    {"NOT_FOUND", "Check the id and its letter case. To see the orders, run: lockstock order list"},
    {"ALREADY_EXISTS", "Use a new id, or repeat the first command exactly."},
    {"ABORTED", "This order id is used up. Submit with a new id."},
    {"UNAUTHENTICATED", "Set LOCKSTOCK_TOKEN, LOCKSTOCK_TOKEN_FILE or --token to one of "
                        "this deployment's tokens."},
    {"PERMISSION_DENIED", "A token with the role shop must name a --customer. " SEE_RIGHTS,
     "order list"},
    {"PERMISSION_DENIED",
     "Set LOCKSTOCK_TOKEN or --token to a token whose role may do this. " SEE_RIGHTS},
    {"RECOVERING", "Nothing was changed. See what keeps the shop closed with: lockstock recover\n"
                   "To send a lost order or change again, an admin adds --recovery."},
    {"NOT_RECOVERING", "Nothing was changed. Leave out --recovery; or, if data is lost, close the "
                       "shop first with: lockstock recover"},
    {"CURSOR_EXPIRED",
     "Events have been missed. Read the present state with: lockstock order "
     "list, or stock list\nThen begin again, with --from-now or with no --after."},
    {"UNIMPLEMENTED", "Check that each URL names the right service. To see the methods, run: "
                      "lockstock call --list"},
    {"DEADLINE_EXCEEDED", "Allow more time with --timeout, or check the services with: "
                          "lockstock status"},
    {"RESOURCE_EXHAUSTED", "The service is busy, so wait a moment first."},
    {"UNAVAILABLE", "Check the services with: lockstock status"},
    {"DATA_LOSS", "A stored row is damaged. See what else is affected with: lockstock audit"},
    {"HISTORY_DAMAGED", "Count the level again, with: lockstock stock count SKU QTY"},
    {"INTERNAL", "The service's log has the cause."},
};

enum exit_status failure_exit_status(enum code code)
{
    switch (code) {
    case CODE_OK:
        return EXIT_DONE;
    case CODE_NOT_FOUND:
    case CODE_ALREADY_EXISTS:
    case CODE_FAILED_PRECONDITION:
    case CODE_ABORTED:
    case CODE_PERMISSION_DENIED:
    case CODE_UNAUTHENTICATED:
        return EXIT_FAULT;
    case CODE_INVALID_ARGUMENT:
    case CODE_OUT_OF_RANGE:
    case CODE_UNIMPLEMENTED:
        return EXIT_USAGE;
    default:
        return EXIT_UNREACHABLE;
    }
}

static const char *find_advice(const struct command *command, const char *error,
                               const char *fallback)
{
    for (size_t i = 0; i < G_N_ELEMENTS(advices); i++)
        if (text_equal(advices[i].error, error) &&
            (!advices[i].command || text_equal(advices[i].command, command->name)))
            return advices[i].advice;
    return fallback;
}

const char *advice_for(const struct cli *cli)
{
    return find_advice(cli->command, cli->status.reason,
                       find_advice(cli->command, code_name(cli->status.code), NULL));
}

static void print_advice(const char *advice)
{
    if (advice && *advice)
        (void)fprintf(stderr, "%s\n", advice);
}

/* What a Shortage's `available` means. NULL ends the columns, where it means nothing. */
static const char *title_of_available(const char *reason)
{
    static const struct {
        const char *reason, *title;
    } titles[] = {
        {"MORE_THAN_OPEN", "OPEN"},    {"MORE_THAN_SHIPPED", "LEFT TO RETURN"},
        {"NOT_AVAILABLE", "CAN MOVE"}, {"LIMIT_REACHED", "STILL ALLOWED"},
        {"ORDER_EXPIRED", "CAN TAKE"}, {"CUSTOMER_REQUIRED", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        if (text_equal(reason, titles[i].reason))
            return titles[i].title;
    return "AVAILABLE";
}

static void print_details(const struct status *status, const json_t *details)
{
    const json_t *shortages = json_object_get(details, "shortages");
    if (json_array_size(shortages) > 0)
        table_print_rows(stderr,
                         COLUMNS({"SKU", "sku"}, {"REQUESTED", "requested", CELL_NUMBER},
                                 {title_of_available(status->reason), "available", CELL_NUMBER}),
                         shortages);
    const json_t *levels = json_object_get(details, "levels");
    if (json_array_size(levels) > 0)
        table_print_rows(stderr,
                         COLUMNS({"SKU", "sku"}, {"WAREHOUSE", "warehouse"},
                                 {"ON HAND", "on_hand", CELL_NUMBER},
                                 {"LOCKED", "locked", CELL_NUMBER}),
                         levels);
    /* The message names them all, unless it ends in "and 7 more". */
    if (!g_str_has_suffix(status->message, " more"))
        return;
    const json_t *unknown = json_object_get(details, "unknown_skus");
    for (size_t i = 0; i < json_array_size(unknown); i++)
        output_note("Unknown SKU: %s", json_string_value(json_array_get(unknown, i)));
}

enum exit_status failure_report(struct cli *cli)
{
    const struct status *status = &cli->status;
    enum exit_status exit_status = failure_exit_status(status->code);
    const char *advice = cli->advice ? cli->advice : advice_for(cli);
    if (exit_status == EXIT_USAGE) {
        output_note("lockstock: %s", status->message);
        print_advice(
            advice ? advice
                   : arena_printf(&cli->arena, "See lockstock %s --help.", cli->command->name));
    } else if (cli->options.is_json) {
        json_t *error = json_from_status(&cli->arena, status);
        if (cli->details)
            json_object_set(error, "details", cli->details);
        output_json(error);
    } else {
        output_note("lockstock: %s: %s", *status->reason ? status->reason : code_name(status->code),
                    status->message);
        print_details(status, cli->details);
        if (exit_status == EXIT_UNREACHABLE && !text_equal(status->reason, "RECOVERING"))
            print_advice(cli->retry_advice);
        print_advice(advice);
    }
    return exit_status;
}
