#include "lockstock/v1/order.pb-c.h"
#include "services/cli/failure.h"
#include "services/cli/order/commands.h"
#include "services/cli/order/view.h"
#include "services/cli/parse/moment.h"
#include "services/cli/request.h"
#include "services/cli/view/cell.h"
#include "services/cli/view/output.h"

static enum exit_status run(struct cli *cli)
{
    Ls__ExtendRequest request = LS__EXTEND_REQUEST__INIT;
    request.order_id = cli->operands[0];
    if (!parse_deadline("TIME", cli->operands[1], g_get_real_time() / 1000, &request.expires_at_ms,
                        &cli->status))
        return failure_report(cli);
    const json_t *order = request_send(cli, &cli->arena, ORDER_METHOD("Extend"), &request.base);
    enum exit_status exit_status = request_show(cli, order, order_view);
    if (!cli->options.is_json && member_number(order, "expires_at_ms") > request.expires_at_ms)
        output_note("The order already had longer than that, so nothing changed.");
    return exit_status;
}

const struct command order_extend_command = {
    .name = "order extend",
    .operands = "ID TIME",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Give an unpaid order more time",
    .description =
        "TIME is a duration from now, an ISO 8601 date (local unless it names a zone), or Unix\n"
        "milliseconds. An order's time is never shortened.",
    .examples =
        EXAMPLES("lockstock order extend o-1 2h", "lockstock order extend o-1 2030-01-31T18:00"),
    .run = run,
};
