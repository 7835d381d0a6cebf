#include "lockstock/v1/order.pb-c.h"
#include "services/cli/order/commands.h"
#include "services/cli/order/view.h"
#include "services/cli/request.h"
#include "services/cli/view/cell.h"
#include "services/cli/view/output.h"

static const char *reason;

static const struct setting flags[] = {
    {"reason", SETTING_TEXT, &reason, "TEXT", "kept with the order", .is_flag_only = true},
    {0},
};

static void view(struct cli *cli, const json_t *order)
{
    order_view(cli, order);
    if (text_equal(member_text(order, "state"), "ABORTED"))
        output_note("No order was ever taken under this id, which is now closed. If you meant "
                    "another, find it with: lockstock order list");
}

static enum exit_status run(struct cli *cli)
{
    Ls__CancelRequest request = LS__CANCEL_REQUEST__INIT;
    request.order_id = cli->operands[0];
    request.reason = reason;
    return request_run(cli, ORDER_METHOD("Cancel"), &request.base, view);
}

const struct command order_cancel_command = {
    .name = "order cancel",
    .operands = "ID",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Void an order, and free its stock",
    .description =
        "An ID with no order becomes ABORTED and can never be used. That withdraws a submit whose\n"
        "outcome is unknown.",
    .examples = EXAMPLES("lockstock order cancel o-1 --reason 'ordered twice'"),
    .flags = flags,
    .run = run,
};
