/* The commands that change one level. */

#include "proto/contract/limits.h"
#include "services/cli/change.h"
#include "services/cli/goods.h"
#include "services/cli/parse/moment.h"
#include "services/cli/stock/stock.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"

#include <inttypes.h>

static void print_level(struct cli *cli, const json_t *level)
{
    table_print_rows(stdout, level_columns, json_build(&cli->arena, "[O?]", level));
    int64_t available = member_number(level, "available");
    if (available < 0)
        output_note("Orders hold %" PRId64
                    " more than is on hand. See them with: lockstock stock explain SKU",
                    -available);
}

/* Warns a person who may have forgotten --warehouse, if the SKU is kept elsewhere too. */
static void note_other_warehouses(struct cli *cli, const json_t *change)
{
    bool was_answered = cli->status.code == CODE_OK || cli->status.code == CODE_FAILED_PRECONDITION;
    const char *warehouse = member_text(change, "warehouse");
    if (cli->options.is_json || !was_answered || !text_equal(warehouse, DEFAULT_WAREHOUSE))
        return;
    json_t *request = json_build(&cli->arena, "{s[O]}", "skus", json_object_get(change, "sku"));
    const json_t *levels =
        json_object_get(request_send(cli, &cli->arena, STOCK_METHOD("Get"), request), "levels");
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
        puts("This is a dry run: nothing was stored.");
    if (text_equal(outcome, "CREATED"))
        puts("The level is new.");
    else if (text_equal(outcome, "APPLIED"))
        printf("Before the count, %" PRId64 " on hand.\n",
               member_number(result, "previous_on_hand"));
    else if (text_equal(outcome, "STALE"))
        puts("The count is ignored, because the level has a later one.");
    else if (text_equal(outcome, "REPEATED"))
        puts("This change id was already recorded, so nothing changed.");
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
    enum exit_status exit_status =
        json_object_get(cli->given, "dry_run") ? request_run(cli) : change_run(cli, NULL);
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
        CHANGE_ID_FIELD,
        {"--dry-run", "dry_run", FIELD_SWITCH, NULL, "show what would happen, and store nothing"}),
    .method = STOCK_METHOD("Count"),
    .view = view_count,
    .run = run_count,
    .retry_advice = NOTHING_CHANGED,
};

static void view_adjusted(struct cli *cli, const json_t *level)
{
    print_level(cli, level);
    if (member_number(level, "counted_at_ms") == 0)
        output_note("This level has never been counted. Check the SKU and the warehouse.");
}

static enum exit_status run_adjust(struct cli *cli)
{
    enum exit_status exit_status = change_run(cli, NULL);
    int64_t at_ms = member_number(cli->given, "happened_at_ms");
    int64_t counted_at_ms = member_number(cli->reply, "counted_at_ms");
    if (at_ms > 0 && at_ms < counted_at_ms)
        output_note(LATER_COUNT_NOTE, member_text(cli->reply, "sku"),
                    member_text(cli->reply, "warehouse"),
                    moment_format_local(&cli->arena, counted_at_ms));
    note_other_warehouses(cli, cli->given);
    return exit_status;
}

const struct command stock_adjust_command = {
    .name = "stock adjust",
    .summary = "Record a receipt or a write-off",
    .description =
        "DELTA is the units that came, or with a minus sign the units that went.\n"
        "A receipt creates the level if it is new. For an order's goods that come back,\n"
        "use: lockstock order return",
    .examples = EXAMPLES("lockstock stock adjust TEA 24 --reason delivery --change-id grn-1042",
                         "lockstock stock adjust MUG -2 --reason broken"),
    .fields = FIELDS(
        {"SKU", "sku"},
        {"DELTA", "delta", FIELD_NUMBER, .least = -LIMIT_QUANTITY, .most = LIMIT_QUANTITY},
        {"--warehouse", "warehouse", FIELD_TEXT, "NAME", "where it happened", DEFAULT_WAREHOUSE},
        {"--reason", "reason", FIELD_REMARK, "TEXT", "kept in the history"},
        {"--happened-at", "happened_at_ms", FIELD_MOMENT, "DATE",
         "when it happened: ISO 8601 or Unix milliseconds (default now)"},
        CHANGE_ID_FIELD),
    .method = STOCK_METHOD("Adjust"),
    .view = view_adjusted,
    .run = run_adjust,
};
