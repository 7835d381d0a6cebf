#include "lockstock/v1/stock.pb-c.h"
#include "services/cli/request.h"
#include "services/cli/stock/commands.h"
#include "services/cli/stock/view.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"

static bool has_sku(const json_t *levels, const char *sku)
{
    for (size_t i = 0; i < json_array_size(levels); i++)
        if (text_equal(member_text(json_array_get(levels, i), "sku"), sku))
            return true;
    return false;
}

static void view(struct cli *cli, const json_t *reply)
{
    const json_t *levels = json_object_get(reply, "levels");
    if (json_array_size(levels) > 0)
        table_print_rows(stdout, level_columns, levels);
    for (size_t i = 0; i < cli->operand_count; i++)
        if (!has_sku(levels, cli->operands[i]))
            output_note("No warehouse has ever had %s. Check its spelling and letter case.",
                        cli->operands[i]);
}

static enum exit_status run(struct cli *cli)
{
    Ls__GetStockRequest request = LS__GET_STOCK_REQUEST__INIT;
    request.skus = cli->operands;
    request.n_skus = cli->operand_count;
    cli->retry_advice = "Nothing was changed.";
    return request_run(cli, STOCK_METHOD("Get"), &request.base, view);
}

const struct command stock_get_command = {
    .name = "stock get",
    .operands = "SKU...",
    .least_operands = 1,
    .most_operands = OPERANDS_UNLIMITED,
    .summary = "Show the levels of some SKUs in every warehouse",
    .examples = EXAMPLES("lockstock stock get TEA MUG"),
    .run = run,
};
