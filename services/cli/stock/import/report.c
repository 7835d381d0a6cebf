/* Tells the user how an import ended. */

#include "services/cli/parse/moment.h"
#include "services/cli/stock/import/import.h"
#include "services/cli/stock/import/rerun.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"
#include "services/cli/view/text.h"

enum { SHOWN_WAREHOUSES = 20 };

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

/* There may be a million, so their rows are made one at a time. */
static void print_effects(struct arena *arena, const GArray *effects, enum table_form form)
{
    table *table = table_begin(arena, stdout, form, columns);
    for (size_t i = 0; i < effects->len; i++) {
        const struct effect *effect = (const struct effect *)(const void *)effects->data + i;
        json_t *row =
            json_pack("{ss ss sb sI sI sI sI}", "sku", effect->count->sku, "warehouse",
                      effect->count->warehouse, "is_new", effect->is_new, "previous_on_hand",
                      effect->previous_on_hand, "on_hand", effect->on_hand, "locked",
                      effect->locked, "available", effect->on_hand - effect->locked);
        table_add(table, row);
        json_decref(row);
    }
    table_end(table);
}

static void print_json(struct arena *arena, const struct import *import)
{
    json_t *notes = json_array();
    for (size_t i = 0; i < import->counts.notes->len; i++) {
        const struct count_note *note = NOTE_AT(import->counts.notes, i);
        json_array_append_new(
            notes, json_pack("{sI ss}", "line", (json_int_t)note->line, "message", note->message));
    }
    json_t *totals = json_pack(
        "{sb ss sI ss sI sI sI sI sI sI sI so}", "dry_run", import->is_dry_run, "change_id",
        import->change_id, "counted_at_ms", (json_int_t)import->earliest_ms, "counted_at_from",
        time_origins[import->origin].name, "rows", (json_int_t)import->counts.rows, "levels",
        import->done, "created", import->created, "changed", import->changed, "unchanged",
        import->unchanged, "stale", import->stale, "repeated", import->repeated, "notes", notes);
    (void)putchar('{');
    json_dumpf(json_adopt(arena, totals), stdout, JSON_COMPACT | JSON_EMBED);
    (void)fputs(",\"below_locked\":", stdout);
    print_effects(arena, import->below_locked, TABLE_JSON);
    if (import->is_dry_run) {
        (void)fputs(",\"changes\":", stdout);
        print_effects(arena, import->changes, TABLE_JSON);
    }
    puts("}");
}

/* A misspelt warehouse is a legal new one, so the user should see the names. */
static void print_warehouses(struct arena *arena, const struct counts *counts)
{
    GHashTable *seen = arena_map(arena);
    (void)fputs("Warehouses:", stdout);
    for (size_t i = 0; i < counts->items->len; i++) {
        const char *name = COUNT_AT(counts->items, i)->warehouse;
        if (g_hash_table_add(seen, (void *)name) && g_hash_table_size(seen) <= SHOWN_WAREHOUSES)
            printf("%s \"%s\"", i > 0 ? "," : "", text_escape(arena, name));
    }
    if (g_hash_table_size(seen) > SHOWN_WAREHOUSES)
        printf(" and %u more", g_hash_table_size(seen) - SHOWN_WAREHOUSES);
    puts(".");
}

static void print_totals(struct arena *arena, const struct import *import)
{
    const struct counts *counts = &import->counts;
    for (size_t i = 0; i < counts->notes->len; i++)
        printf("Line %zu: %s.\n", NOTE_AT(counts->notes, i)->line,
               text_escape(arena, NOTE_AT(counts->notes, i)->message));
    const char *time = moment_format(arena, import->earliest_ms);
    if (import->latest_ms > import->earliest_ms)
        time = arena_printf(arena, "%s to %s", time, moment_format(arena, import->latest_ms));
    printf("%s %lld level%s, counted at %s (%s): %lld new, %lld changed, %lld unchanged.\n",
           import->is_dry_run ? "Would import" : "Imported", import->done,
           import->done == 1 ? "" : "s", time, time_origins[import->origin].explanation,
           import->created, import->changed, import->unchanged);
    printf("Columns: %s.\n", text_escape(arena, counts->columns));
    if (counts->homeless_rows < counts->rows)
        print_warehouses(arena, counts);
    if (import->stale > 0)
        printf("Ignored, because the level has a later count: %lld. If this file is newer, say so "
               "with --counted-at.\n",
               import->stale);
    if (import->repeated > 0)
        printf("Already stored by an earlier run: %lld.\n", import->repeated);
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
        print_effects(&cli->arena, import->changes, TABLE_ALIGNED);
        (void)putchar('\n');
    }
    print_totals(&cli->arena, import);
    if (import->below_locked->len > 0) {
        puts("\nThese levels end below what is locked. See the orders that hold one with: "
             "lockstock stock explain SKU");
        print_effects(&cli->arena, import->below_locked, TABLE_ALIGNED);
    }
    if (import->is_dry_run)
        puts("This is a dry run: nothing was stored.");
}

void import_explain_stop(struct cli *cli, const struct import *import)
{
    struct arena *arena = &cli->arena;
    /* With a new id every chunk is counted again, which at the same time does no harm. */
    bool is_id_taken = cli->status.code == CODE_ALREADY_EXISTS;
    const char *time = moment_format(arena, import->earliest_ms);
    const struct rerun_flag flags[] = {{"counted-at", import->origin == TIME_COLUMN ? NULL : time},
                                       {"change-id", is_id_taken ? NULL : import->change_id},
                                       {0}};
    struct rerun rerun = rerun_build(arena, cli->arguments, flags);
    json_int_t levels = import->counts.items->len;
    cli->details =
        json_build(arena, "{sI sI sI ss sI ss}", "stored", import->done, "in_doubt",
                   import->in_doubt, "levels", levels, "change_id", import->change_id,
                   "counted_at_ms", (json_int_t)import->earliest_ms, "command", rerun.command);
    const char *doubt = import->in_doubt
                            ? arena_printf(arena, ", and perhaps the next %lld", import->in_doubt)
                            : "";
    const char *usual = is_id_taken ? "This --change-id was used for other counts or another time."
                                    : advice_for(cli);
    cli->retry_advice = "";
    cli->advice = arena_printf(
        arena, "%s%sStored %lld of %lld levels%s. To finish safely, run this%s%s:\n  %s",
        usual ? usual : "", usual ? "\n" : "", import->done, levels, doubt,
        text_equal(cli->operands[0], "-") ? " on the same input" : "",
        rerun.lacks_secret ? ", adding your token" : "", rerun.command);
}
