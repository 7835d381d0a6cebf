/* Tells the user what a delivery note did. */

#include "services/cli/parse/moment.h"
#include "services/cli/stock/bulk/rerun.h"
#include "services/cli/stock/receive/receipt.h"
#include "services/cli/view/output.h"
#include "services/cli/view/text.h"

#include <inttypes.h>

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
    for (size_t i = 0, next = 0; i < receipt->note.items->len; i++) {
        struct booked booked = {DELIVERED_AT(receipt->note.items, i)};
        const struct file_row *row = &booked.line->row;
        if (text_equal(member_text(json_array_get(levels, next), "sku"), row->sku))
            booked.level = json_array_get(levels, next++);
        booked.is_new = receipt->places && !places_level(receipt->places, row->sku, row->warehouse);
        booked.other_warehouse = booked.is_new ? places_first(receipt->places, row->sku) : "";
        booked.is_counted_later = is_counted_later(cli, booked.level);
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
        if (booked->is_new)
            g_array_append_vals(new_levels, booked, 1);
    }
    const char *id = text_escape(arena, member_text(cli->given, "change_id"));
    printf("%s %lld unit%s of %u SKU%s into %s%s%s.\n",
           receipt->is_dry_run ? "Would book" : "Booked", units, plural_ending(units), all->len,
           plural_ending(all->len),
           text_escape(arena, items_row(receipt->note.items, 0)->warehouse), *id ? " as " : "", id);
    bulk_print_columns(arena, &receipt->note);
    if (receipt->note.repeated_rows > 0)
        printf("Lines that are added to another of their SKU: %zu.\n", receipt->note.repeated_rows);
    bulk_print_new_levels(arena, new_levels, describe);
    if (receipt->is_dry_run)
        puts(DRY_RUN_NOTE);
}

static const char *write_rules_command(struct arena *arena, const char *sku, const char *warehouse,
                                       int64_t incoming)
{
    const char *plain[] = {"stock", "rules", sku, NULL};
    const char *dashed[] = {"stock", "rules", "--", sku, NULL};
    const struct rerun_flag flags[] = {
        {"warehouse", warehouse}, {"incoming", arena_printf(arena, "%" PRId64, incoming)}, {0}};
    return rerun_build(arena, (char *const *)(*sku == '-' ? dashed : plain), flags).command;
}

/* What this warehouse did not expect may be another's pre-order, which would then sell twice. */
static void note_expected_elsewhere(struct arena *arena, const json_t *places,
                                    const struct delivered *line)
{
    const struct file_row *row = &line->row;
    int64_t unexpected =
        line->quantity - member_number(places_level(places, row->sku, row->warehouse), "incoming");
    json_t *own = json_object_get(places, row->sku);
    const char *other = NULL;
    const json_t *level = NULL;
    json_object_foreach (own, other, level) {
        int64_t incoming = member_number(level, "incoming");
        if (unexpected > 0 && incoming > 0 && !text_equal(other, row->warehouse))
            output_note("%s still expects %" PRId64 " of %s, and sells them. If these are those "
                        "goods, run: %s",
                        other, incoming, row->sku,
                        write_rules_command(arena, row->sku, other, MAX(incoming - unexpected, 0)));
    }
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
    if (receipt->is_repeat)
        return;
    note_effects(cli, receipt->places, json_object_get(receipt->reply, "levels"));
    for (size_t i = 0; i < all->len; i++)
        note_expected_elsewhere(arena, receipt->places, DELIVERED_AT(receipt->note.items, i));
}
