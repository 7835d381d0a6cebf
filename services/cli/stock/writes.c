/* The commands that count, move and remove levels. */

#include "proto/contract/limits.h"
#include "services/cli/change.h"
#include "services/cli/goods.h"
#include "services/cli/lookup.h"
#include "services/cli/parse/moment.h"
#include "services/cli/stock/stock.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"
#include "services/cli/view/text.h"

#include <inttypes.h>

#define DRY_RUN_NOTE "This is a dry run: nothing was stored."
#define REPEAT_NOTE "This change id was already recorded, so nothing changed."
/* clang-format off */
#define HAPPENED_AT_FIELD {"--happened-at", "happened_at_ms", FIELD_MOMENT, "DATE", \
    "when it happened: ISO 8601 or Unix milliseconds (default now)"}
/* clang-format on */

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
    enum exit_status exit_status = change_run(cli, NULL);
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

static void note_later_count(struct cli *cli, const json_t *level)
{
    int64_t at_ms = member_number(cli->given, "happened_at_ms");
    int64_t counted_at_ms = member_number(level, "counted_at_ms");
    if (at_ms > 0 && at_ms < counted_at_ms)
        output_note(LATER_COUNT_NOTE, member_text(level, "sku"), member_text(level, "warehouse"),
                    moment_format_local(&cli->arena, counted_at_ms));
}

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
    enum exit_status exit_status = change_run(cli, NULL);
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

/* Like `change_run`, for a reply of ChangedLevels. Returns whether this run's change was made, or
 * in a dry run would be: a repeat was recorded before the run began. */
static bool change_levels(struct cli *cli, enum exit_status *exit_status)
{
    int64_t began_at_ms = member_number(
        lookup_reply(cli, STOCK_METHOD("Ping"), json_build(&cli->arena, "{}")), "now_ms");
    *exit_status = change_run(cli, NULL);
    int64_t recorded_at_ms = member_number(cli->reply, "recorded_at_ms");
    bool is_repeat = recorded_at_ms > 0 && recorded_at_ms < began_at_ms;
    if (is_repeat)
        output_note(REPEAT_NOTE);
    return cli->reply && !is_repeat;
}

static void view_changed(struct cli *cli, const json_t *reply)
{
    const json_t *levels = json_object_get(reply, "levels");
    if (json_object_get(cli->given, "dry_run"))
        puts(DRY_RUN_NOTE);
    if (json_array_size(levels) > 0)
        table_print_rows(stdout, level_columns, levels);
}

static enum exit_status run_transfer(struct cli *cli)
{
    const json_t *known = lookup_warehouses(cli);
    enum exit_status exit_status = EXIT_DONE;
    if (change_levels(cli, &exit_status)) {
        const json_t *levels = json_object_get(cli->reply, "levels");
        for (size_t i = 0; i < json_array_size(levels); i++)
            note_later_count(cli, json_array_get(levels, i));
        const char *destination = member_text(cli->given, "destination");
        if (known && !member_find(known, "warehouse", destination))
            output_note("%s is a new warehouse, and so is for sale. If it should not be, run: "
                        "lockstock warehouse set NAME --not-for-sale",
                        destination);
    } else if (text_equal(cli->status.reason, "NOT_AVAILABLE")) {
        lookup_note_unknown_warehouses(
            cli, json_build(&cli->arena, "[O]", json_object_get(cli->given, "source")));
    }
    return exit_status;
}

const struct command stock_transfer_command = {
    .name = "stock transfer",
    .summary = "Move goods from one warehouse to another",
    .description =
        "All of them move or none. Units that orders hold never move; those kept back may.\n"
        "For time in transit, move them to a warehouse that is not for sale, and on from there.",
    .examples = EXAMPLES("lockstock stock transfer leeds york TEA:10 MUG:2 --change-id van-31",
                         "lockstock stock transfer main damaged MUG:1 --reason chipped"),
    .fields = FIELDS({"SOURCE", "source"}, {"DESTINATION", "destination"},
                     {"SKU:QTY...", "lines", FIELD_SHIPPED},
                     {"--reason", "reason", FIELD_REMARK, "TEXT", "kept in the history"},
                     HAPPENED_AT_FIELD, CHANGE_ID_FIELD, DRY_RUN_FIELD),
    .method = STOCK_METHOD("Transfer"),
    .view = view_changed,
    .run = run_transfer,
};

/* For each of `skus`, once and in order: an object of the warehouses that have a level of it. */
static json_t *place_skus(struct arena *arena, const json_t *skus, const json_t *levels)
{
    json_t *places = json_build(arena, "{}");
    for (size_t i = 0; i < json_array_size(skus); i++)
        json_object_set_new(places, json_string_value(json_array_get(skus, i)), json_object());
    for (size_t i = 0; i < json_array_size(levels); i++) {
        json_t *level = json_array_get(levels, i);
        json_object_set(json_object_get(places, member_text(level, "sku")),
                        member_text(level, "warehouse"), level);
    }
    return places;
}

static void report_removal(struct cli *cli, const char *sku, const char *warehouse, json_t *places)
{
    struct arena arena = {0};
    bool had_level = json_object_del(places, warehouse) == 0;
    GPtrArray *names = arena_list(&arena);
    for (void *at = json_object_iter(places); at; at = json_object_iter_next(places, at))
        g_ptr_array_add(names, (void *)json_object_iter_key(at));
    const char *others = status_list(&arena, (const char **)names->pdata, names->len);
    if (!had_level && names->len == 0)
        output_note("No warehouse has %s, so there was nothing to remove.", sku);
    else if (!had_level)
        output_note("%s has no level in %s, so there was nothing to remove. It is in %s; choose "
                    "with --warehouse.",
                    sku, warehouse, others);
    else if (!cli->options.is_json)
        puts(text_escape(&arena,
                         arena_printf(&arena, "Removed %s from %s.%s", sku, warehouse,
                                      names->len > 0
                                          ? arena_printf(&arena, " It is still in %s.", others)
                                          : "")));
    arena_clear(&arena);
}

static enum exit_status run_remove(struct cli *cli)
{
    struct arena *arena = &cli->arena;
    const json_t *skus = json_build(arena, "O", json_object_get(cli->given, "skus"));
    json_t *warehouse = json_build(arena, "O", json_object_get(cli->given, "warehouse"));
    json_t *keys = json_array();
    for (size_t i = 0; i < json_array_size(skus); i++)
        json_array_append_new(
            keys, json_pack("{sO sO}", "sku", json_array_get(skus, i), "warehouse", warehouse));
    json_object_del(cli->given, "skus");
    json_object_del(cli->given, "warehouse");
    json_object_set_new(cli->given, "levels", keys);

    /* The reply is the same whether or not there was a level. */
    const json_t *before = lookup_levels(cli, skus);
    enum exit_status exit_status = EXIT_DONE;
    if (!change_levels(cli, &exit_status))
        return exit_status;
    if (!before) {
        output_note("%s now has none of these levels.", json_string_value(warehouse));
        return exit_status;
    }
    json_t *places = place_skus(arena, skus, before);
    const char *sku = NULL;
    json_t *own = NULL;
    json_object_foreach (places, sku, own)
        report_removal(cli, sku, json_string_value(warehouse), own);
    return exit_status;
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
    .view = view_changed,
    .run = run_remove,
};
