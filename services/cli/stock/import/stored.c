/* Sets a file beside the levels that the stock service has. */

#include "services/cli/stock/import/import.h"

static bool refuse_stray(struct cli *cli, const struct file_row *stray, const char *home)
{
    cli->advice = "Nothing was imported. If these are the same goods, name their warehouse with "
                  "--warehouse.\nTo move them, name the column with --warehouse-column, and then "
                  "count their old warehouse as 0.";
    return status_invalid(&cli->status,
                          "line %zu: %s is kept in \"%s\", and the file would add it to the new "
                          "warehouse \"%s\", so that it could be sold twice",
                          stray->line, stray->sku, home, stray->warehouse);
}

bool import_compare_levels(struct cli *cli, const struct warehouses *warehouses,
                           struct stock_file *counts)
{
    /* The SKUs that a guess puts into none but new warehouses, and the warehouses to complete. */
    GHashTable *strays = arena_map(&cli->arena);
    GHashTable *completed = arena_map(&cli->arena);
    bool is_complete = json_object_get(cli->given, "complete");
    const char *settled_sku = "";
    for (size_t i = 0; i < counts->items->len; i++) {
        struct count *count = COUNT_AT(counts->items, i);
        if (count->kind == COUNT_SKIPPED)
            continue;
        if (is_complete)
            g_hash_table_add(completed, (void *)count->row.warehouse);
        if (!counts->is_guessed)
            continue;
        if (g_hash_table_contains(warehouses->stored, count->row.warehouse))
            g_hash_table_remove(strays, settled_sku = count->row.sku);
        else if (!text_equal(count->row.sku, settled_sku))
            g_hash_table_insert(strays, (void *)count->row.sku, count);
    }
    if (!is_complete && g_hash_table_size(strays) == 0)
        return true;

    GArray *zeros = items_new(&cli->arena, sizeof(struct count));
    struct listing listing = {STOCK_METHOD("List"), "levels", json_build(&cli->arena, "{}")};
    for (const json_t *level; (level = listing_next_row(cli, &listing));) {
        struct file_row stored = {member_text(level, "sku"), member_text(level, "warehouse")};
        const struct file_row *stray = g_hash_table_lookup(strays, stored.sku);
        if (stray)
            return refuse_stray(cli, stray, stored.warehouse);
        const char *warehouse = g_hash_table_lookup(completed, stored.warehouse);
        if (warehouse &&
            !g_array_binary_search(counts->items, &stored, items_compare_levels, NULL)) {
            struct count zero = {{arena_text(&cli->arena, stored.sku), warehouse}};
            g_array_append_val(zeros, zero);
        }
    }
    g_array_append_vals(counts->items, zeros->data, zeros->len);
    return listing.is_complete;
}

/* The history has the latest to arrive first. */
static bool take_off_late_deductions(struct cli *cli, struct count *count)
{
    struct listing listing = {STOCK_METHOD("History"), "movements",
                              json_build(&cli->arena, "{ss}", "sku", count->row.sku),
                              .page_size = 100};
    const json_t *entry = NULL;
    while ((entry = listing_next_row(cli, &listing)) &&
           member_number(entry, "recorded_at_ms") >= count->at_ms)
        if (text_equal(member_text(entry, "kind"), "DEDUCTION") &&
            text_equal(member_text(entry, "warehouse"), count->row.warehouse) &&
            member_number(entry, "happened_at_ms") < count->at_ms)
            count->on_hand = MAX(count->on_hand + member_number(entry, "quantity"), 0);
    arena_clear(listing.arena);
    return entry || listing.is_complete;
}

static bool require_worker(struct cli *cli)
{
    const json_t *stats =
        request_send(cli, &cli->arena, STOCK_METHOD("Stats"), json_build(&cli->arena, "{}"));
    return stats && (json_is_true(json_object_get(stats, "is_worker_in_touch")) ||
                     status_set(&cli->status, CODE_UNAVAILABLE,
                                "no release worker is running, so the export may hold goods that "
                                "have shipped; start one first"));
}

bool import_correct_export(struct cli *cli, struct stock_file *counts)
{
    bool has_worker = false;
    for (size_t i = 0; i < counts->items->len; i++) {
        struct count *count = COUNT_AT(counts->items, i);
        if (!count->had_locks)
            continue;
        has_worker = has_worker || require_worker(cli);
        if (!has_worker || !take_off_late_deductions(cli, count))
            return false;
    }
    return true;
}
