/* Tells the user how an import ended. */

#include "services/cli/parse/moment.h"
#include "services/cli/stock/import/import.h"
#include "services/cli/view/text.h"

static const char *before(struct arena *arena, const json_t *effect)
{
    return json_is_true(json_object_get(effect, "is_new"))
               ? "new"
               : cell_format(arena, CELL_NUMBER, json_object_get(effect, "previous_on_hand"));
}

static const struct column columns[] = {
    {"SKU", "sku", CELL_TEXT},
    {"WAREHOUSE", "warehouse", CELL_TEXT},
    {"BEFORE", NULL, CELL_NUMBER, before},
    {"ON HAND", "on_hand", CELL_NUMBER},
    {"LOCKED", "locked", CELL_NUMBER},
    {"AVAILABLE", "available", CELL_NUMBER},
    {0},
};

static json_t *describe(const void *item)
{
    const struct effect *effect = item;
    return json_pack("{ss ss sb sI sI sI sI}", "sku", effect->count->row.sku, "warehouse",
                     effect->count->row.warehouse, "is_new", effect->is_new, "previous_on_hand",
                     effect->previous_on_hand, "on_hand", effect->on_hand, "locked", effect->locked,
                     "available", effect->on_hand - effect->locked);
}

static void print_json(struct arena *arena, const struct import *import)
{
    json_t *totals = json_build(
        arena, "{sb ss sI ss sI sI sI sI sI sI sI sI}", "dry_run", import->is_dry_run, "change_id",
        import->chunks.change_id, "counted_at_ms", (json_int_t)import->earliest_ms,
        "counted_at_from", time_origins[import->origin].name, "rows",
        (json_int_t)import->counts.rows, "levels", import->chunks.done, "created", import->created,
        "changed", import->changed, "unchanged", import->unchanged, "stale", import->stale,
        "repeated", import->repeated, "backordered", import->backordered);
    const struct bulk_list lists[] = {{"below_locked", import->below_locked},
                                      {import->is_dry_run ? "changes" : NULL, import->changes},
                                      {0}};
    bulk_print_json(arena, totals, &import->counts, lists, describe);
}

static void print_totals(struct arena *arena, const struct import *import)
{
    const struct stock_file *counts = &import->counts;
    bulk_print_notes(arena, counts);
    const char *time = moment_format(arena, import->earliest_ms);
    if (import->latest_ms > import->earliest_ms)
        time = arena_printf(arena, "%s to %s", time, moment_format(arena, import->latest_ms));
    printf("%s %lld level%s, counted at %s (%s): %lld new, %lld changed, %lld unchanged.\n",
           import->is_dry_run ? "Would import" : "Imported", import->chunks.done,
           plural_ending(import->chunks.done), time, time_origins[import->origin].explanation,
           import->created, import->changed, import->unchanged);
    printf("Columns: %s.\n", text_escape(arena, counts->columns));
    if (counts->homeless_rows < counts->rows)
        bulk_print_warehouses(arena, counts);
    if (import->stale > 0)
        printf("Ignored, because the level has a later count: %lld. If this file is newer, say so "
               "with --counted-at.\n",
               import->stale);
    if (import->repeated > 0)
        printf("Already stored by an earlier run: %lld.\n", import->repeated);
    if (import->backordered > 0)
        printf("Levels with backorders or pre-orders, within their rules: %lld.\n",
               import->backordered);
    if (counts->repeated_rows > 0)
        printf("Rows that repeat another, and are not added to it: %zu.\n", counts->repeated_rows);
    if (counts->homeless_rows > 0)
        printf("Rows that name no warehouse, and count for %s: %zu.\n",
               text_escape(arena, counts->default_warehouse), counts->homeless_rows);
}

void import_report(struct cli *cli, const struct import *import)
{
    if (cli->options.is_json) {
        print_json(&cli->arena, import);
        return;
    }
    if (import->changes->len > 0) {
        bulk_print_table(&cli->arena, import->changes, describe, columns);
        (void)putchar('\n');
    }
    print_totals(&cli->arena, import);
    if (import->below_locked->len > 0) {
        puts("\nThese levels end below what is locked. See the orders that hold one with: "
             "lockstock stock explain SKU");
        bulk_print_table(&cli->arena, import->below_locked, describe, columns);
    }
    if (import->is_dry_run)
        puts(DRY_RUN_NOTE);
}

void import_explain_stop(struct cli *cli, const struct import *import)
{
    const char *time = moment_format(&cli->arena, import->earliest_ms);
    chunks_explain_stop(
        cli, &import->chunks,
        (struct rerun_flag){"counted-at", import->origin == TIME_COLUMN ? NULL : time},
        "other counts or another time");
    json_object_set_new(cli->details, "counted_at_ms", json_integer(import->earliest_ms));
}
