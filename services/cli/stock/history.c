#include "lockstock/v1/stock.pb-c.h"
#include "services/cli/listing.h"
#include "services/cli/request.h"
#include "services/cli/stock/commands.h"
#include "services/cli/stock/view.h"

static int64_t limit;

static const struct setting flags[] = {
    LISTING_LIMIT_FLAG(&limit),
    {0},
};

static enum exit_status run(struct cli *cli)
{
    Ls__HistoryRequest request = LS__HISTORY_REQUEST__INIT;
    request.sku = cli->operands[0];
    const struct listing listing = {STOCK_METHOD("History"), &request.base, &request.page_size,
                                    &request.page_token,     "movements",   limit};
    return listing_run(cli, &listing, movement_columns);
}

const struct command stock_history_command = {
    .name = "stock history",
    .operands = "SKU",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "List a SKU's counts, adjustments and deductions",
    .description =
        "The latest to arrive comes first. A movement has no effect if a later count had seen it.",
    .examples = EXAMPLES("lockstock stock history TEA --limit 20"),
    .flags = flags,
    .run = run,
};
