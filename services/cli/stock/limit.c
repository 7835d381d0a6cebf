#include "proto/contract/limits.h"
#include "services/cli/change.h"
#include "services/cli/listing.h"
#include "services/cli/lookup.h"
#include "services/cli/parse/moment.h"
#include "services/cli/view/output.h"
#include "services/cli/view/text.h"

#include <inttypes.h>

static void view(struct cli *cli, const json_t *limit)
{
    const char *sku = text_escape(&cli->arena, member_text(limit, "sku"));
    int64_t per_customer = member_number(limit, "per_customer");
    if (per_customer == 0)
        printf("%s has no limit.\n", sku);
    else
        printf("%s is limited to %" PRId64 " per customer, counting what is ordered from %s on.\n",
               sku, per_customer,
               moment_format_local(&cli->arena, member_number(limit, "since_ms")));
}

static enum exit_status run(struct cli *cli)
{
    enum exit_status exit_status = change_run(cli);
    if (!cli->reply)
        return exit_status;
    json_t *sku = json_object_get(cli->given, "sku");
    const json_t *levels = lookup_levels(cli, json_build(&cli->arena, "[O]", sku));
    if (levels && json_array_size(levels) == 0)
        output_note("No warehouse has %s yet. Check its spelling and letter case.",
                    json_string_value(sku));
    return exit_status;
}

const struct command stock_limit_command = {
    .name = "stock limit",
    .summary = "Limit how many units of a SKU one customer may have",
    .description =
        "It counts what a customer orders from now on, less what is cancelled, removed or "
        "expires.\n"
        "A new N keeps that count, and 0 lifts the limit. An order for the SKU needs a customer.",
    .examples = EXAMPLES("lockstock stock limit TEA 1", "lockstock stock limit TEA 0"),
    .fields = FIELDS({"SKU", "sku"}, {"N", "per_customer", FIELD_NUMBER, .most = LIMIT_QUANTITY},
                     CHANGE_ID_FIELD),
    .method = STOCK_METHOD("SetLimit"),
    .view = view,
    .run = run,
};

const struct command stock_limits_command = {
    .name = "stock limits",
    .summary = "List the SKUs that have a limit for each customer",
    .examples = EXAMPLES("lockstock stock limits"),
    .fields = FIELDS(LIMIT_FIELD),
    .method = STOCK_METHOD("ListLimits"),
    .list = "limits",
    .columns = COLUMNS({"SKU", "sku"}, {"PER CUSTOMER", "per_customer", CELL_NUMBER},
                       {"SINCE", "since_ms", CELL_TIME}),
};
