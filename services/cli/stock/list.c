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
    Ls__ListStockRequest request = LS__LIST_STOCK_REQUEST__INIT;
    request.prefix = cli_optional_operand(cli, 0);
    const struct listing listing = {STOCK_METHOD("List"), &request.base, &request.page_size,
                                    &request.page_token,  "levels",      limit};
    return listing_run(cli, &listing, level_columns);
}

const struct command stock_list_command = {
    .name = "stock list",
    .operands = "[PREFIX]",
    .most_operands = 1,
    .summary = "List all levels, or those whose SKU starts with a prefix",
    .examples = EXAMPLES("lockstock stock list", "lockstock stock list TEA- --limit 20"),
    .flags = flags,
    .run = run,
};
