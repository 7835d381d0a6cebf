/* Tells the user what a delivery note did. */

#include "services/cli/goods.h"
#include "services/cli/parse/moment.h"
#include "services/cli/stock/receive/receipt.h"
#include "services/cli/view/text.h"

struct booked {
    const struct delivered *line;
    /* As it is now, or NULL if it has been removed since. */
    const json_t *level;
    bool is_new, is_counted_later;
    /* For a new level: where else its SKU is, or empty. */
    const char *other_warehouse;
};

static json_t *describe(const void *item)
{
    const struct booked *booked = item;
    json_t *row =
        json_pack("{ss ss sI sb sb ss}", "sku", booked->line->row.sku, "warehouse",
                  booked->line->row.warehouse, "quantity", (json_int_t)booked->line->quantity,
                  "is_new", booked->is_new, "is_counted_later", booked->is_counted_later,
                  "other_warehouse", booked->other_warehouse);
    json_object_update_missing(row, (json_t *)booked->level);
    return row;
}

/* The lines and the reply's levels are both in the order of their SKUs. */
static GArray *match_lines(struct cli *cli, const struct receipt *receipt)
{
    GArray *all = items_new(&cli->arena, sizeof(struct booked));
    const json_t *levels = json_object_get(receipt->reply, "levels");
    int64_t at_ms = member_number(cli->given, "happened_at_ms");
    for (size_t i = 0, next = 0; i < receipt->note.items->len; i++) {
        struct booked booked = {DELIVERED_AT(receipt->note.items, i)};
        const struct file_row *row = &booked.line->row;
        if (text_equal(member_text(json_array_get(levels, next), "sku"), row->sku))
            booked.level = json_array_get(levels, next++);
        const json_t *stored = json_object_get(receipt->stored, row->sku);
        booked.is_new = stored && !member_find(stored, "warehouse", row->warehouse);
        booked.other_warehouse =
            booked.is_new ? member_text(json_array_get(stored, 0), "warehouse") : "";
        booked.is_counted_later = at_ms > 0 && at_ms < member_number(booked.level, "counted_at_ms");
        g_array_append_val(all, booked);
    }
    return all;
}

static void print_booking(struct cli *cli, const struct receipt *receipt, const GArray *all,
                          json_int_t units)
{
    struct arena *arena = &cli->arena;
    bulk_print_table(arena, all, describe,
                     COLUMNS({"SKU", "sku"}, {"RECEIVED", "quantity", CELL_NUMBER},
                             {"ON HAND", "on_hand", CELL_NUMBER}, {"LOCKED", "locked", CELL_NUMBER},
                             {"INCOMING", "incoming", CELL_NUMBER},
                             {"SELLABLE", "sellable", CELL_NUMBER}));
    (void)putchar('\n');
    bulk_print_notes(arena, &receipt->note);
    GArray *new_levels = items_new(arena, sizeof(struct booked));
    for (size_t i = 0; i < all->len; i++) {
        const struct booked *booked = (const struct booked *)(const void *)all->data + i;
        const struct file_row *row = &booked->line->row;
        if (booked->is_new)
            g_array_append_vals(new_levels, booked, 1);
        if (booked->is_counted_later)
            printf(LATER_COUNT_NOTE "\n", text_escape(arena, row->sku),
                   text_escape(arena, row->warehouse),
                   moment_format_local(arena, member_number(booked->level, "counted_at_ms")));
    }
    const char *id = text_escape(arena, member_text(cli->given, "change_id"));
    printf("%s %lld unit%s of %u SKU%s into %s%s%s.\n",
           receipt->is_dry_run ? "Would book" : "Booked", units, units == 1 ? "" : "s", all->len,
           all->len == 1 ? "" : "s",
           text_escape(arena, items_row(receipt->note.items, 0)->warehouse), *id ? " as " : "", id);
    bulk_print_columns(arena, &receipt->note);
    if (receipt->note.repeated_rows > 0)
        printf("Lines that are added to another of their SKU: %zu.\n", receipt->note.repeated_rows);
    bulk_print_new_levels(arena, new_levels, describe);
    if (receipt->is_dry_run)
        puts(BULK_DRY_RUN_NOTE);
}

void receipt_report(struct cli *cli, const struct receipt *receipt)
{
    struct arena *arena = &cli->arena;
    const GArray *all = match_lines(cli, receipt);
    const char *id = member_text(cli->given, "change_id");
    json_int_t recorded_at_ms = member_number(receipt->reply, "recorded_at_ms");
    json_int_t units = 0;
    for (size_t i = 0; i < all->len; i++)
        units += DELIVERED_AT(receipt->note.items, i)->quantity;
    if (cli->options.is_json)
        bulk_print_json(arena,
                        json_build(arena, "{sb ss sb sI sI sI}", "dry_run", receipt->is_dry_run,
                                   "change_id", id, "already_booked", receipt->is_repeat,
                                   "recorded_at_ms", recorded_at_ms, "rows",
                                   (json_int_t)receipt->note.rows, "units", units),
                        &receipt->note, (const struct bulk_list[]){{"levels", all}, {0}}, describe);
    else if (receipt->is_repeat)
        printf("%s was already booked at %s, so nothing changed.\n", text_escape(arena, id),
               moment_format_local(arena, recorded_at_ms));
    else
        print_booking(cli, receipt, all, units);
}
