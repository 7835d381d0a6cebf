#include "lockstock/v1/order.pb-c.h"
#include "services/cli/order/commands.h"
#include "services/cli/order/view.h"
#include "services/cli/request.h"

static enum exit_status run(struct cli *cli)
{
    Ls__GetOrderRequest request = LS__GET_ORDER_REQUEST__INIT;
    request.order_id = cli->operands[0];
    cli->retry_advice = "Nothing was changed.";
    return request_run(cli, ORDER_METHOD("Get"), &request.base, order_view);
}

const struct command order_get_command = {
    .name = "order get",
    .operands = "ID",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Show one order",
    .examples = EXAMPLES("lockstock order get o-1"),
    .run = run,
};
