#include "lockstock/v1/order.pb-c.h"
#include "proto/contract/limits.h"
#include "services/cli/failure.h"
#include "services/cli/order/commands.h"
#include "services/cli/order/view.h"
#include "services/cli/parse/values.h"
#include "services/cli/request.h"

static struct {
    const char *customer, *note, *currency, *warehouses;
    int64_t pay_window_ms;
} given;

static const struct setting flags[] = {
    {"customer", SETTING_TEXT, &given.customer, "ID", "who is buying", .is_flag_only = true},
    {"note", SETTING_TEXT, &given.note, "TEXT", "kept with the order, and shown to the hook",
     .is_flag_only = true},
    {"currency", SETTING_TEXT, &given.currency, "CODE", "of the prices, such as GBP",
     .is_flag_only = true},
    {"pay-window", SETTING_DURATION, &given.pay_window_ms, "TIME",
     "time to pay, such as 2s or 48h (default the service's)", .is_flag_only = true,
     .least = LIMIT_LEAST_PAY_WINDOW_MS, .most = LIMIT_PAY_WINDOW_MS},
    {"warehouses", SETTING_TEXT, &given.warehouses, "A,B",
     "take only from these, best first (default all, by name)", .is_flag_only = true},
    {0},
};

static enum exit_status run(struct cli *cli)
{
    Ls__SubmitRequest request = LS__SUBMIT_REQUEST__INIT;
    request.order_id = cli->operands[0];
    request.customer_id = given.customer;
    request.note = given.note;
    request.currency = given.currency;
    request.pay_window_ms = given.pay_window_ms;
    request.warehouses = parse_list(&cli->arena, given.warehouses, &request.n_warehouses);
    request.n_lines = cli->operand_count - 1;
    request.lines = ARENA_ARRAY(&cli->arena, Ls__Line *, request.n_lines);
    for (size_t i = 0; i < request.n_lines; i++) {
        request.lines[i] = parse_line(&cli->arena, cli->operands[i + 1], &cli->status);
        if (!request.lines[i])
            return failure_report(cli);
    }
    cli->retry_advice = "The order may or may not exist. Run the same command again to finish it, "
                        "or withdraw it with: lockstock order cancel ID";
    return request_run(cli, ORDER_METHOD("Submit"), &request.base, order_view);
}

const struct command order_submit_command = {
    .name = "order submit",
    .operands = "ID SKU:QTY[@PRICE]...",
    .least_operands = 2,
    .most_operands = OPERANDS_UNLIMITED,
    .summary = "Lock the stock for an order, and save it as unpaid",
    .description =
        "You choose the ID; the same command again gives the same order. PRICE is for one unit, "
        "in\n"
        "minor units such as cents. A SKU ends at the last colon, so it may hold ':' and '@'.",
    .examples =
        EXAMPLES("lockstock order submit o-1 TEA:2",
                 "lockstock order submit o-2 TEA:2@450 MUG:1@899 --currency GBP --customer ada"),
    .flags = flags,
    .run = run,
};
