#include "lockstock/v1/order.pb-c.h"
#include "services/cli/order/commands.h"
#include "services/cli/order/view.h"
#include "services/cli/request.h"

static enum exit_status run(struct cli *cli)
{
    Ls__PayRequest request = LS__PAY_REQUEST__INIT;
    request.order_id = cli->operands[0];
    request.payment_id = cli->operands[1];
    return request_run(cli, ORDER_METHOD("Pay"), &request.base, order_view);
}

const struct command order_pay_command = {
    .name = "order pay",
    .operands = "ID PAYMENT_ID",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Record an order's payment",
    .description =
        "PAYMENT_ID is the payment provider's. Refund the payment if the answer is ALREADY_PAID,\n"
        "ORDER_EXPIRED or ORDER_CLOSED.",
    .examples = EXAMPLES("lockstock order pay o-1 payment-1"),
    .run = run,
};
