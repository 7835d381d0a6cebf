#include "lockstock/v1/stock.pb-c.h"
#include "services/cli/listing.h"
#include "services/cli/request.h"
#include "services/cli/stock/commands.h"

static int64_t limit;

static const struct setting flags[] = {
    LISTING_LIMIT_FLAG(&limit),
    {0},
};

static const char *cause(struct arena *arena, const json_t *movement)
{
    (void)arena;
    const char *order_id = member_text(movement, "order_id");
    return *order_id ? order_id : member_text(movement, "change_id");
}

static const struct column columns[] = {
    {"HAPPENED", "happened_at_ms", CELL_TIME},
    {"WAREHOUSE", "warehouse", CELL_TEXT},
    {"KIND", "kind", CELL_TEXT},
    {"QUANTITY", "quantity", CELL_NUMBER},
    {"EFFECT", "delta", CELL_CHANGE},
    {"ON HAND", "on_hand", CELL_NUMBER},
    {"ORDER OR CHANGE", NULL, CELL_TEXT, cause},
    {"REASON", "reason", CELL_TEXT},
    {0},
};

static enum exit_status run(struct cli *cli)
{
    Ls__HistoryRequest request = LS__HISTORY_REQUEST__INIT;
    request.sku = cli->operands[0];
    const struct listing listing = {STOCK_METHOD("History"), &request.base, &request.page_size,
                                    &request.page_token,     "movements",   limit};
    return listing_run(cli, &listing, columns);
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
