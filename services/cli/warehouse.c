/* The commands for whole warehouses. */

#include "proto/contract/limits.h"
#include "services/cli/change.h"
#include "services/cli/listing.h"
#include "services/cli/lookup.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"

static const char *for_sale(struct arena *arena, const json_t *warehouse)
{
    (void)arena;
    return json_is_true(json_object_get(warehouse, "not_for_sale")) ? "no" : "yes";
}

static const struct column warehouse_columns[] = {
    {"WAREHOUSE", "warehouse"},
    {"FOR SALE", .derive = for_sale},
    {"PRIORITY", "priority", CELL_NUMBER},
    {0},
};

const struct command warehouse_list_command = {
    .name = "warehouse list",
    .summary = "List the warehouses, and whether they sell",
    .description = "A warehouse exists while it has a level, or once warehouse set has named it.",
    .examples = EXAMPLES("lockstock warehouse list"),
    .fields = FIELDS(LIMIT_FIELD),
    .method = STOCK_METHOD("ListWarehouses"),
    .list = "warehouses",
    .columns = warehouse_columns,
};

static void view_set(struct cli *cli, const json_t *warehouse)
{
    table_print_rows(stdout, warehouse_columns, json_build(&cli->arena, "[O]", warehouse));
}

static enum exit_status run_set(struct cli *cli)
{
    if (json_object_del(cli->given, "for_sale") == 0) {
        if (json_object_get(cli->given, "not_for_sale")) {
            status_invalid(&cli->status, "give --for-sale or --not-for-sale, not both");
            return failure_report(cli);
        }
        json_object_set_new(cli->given, "not_for_sale", json_false());
    }
    const json_t *known = lookup_warehouses(cli);
    enum exit_status exit_status = change_run(cli, NULL);
    /* After a misspelling, the warehouse that was meant would go on selling. */
    const char *name = member_text(cli->given, "warehouse");
    if (cli->reply && known && !member_find(known, "warehouse", name))
        output_note("%s is a new warehouse. See the others with: lockstock warehouse list", name);
    return exit_status;
}

const struct command warehouse_set_command = {
    .name = "warehouse set",
    .summary = "Say whether a warehouse sells, and how soon",
    .description =
        "What is left out stays as it is, and so do the holds that exist. A new warehouse is\n"
        "created, for sale and with priority 0 unless you say otherwise.",
    .examples = EXAMPLES("lockstock warehouse set damaged --not-for-sale",
                         "lockstock warehouse set leeds --for-sale --priority 10"),
    .fields = FIELDS({"NAME", "warehouse"},
                     {"--for-sale", "for_sale", FIELD_SWITCH, NULL, "orders may take from it"},
                     {"--not-for-sale", "not_for_sale", FIELD_SWITCH, NULL,
                      "no order takes from it: for damaged goods, or goods in transit"},
                     {"--priority", "priority", FIELD_NUMBER, "N",
                      "orders take from the highest first, and from equal ones by name",
                      .least = -LIMIT_QUANTITY, .most = LIMIT_QUANTITY},
                     CHANGE_ID_FIELD),
    .method = STOCK_METHOD("SetWarehouse"),
    .view = view_set,
    .run = run_set,
};
