/* The commands that count, adjust and remove levels. */

#include "proto/contract/limits.h"
#include "services/cli/goods.h"
#include "services/cli/lookup.h"
#include "services/cli/stock/changed.h"
#include "services/cli/stock/places.h"
#include "services/cli/stock/stock.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"
#include "services/cli/view/text.h"

#include <inttypes.h>

static void print_level(struct cli *cli, const json_t *level)
{
    table_print_rows(stdout, level_columns, json_build(&cli->arena, "[O?]", level));
    if (deficit_of(level).missing > 0)
        output_note("Orders hold %" PRId64
                    " more than is on hand. See them with: lockstock stock explain SKU",
                    -member_number(level, "available"));
}

/* Warns a person who may have forgotten --warehouse, if the SKU is kept elsewhere too. */
static void note_other_warehouses(struct cli *cli, const json_t *change)
{
    bool was_answered = cli->status.code == CODE_OK || cli->status.code == CODE_FAILED_PRECONDITION;
    const char *warehouse = member_text(change, "warehouse");
    if (cli->options.is_json || !was_answered || !text_equal(warehouse, DEFAULT_WAREHOUSE))
        return;
    const json_t *levels =
        lookup_levels(cli, json_build(&cli->arena, "[O]", json_object_get(change, "sku")));
    for (size_t i = 0; i < json_array_size(levels); i++) {
        const char *other = member_text(json_array_get(levels, i), "warehouse");
        if (!text_equal(other, warehouse))
            output_note("That was for %s. This SKU is also in %s; choose with --warehouse.",
                        warehouse, other);
    }
}

static void view_count(struct cli *cli, const json_t *reply)
{
    const json_t *result = json_array_get(json_object_get(reply, "results"), 0);
    const char *outcome = member_text(result, "outcome");
    if (json_object_get(cli->given, "dry_run"))
        puts(DRY_RUN_NOTE);
    if (text_equal(outcome, "CREATED"))
        puts("The level is new.");
    else if (text_equal(outcome, "APPLIED"))
        printf("Before the count, %" PRId64 " on hand.\n",
               member_number(result, "previous_on_hand"));
    else if (text_equal(outcome, "STALE"))
        puts("The count is ignored, because the level has a later one.");
    else if (text_equal(outcome, "REPEATED"))
        puts(REPEAT_NOTE);
    print_level(cli, json_object_get(result, "level"));
}

static enum exit_status run_count(struct cli *cli)
{
    static const char *const row_keys[] = {"sku", "warehouse", "on_hand"};
    json_t *row = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(row_keys); i++) {
        json_object_set(row, row_keys[i], json_object_get(cli->given, row_keys[i]));
        json_object_del(cli->given, row_keys[i]);
    }
    json_object_set_new(cli->given, "counts", json_pack("[o]", row));
    enum exit_status exit_status = change_run(cli);
    note_other_warehouses(cli, row);
    return exit_status;
}

const struct command stock_count_command = {
    .name = "stock count",
    .summary = "Record how many units were on the shelf",
    .description =
        "The level becomes QTY plus whatever moved after the count's time. A new SKU is created.\n"
        "Include the units that orders hold, unless they had shipped by then.",
    .examples =
        EXAMPLES("lockstock stock count TEA 10",
                 "lockstock stock count TEA 8 --warehouse leeds --counted-at 2030-01-31T02:00"),
    .fields = FIELDS(
        {"SKU", "sku"}, {"QTY", "on_hand", FIELD_NUMBER, .most = LIMIT_AMOUNT},
        {"--warehouse", "warehouse", FIELD_TEXT, "NAME", "where it was counted", DEFAULT_WAREHOUSE},
        {"--counted-at", "counted_at_ms", FIELD_MOMENT, "DATE",
         "when it was counted: ISO 8601 or Unix milliseconds (default now)"},
        CHANGE_ID_FIELD, DRY_RUN_FIELD),
    .method = STOCK_METHOD("Count"),
    .view = view_count,
    .run = run_count,
};

static void view_adjusted(struct cli *cli, const json_t *level)
{
    print_level(cli, level);
    /* Receipts and transfers fill levels without a count too. This one looks new. */
    if (member_number(level, "counted_at_ms") == 0 &&
        member_number(level, "on_hand") == member_number(cli->given, "delta"))
        output_note("This level has never been counted. Check the SKU and the warehouse.");
}

