#include "lockstock/v1/order.pb-c.h"
#include "services/cli/failure.h"
#include "services/cli/order/commands.h"
#include "services/cli/order/view.h"
#include "services/cli/parse/moment.h"
#include "services/cli/request.h"

static const char *shipped_at;

static const struct setting flags[] = {
    {"shipped-at", SETTING_TEXT, &shipped_at, "DATE",
     "when the goods left: ISO 8601 or Unix milliseconds (default now)", .is_flag_only = true},
    {0},
};

static enum exit_status run(struct cli *cli)
{
    Ls__ShipRequest request = LS__SHIP_REQUEST__INIT;
    request.order_id = cli->operands[0];
    if (!parse_moment("--shipped-at", shipped_at, &request.shipped_at_ms, &cli->status))
        return failure_report(cli);
    return request_run(cli, ORDER_METHOD("Ship"), &request.base, order_view);
}

const struct command order_ship_command = {
    .name = "order ship",
    .operands = "ID",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Record that a paid order's goods have left",
    .examples = EXAMPLES("lockstock order ship o-1",
                         "lockstock order ship o-1 --shipped-at 2030-01-31T14:05"),
    .flags = flags,
    .run = run,
};
