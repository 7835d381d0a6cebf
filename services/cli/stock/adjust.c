#include "lockstock/v1/stock.pb-c.h"
#include "proto/contract/limits.h"
#include "services/cli/failure.h"
#include "services/cli/parse/moment.h"
#include "services/cli/parse/values.h"
#include "services/cli/request.h"
#include "services/cli/stock/change.h"
#include "services/cli/stock/commands.h"
#include "services/cli/stock/view.h"
#include "services/cli/view/output.h"

static struct {
    const char *warehouse, *reason, *happened_at, *change_id;
} given;

static const struct setting flags[] = {
    {"warehouse", SETTING_TEXT, &given.warehouse, "NAME", "where it happened",
     .fallback = DEFAULT_WAREHOUSE, .is_flag_only = true},
    {"reason", SETTING_TEXT, &given.reason, "TEXT", "kept in the history", .is_flag_only = true},
    {"happened-at", SETTING_TEXT, &given.happened_at, "DATE",
     "when it happened: ISO 8601 or Unix milliseconds (default now)", .is_flag_only = true},
    CHANGE_ID_FLAG(&given.change_id),
    {0},
};

static void view(struct cli *cli, const json_t *level)
{
    level_view(cli, level);
    if (member_number(level, "counted_at_ms") == 0)
        output_note("This level has never been counted. Check the SKU and the warehouse.");
}

static enum exit_status run(struct cli *cli)
{
    Ls__AdjustRequest request = LS__ADJUST_REQUEST__INIT;
    request.sku = cli->operands[0];
    request.warehouse = given.warehouse;
    request.reason = given.reason;
    request.change_id = change_id_choose(&cli->arena, given.change_id);
    if (!parse_number("DELTA", cli->operands[1], -LIMIT_QUANTITY, LIMIT_QUANTITY, &request.delta,
                      &cli->status) ||
        !parse_moment("--happened-at", given.happened_at, &request.happened_at_ms, &cli->status))
        return failure_report(cli);
    enum exit_status exit_status =
        change_run(cli, STOCK_METHOD("Adjust"), &request.base, request.change_id, view);
    change_note_other_warehouses(cli, request.sku, request.warehouse);
    return exit_status;
}

const struct command stock_adjust_command = {
    .name = "stock adjust",
    .operands = "SKU DELTA",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Record a receipt, a return or a write-off",
    .description = "DELTA is the units that came, or with a minus sign the units that went.\n"
                   "A receipt creates the level if it is new.",
    .examples = EXAMPLES("lockstock stock adjust TEA 24 --reason delivery --change-id grn-1042",
                         "lockstock stock adjust MUG -2 --reason broken"),
    .flags = flags,
    .run = run,
};
