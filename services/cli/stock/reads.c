/* The commands that show stock. */

#include "lockstock/v1/stock.pb-c.h"
#include "services/cli/goods.h"
#include "services/cli/lookup.h"
#include "services/cli/stock/stock.h"
#include "services/cli/view/table.h"

#include <inttypes.h>

/* clang-format off */
#define WAREHOUSE_FILTER_FIELD {"--warehouse", "warehouse", FIELD_TEXT, "NAME", \
    "only the levels in this warehouse"}
/* clang-format on */

enum { SHOWN_ALLOCATIONS = 3 };

static void view_levels(struct cli *cli, const json_t *reply)
{
    const json_t *levels = json_object_get(reply, "levels");
    if (json_array_size(levels) > 0)
        table_print_rows(stdout, level_columns, levels);
    note_unknown_skus(json_object_get(cli->given, "skus"), levels);
}

const struct command stock_get_command = {
    .name = "stock get",
    .summary = "Show the levels of some SKUs in every warehouse",
    .examples = EXAMPLES("lockstock stock get TEA MUG"),
    .fields = FIELDS({"SKU...", "skus"}),
    .method = STOCK_METHOD("Get"),
    .view = view_levels,
    .retry_advice = NOTHING_CHANGED,
};

static const char *limit_if_any(struct arena *arena, const json_t *row)
{
    int64_t limit = member_number(row, "per_customer");
    return limit > 0 ? arena_printf(arena, "%" PRId64, limit) : "";
}

static void view_availability(struct cli *cli, const json_t *reply)
{
    const json_t *rows = json_object_get(reply, "skus");
    table_print_rows(
        stdout,
        COLUMNS({"SKU", "sku"}, {"SELLABLE", "sellable", CELL_NUMBER},
                {"FROM THE SHELF", "on_shelf", CELL_NUMBER},
                {"LIMIT PER CUSTOMER", NULL, CELL_NUMBER, limit_if_any, .omit_if_all = ""}),
        rows);
    /* A misspelt name would pass for sold out. */
    json_t *sold_out = json_build(&cli->arena, "[]");
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (member_number(json_array_get(rows, i), "sellable") == 0)
            json_array_append(sold_out, json_object_get(json_array_get(rows, i), "sku"));
    const json_t *levels = lookup_levels(cli, sold_out);
    if (levels)
        note_unknown_skus(sold_out, levels);
    lookup_note_warehouses(cli, json_object_get(cli->given, "warehouses"), true);
}

const struct command stock_availability_command = {
    .name = "stock availability",
    .summary = "Show how many units of some SKUs an order could take now",
    .description =
        "What is sellable, but not from the shelf, would be backordered or pre-ordered.\n"
        "A limit per customer lowers the numbers only with --customer.",
    .examples = EXAMPLES("lockstock stock availability TEA MUG",
                         "lockstock stock availability TEA --warehouses leeds,york --customer ada"),
    .fields =
        FIELDS({"SKU...", "skus"},
               {"--warehouses", "warehouses", FIELD_LIST, "A,B", "only from these (default all)"},
               {"--customer", "customer_id", FIELD_TEXT, "ID",
                "only as many as the SKU's limit leaves this customer"}),
    .method = STOCK_METHOD("Availability"),
    .view = view_availability,
    .retry_advice = NOTHING_CHANGED,
};

static enum exit_status run_list(struct cli *cli)
{
    bool wants_low = json_object_del(cli->given, "low") == 0;
    bool wants_short = json_object_del(cli->given, "short") == 0;
    if (wants_low && wants_short) {
        status_invalid(&cli->status, "give --low or --short, not both");
        return failure_report(cli);
    }
    if (wants_low || wants_short)
        json_object_set_new(cli->given, "concern", json_string(wants_low ? "LOW" : "SHORT"));
    return listing_run(cli);
}

const struct command stock_list_command = {
    .name = "stock list",
    .summary = "List all levels, or those whose SKU starts with a prefix",
    .examples = EXAMPLES("lockstock stock list", "lockstock stock list TEA- --limit 20",
                         "lockstock stock list --warehouse leeds --low"),
    .fields = FIELDS(
        {"[PREFIX]", "prefix"}, WAREHOUSE_FILTER_FIELD,
        {"--low", "low", FIELD_SWITCH, NULL, "only those at or below their low_at, and not short"},
        {"--short", "short", FIELD_SWITCH, NULL,
         "only those whose orders hold more than they have or expect"},
        LIMIT_FIELD),
    .method = STOCK_METHOD("List"),
    .list = "levels",
    .columns = level_columns,
    .run = run_list,
};