static enum exit_status run_adjust(struct cli *cli)
{
    enum exit_status exit_status = change_run(cli);
    note_later_count(cli, cli->reply);
    note_other_warehouses(cli, cli->given);
    return exit_status;
}

const struct command stock_adjust_command = {
    .name = "stock adjust",
    .summary = "Record units of one SKU that were found or written off",
    .description =
        "DELTA is the units that came, or with a minus sign the units that went.\n"
        "Units that came create the level if it is new. For a delivery note, use stock receive;\n"
        "for an order's goods that come back, order return.",
    .examples = EXAMPLES("lockstock stock adjust TEA 3 --reason found --change-id tidy-up-7",
                         "lockstock stock adjust MUG -2 --reason broken"),
    .fields = FIELDS(
        {"SKU", "sku"},
        {"DELTA", "delta", FIELD_NUMBER, .least = -LIMIT_QUANTITY, .most = LIMIT_QUANTITY},
        {"--warehouse", "warehouse", FIELD_TEXT, "NAME", "where it happened", DEFAULT_WAREHOUSE},
        {"--reason", "reason", FIELD_REMARK, "TEXT", "kept in the history"}, HAPPENED_AT_FIELD,
        CHANGE_ID_FIELD),
    .method = STOCK_METHOD("Adjust"),
    .view = view_adjusted,
    .run = run_adjust,
};

static void report_removal(struct cli *cli, const json_t *places, const char *sku,
                           const char *warehouse)
{
    struct arena *arena = &cli->arena;
    bool had_level = places_level(places, sku, warehouse);
    const char *others = places_list_others(arena, places, sku, warehouse, NULL);
    if (!had_level && !*others)
        output_note("No warehouse has %s, so there was nothing to remove.", sku);
    else if (!had_level)
        output_note("%s has no level in %s, so there was nothing to remove. It is in %s; choose "
                    "with --warehouse.",
                    sku, warehouse, others);
    else if (!cli->options.is_json)
        puts(text_escape(
            arena,
            arena_printf(arena, "Removed %s from %s.%s", sku, warehouse,
                         *others ? arena_printf(arena, " It is still in %s.", others) : "")));
}

/* The reply is the same whether or not there was a level. */
static bool prepare_removal(struct cli *cli, struct stock_write *write)
{
    write->places =
        places_request(cli, &cli->arena,
                       member_of_each(&cli->arena, json_object_get(cli->given, "levels"), "sku"));
    return write->places != NULL;
}

static enum exit_status run_remove(struct cli *cli)
{
    const json_t *skus = json_object_get(cli->given, "skus");
    json_t *warehouse = json_object_get(cli->given, "warehouse");
    json_t *keys = json_array();
    for (size_t i = 0; i < json_array_size(skus); i++)
        json_array_append_new(
            keys, json_pack("{sO sO}", "sku", json_array_get(skus, i), "warehouse", warehouse));
    json_object_del(cli->given, "skus");
    json_object_del(cli->given, "warehouse");
    json_object_set_new(cli->given, "levels", keys);

    struct stock_write write = {prepare_removal};
    if (!stock_write_run(cli, &write))
        return write.exit_status;
    const char *sku = NULL;
    const json_t *own = NULL;
    json_object_foreach (write.places, sku, own)
        report_removal(cli, write.places, sku, json_string_value(warehouse));
    return write.exit_status;
}

const struct command stock_remove_command = {
    .name = "stock remove",
    .summary = "Remove levels that have nothing on hand or locked",
    .description =
        "All of them go or none, each with its rules. Their history stays, and so does a SKU's\n"
        "limit. A later count or movement brings a level back.",
    .examples =
        EXAMPLES("lockstock stock remove TAE", "lockstock stock remove TEA MUG --warehouse leds"),
    .fields = FIELDS({"SKU...", "skus"},
                     {"--warehouse", "warehouse", FIELD_TEXT, "NAME", "where to remove them from",
                      DEFAULT_WAREHOUSE},
                     CHANGE_ID_FIELD),
    .method = STOCK_METHOD("Remove"),
    .view = view_changed_levels,
    .run = run_remove,
};
