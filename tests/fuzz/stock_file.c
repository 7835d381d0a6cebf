/* A stock file gives legal counts, lines or rules, or a readable refusal; and any legal name
 * survives an export. */

#include "proto/contract/fields.h"
#include "services/cli/csv/formula.h"
#include "services/cli/stock/files/counts.h"
#include "services/cli/stock/files/delivery.h"
#include "services/cli/stock/files/rulebook.h"
#include "tests/fuzz/fuzz.h"

/* Returns no items after a refusal. */
static struct stock_file read_as(struct arena *arena, file_parser *parse, unsigned item_size,
                                 struct source source)
{
    struct status status = {0};
    struct reader reader = reader_new(arena, (struct file_flags){"", "", "", "", ""}, item_size);
    struct stock_file *file = &reader.file;
    if (!parse(&reader, &source, &status)) {
        check_refusal(&status);
        g_array_set_size(file->items, 0);
        return *file;
    }
    g_assert(file->items->len + file->faults->len > 0);
    for (size_t i = 0; i < file->faults->len; i++)
        g_assert(NOTE_AT(file->faults, i)->line > 0 && is_utf8(NOTE_AT(file->faults, i)->message));
    for (size_t i = 0; i < file->notes->len; i++)
        g_assert(is_utf8(NOTE_AT(file->notes, i)->message));
    for (size_t i = 0; i < file->items->len; i++) {
        const struct file_row *row = items_row(file->items, i);
        g_assert(is_utf8(row->sku) && field_validate_sku("sku", row->sku, &status));
        g_assert(is_utf8(row->warehouse) && field_validate_id("id", row->warehouse, &status));
        g_assert(i == 0 || items_compare_levels(items_row(file->items, i - 1), row) < 0);
    }
    return *file;
}

static void read_counts(struct arena *arena, struct source source)
{
    const GArray *items = read_as(arena, counts_read, sizeof(struct count), source).items;
    for (size_t i = 0; i < items->len; i++)
        g_assert(COUNT_AT(items, i)->on_hand >= 0 && COUNT_AT(items, i)->on_hand <= LIMIT_AMOUNT);
}

static void read_delivery(struct arena *arena, struct source source)
{
    struct stock_file note = read_as(arena, delivery_read, sizeof(struct delivered), source);
    for (size_t i = 0; note.faults->len == 0 && i < note.items->len; i++) {
        const struct delivered *line = DELIVERED_AT(note.items, i);
        g_assert(line->quantity > 0 && line->quantity <= LIMIT_QUANTITY);
        g_assert(text_equal(line->row.warehouse, items_row(note.items, 0)->warehouse));
    }
}

static void read_rules(struct arena *arena, struct source source)
{
    const GArray *items = read_as(arena, rulebook_read, sizeof(struct level_rules), source).items;
    for (size_t i = 0; i < items->len; i++) {
        int32_t most = RULEBOOK_BLANK;
        for (size_t rule = 0; rule < RULEBOOK_WIDTH; rule++) {
            g_assert(RULES_AT(items, i)->values[rule] >= RULEBOOK_BLANK);
            most = MAX(most, RULES_AT(items, i)->values[rule]);
        }
        g_assert(most >= 0 && most <= LIMIT_QUANTITY);
    }
}

static void export_and_import(struct arena *arena, const char *sku)
{
    const char *cell = formula_quote(arena, sku);
    g_assert(!strchr("=+-@", cell[*cell == '"']));
    const char *csv = arena_printf(arena, "sku,warehouse,on_hand\n%s,main,1\n", cell);

    struct stock_file counts = read_as(arena, counts_read, sizeof(struct count),
                                       (struct source){bytes_of(csv), .encoding = ""});
    g_assert(counts.faults->len == 0 && counts.items->len == 1 &&
             text_equal(items_row(counts.items, 0)->sku, sku));
}

static void fuzz(struct arena *arena, struct bytes input)
{
    struct source source = {input, .encoding = ""};
    read_counts(arena, source);
    read_delivery(arena, source);
    read_rules(arena, source);
    read_counts(arena, (struct source){input, .encoding = "ISO-8859-1"});
    const char *sku = arena_bytes(arena, input).data;
    struct status status = {0};
    if (is_utf8(sku) && field_validate_sku("sku", sku, &status))
        export_and_import(arena, sku);
}
