#include "lockstock/v1/order.pb-c.h"
#include "services/cli/failure.h"
#include "services/cli/listing.h"
#include "services/cli/order/commands.h"
#include "services/cli/parse/values.h"
#include "services/cli/request.h"

static struct {
    const char *state, *customer;
    int64_t limit;
} given;

static const struct setting flags[] = {
    {"state", SETTING_TEXT, &given.state, "STATE",
     "only UNPAID, PAID, SHIPPED, CANCELLED, EXPIRED or ABORTED orders", .is_flag_only = true},
    {"customer", SETTING_TEXT, &given.customer, "ID", "only this customer's", .is_flag_only = true},
    LISTING_LIMIT_FLAG(&given.limit),
    {0},
};

static const char *count_lines(struct arena *arena, const json_t *order)
{
    return arena_printf(arena, "%zu", json_array_size(json_object_get(order, "lines")));
}

static const struct column columns[] = {
    {"ORDER", "order_id", CELL_TEXT},        {"STATE", "state", CELL_TEXT},
    {"CUSTOMER", "customer_id", CELL_TEXT},  {"LINES", NULL, CELL_NUMBER, count_lines},
    {"TOTAL", "total", CELL_NUMBER},         {"CURRENCY", "currency", CELL_TEXT},
    {"CREATED", "created_at_ms", CELL_TIME}, {0},
};

static enum exit_status run(struct cli *cli)
{
    int state = 0;
    if (!parse_enum("--state", given.state, &ls__order_state__descriptor, &state, &cli->status))
        return failure_report(cli);
    Ls__ListOrdersRequest request = LS__LIST_ORDERS_REQUEST__INIT;
    request.state = (Ls__OrderState)state;
    request.customer_id = given.customer;
    const struct listing listing = {ORDER_METHOD("List"), &request.base, &request.page_size,
                                    &request.page_token,  "orders",      given.limit};
    return listing_run(cli, &listing, columns);
}

const struct command order_list_command = {
    .name = "order list",
    .operands = "",
    .summary = "List orders, newest first",
    .examples = EXAMPLES("lockstock order list --limit 20",
                         "lockstock order list --state unpaid --customer ada"),
    .flags = flags,
    .run = run,
};
