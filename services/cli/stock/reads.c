/* The commands that show stock. */

#include "lockstock/v1/stock.pb-c.h"
#include "services/cli/goods.h"
#include "services/cli/stock/stock.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"

#include <inttypes.h>

enum { SHOWN_ALLOCATIONS = 3 };

const struct column level_columns[] = {
    {"SKU", "sku"},
    {"WAREHOUSE", "warehouse"},
    {"ON HAND", "on_hand", CELL_NUMBER},
    {"LOCKED", "locked", CELL_NUMBER},
    {"AVAILABLE", "available", CELL_NUMBER},
    {"COUNTED", "counted_at_ms", CELL_TIME},
    {0},
};

static void view_levels(struct cli *cli, const json_t *reply)
{
    const json_t *levels = json_object_get(reply, "levels");
    if (json_array_size(levels) > 0)
        table_print_rows(stdout, level_columns, levels);
    for (size_t i = 0; i < cli->operand_count; i++)
        if (!member_find(levels, "sku", cli->operands[i]))
            output_note("No warehouse has ever had %s. Check its spelling and letter case.",
                        cli->operands[i]);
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

const struct command stock_list_command = {
    .name = "stock list",
    .summary = "List all levels, or those whose SKU starts with a prefix",
    .examples = EXAMPLES("lockstock stock list", "lockstock stock list TEA- --limit 20"),
    .fields = FIELDS({"[PREFIX]", "prefix"}, LIMIT_FIELD),
    .method = STOCK_METHOD("List"),
    .list = "levels",
    .columns = level_columns,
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
    .fields = FIELDS({"--prefix", "prefix", FIELD_TEXT, "TEXT", "only SKUs that start with this"}),
    .method = STOCK_METHOD("List"),
    .list = "levels",
    .csv_columns =
        COLUMNS({"sku", "sku"}, {"warehouse", "warehouse"}, {"on_hand", "on_hand", CELL_NUMBER},
                {"locked", "locked", CELL_NUMBER}, {"available", "available", CELL_NUMBER},
                {"counted_at_utc", "read_at_ms", CELL_UTC}),
    .has_dated_csv = true,
};

static const char *cause(struct arena *arena, const json_t *movement)
{
    (void)arena;
    const char *order_id = member_text(movement, "order_id");
    return *order_id ? order_id : member_text(movement, "change_id");
}

const struct column movement_columns[] = {
    {"HAPPENED", "happened_at_ms", CELL_TIME},
    {"WAREHOUSE", "warehouse"},
    {"KIND", "kind"},
    {"QUANTITY", "quantity", CELL_NUMBER},
    {"EFFECT", "delta", CELL_CHANGE},
    {"ON HAND", "on_hand", CELL_NUMBER},
    {"ORDER OR CHANGE", .derive = cause},
    {"REASON", "reason"},
    {0},
};

const struct command stock_history_command = {
    .name = "stock history",
    .summary = "List a SKU's counts, adjustments, deductions and returns",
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
    static const char *const remarks[] = {"pending", "shipped", "returned", NULL};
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
    .examples = EXAMPLES("lockstock stock reservations TEA --state locked"),
    .fields = FIELDS({"[SKU]", "sku"},
                     {"--state", "state", FIELD_ENUM, "STATE",
                      "only LOCKED, DEDUCTED or RELEASED reservations",
                      .type = &ls__reservation_state__descriptor},
                     LIMIT_FIELD),
    .method = STOCK_METHOD("ListReservations"),
    .list = "reservations",
    .columns =
        COLUMNS({"ORDER", "order_id"}, {"STATE", "state"}, {"LOCKED AT", "locked_at_ms", CELL_TIME},
                {"SETTLED AT", "settled_at_ms", CELL_TIME}, {"GOODS", .derive = goods}),
    .run = run_reservations,
};
