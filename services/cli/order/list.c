#include "lockstock/v1/order.pb-c.h"
#include "services/cli/failure.h"
#include "services/cli/listing.h"
#include "services/cli/order/commands.h"
#include "services/cli/parse/values.h"
#include "services/cli/request.h"

static struct {
    const char *state, *customer;
    int64_t limit;
    bool is_csv;
} given;

static const struct setting flags[] = {
    {"state", SETTING_TEXT, &given.state, "STATE",
     "only UNPAID, PAID, SHIPPED, CANCELLED, EXPIRED or ABORTED orders", .is_flag_only = true},
    {"customer", SETTING_TEXT, &given.customer, "ID", "only this customer's", .is_flag_only = true},
    LISTING_LIMIT_FLAG(&given.limit),
    {"csv", SETTING_SWITCH, &given.is_csv, NULL, "print CSV, with a row for each order",
     .is_flag_only = true},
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

static const struct column csv_columns[] = {
    {"order_id", "order_id", CELL_TEXT},
    {"state", "state", CELL_TEXT},
    {"customer_id", "customer_id", CELL_TEXT},
    {"lines", NULL, CELL_NUMBER, count_lines},
    {"total", "total", CELL_NUMBER},
    {"currency", "currency", CELL_TEXT},
    {"payment_id", "payment_id", CELL_TEXT},
    {"created_at", "created_at_ms", CELL_TIME},
    {"expires_at", "expires_at_ms", CELL_TIME},
    {"paid_at", "paid_at_ms", CELL_TIME},
    {"shipped_at", "shipped_at_ms", CELL_TIME},
    {"closed_at", "closed_at_ms", CELL_TIME},
    {"close_reason", "close_reason", CELL_TEXT},
    {"note", "note", CELL_TEXT},
    {0},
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
                                    &request.page_token,  "orders",      given.limit,
                                    given.is_csv};
    return listing_run(cli, &listing, given.is_csv ? csv_columns : columns);
}

const struct command order_list_command = {
    .name = "order list",
    .operands = "",
    .summary = "List orders, newest first",
    .examples = EXAMPLES("lockstock order list --limit 20",
                         "lockstock order list --state unpaid --customer ada",
                         "lockstock order list --state shipped --csv > shipped.csv"),
    .flags = flags,
    .run = run,
};
