/* The commands for whole warehouses. */

#include "proto/contract/limits.h"
#include "services/cli/listing.h"
#include "services/cli/lookup.h"
#include "services/cli/stock/changed.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"
#include "services/cli/view/text.h"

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
    .description =
        "A warehouse exists while it has a level, or from warehouse set to warehouse remove.",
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
    enum exit_status exit_status = change_run(cli);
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

/* The service would accept either slip, and leave things as they look now. */
static bool prepare_removal(struct cli *cli, struct stock_write *write)
{
    const char *name = cli->operands[0];
    write->warehouses = listing_warehouses(cli);
    if (!write->warehouses || !require_known_warehouse(cli, write->warehouses, name))
        return false;
    const json_t *levels = listing_all_rows(
        cli, (struct listing){STOCK_METHOD("List"), "levels",
                              json_build(&cli->arena, "{ss}", "warehouse", name), .limit = 1});
    return levels && (json_array_size(levels) == 0 ||
                      status_refuse(&cli->status, "NOT_EMPTY", "%s still has levels, such as %s",
                                    name, member_text(json_array_get(levels, 0), "sku")));
}

static enum exit_status run_remove(struct cli *cli)
{
    json_object_set_new(cli->given, "warehouses",
                        json_pack("[O]", json_object_get(cli->given, "warehouse")));
    json_object_del(cli->given, "warehouse");
    struct stock_write write = {prepare_removal};
    if (stock_write_run(cli, &write) && !cli->options.is_json)
        printf("Removed the warehouse %s.\n", text_escape(&cli->arena, cli->operands[0]));
    return write.exit_status;
}

const struct command warehouse_remove_command = {
    .name = "warehouse remove",
    .summary = "Remove a warehouse that has no levels",
    .description =
        "Its history stays, and its settings go: if goods are put there again, it is for sale.",
    .examples = EXAMPLES("lockstock warehouse remove damged"),
    .fields = FIELDS({"NAME", "warehouse"}, CHANGE_ID_FIELD),
    .method = STOCK_METHOD("Remove"),
    .view = view_changed_levels,
    .run = run_remove,
};