const struct command stock_export_command = {
    .name = "stock export",
    .summary = "Print every level as CSV that imports back",
    .description =
        "Each row has its time, so that importing the file later keeps what has moved since.\n"
        "A name that a spreadsheet would run as a formula, such as =1+1, gets an apostrophe in\n"
        "front, which an import takes off again.",
    .examples = EXAMPLES("lockstock stock export > stock.csv",
                         "lockstock stock export --prefix TEA- > tea.csv"),
    .fields = FIELDS({"--prefix", "prefix", FIELD_TEXT, "TEXT", "only SKUs that start with this"},
                     WAREHOUSE_FILTER_FIELD),
    .method = STOCK_METHOD("List"),
    .list = "levels",
    .csv_columns =
        COLUMNS({"sku", "sku"}, {"warehouse", "warehouse"}, {"on_hand", "on_hand", CELL_NUMBER},
                {"locked", "locked", CELL_NUMBER}, {"available", "available", CELL_NUMBER},
                {"counted_at_utc", "read_at_ms", CELL_UTC}),
    .has_dated_csv = true,
};

const struct command stock_history_command = {
    .name = "stock history",
    .summary = "List a SKU's movements, and the changes to its rules and limit",
    .description =
        "The latest to arrive comes first. A movement has no effect if a later count had seen it.",
    .examples = EXAMPLES("lockstock stock history TEA --limit 20"),
    .fields = FIELDS({"SKU", "sku"}, LIMIT_FIELD),
    .method = STOCK_METHOD("History"),
    .list = "movements",
    .columns = movement_columns,
};

json_t *allocations_of(struct arena *arena, const json_t *reservation, const char *sku)
{
    const json_t *all = json_object_get(reservation, "allocations");
    const json_t *pending = pending_units(arena, reservation);
    json_t *chosen = json_build(arena, "[]");
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *allocation = json_array_get(all, i);
        if (*sku && !text_equal(member_text(allocation, "sku"), sku))
            continue;
        json_t *copy = json_copy(allocation);
        json_object_set_new(copy, "pending",
                            json_integer(member_number(pending, allocation_key(arena, copy))));
        json_array_append_new(chosen, copy);
    }
    return chosen;
}

const char *describe_units(struct arena *arena, const json_t *allocation, int64_t units,
                           const char *const *remarks)
{
    const char *text =
        arena_printf(arena, "%" PRId64 " in %s", units, member_text(allocation, "warehouse"));
    bool has_remark = false;
    for (; *remarks; remarks++) {
        int64_t count = member_number(allocation, *remarks);
        if (count == 0)
            continue;
        text = arena_printf(arena, "%s%s%" PRId64 " %s", text, has_remark ? ", " : " (", count,
                            *remarks);
        has_remark = true;
    }
    return has_remark ? arena_printf(arena, "%s)", text) : text;
}

static const char *describe_held(struct arena *arena, const json_t *allocation)
{
    static const char *const remarks[] = {"backordered", "pending", "shipped", "returned", NULL};
    return arena_printf(arena, "%s:%s", member_text(allocation, "sku"),
                        describe_units(arena, allocation, unshipped_units(allocation), remarks));
}

static const char *describe_ended(struct arena *arena, const json_t *allocation)
{
    static const char *const remarks[] = {"returned", NULL};
    return arena_printf(
        arena, "%s:%s", member_text(allocation, "sku"),
        describe_units(arena, allocation, member_number(allocation, "quantity"), remarks));
}

static const char *wanted_sku;

/* An order may have thousands of allocations, so this shows the first few that were asked about. */
static const char *goods(struct arena *arena, const json_t *reservation)
{
    return cell_join(arena, allocations_of(arena, reservation, wanted_sku),
                     record_is_in(reservation, "LOCKED") ? describe_held : describe_ended, ", ",
                     SHOWN_ALLOCATIONS);
}

static enum exit_status run_reservations(struct cli *cli)
{
    wanted_sku = member_text(cli->given, "sku");
    return listing_run(cli);
}

const struct command stock_reservations_command = {
    .name = "stock reservations",
    .summary = "List the orders that hold or held stock, newest first",
    .description =
        "A LOCKED reservation's goods are those that it still holds. Of them, the pending ones\n"
        "were locked for an amendment or a revival that stock has not seen through yet.",
    .examples = EXAMPLES("lockstock stock reservations TEA",
                         "lockstock stock reservations TEA --state locked --oldest-first"),
    .fields = FIELDS({"[SKU]", "sku"},
                     {"--state", "state", FIELD_ENUM, "STATE",
                      "only LOCKED, DEDUCTED or RELEASED reservations",
                      .type = &ls__reservation_state__descriptor},
                     {"--oldest-first", "oldest_first", FIELD_SWITCH, NULL,
                      "begin with the first to have locked"},
                     LIMIT_FIELD),
    .method = STOCK_METHOD("ListReservations"),
    .list = "reservations",
    .columns =
        COLUMNS({"ORDER", "order_id"}, {"STATE", "state"}, {"LOCKED AT", "locked_at_ms", CELL_TIME},
                {"SETTLED AT", "settled_at_ms", CELL_TIME}, {"GOODS", .derive = goods}),
    .run = run_reservations,
};
