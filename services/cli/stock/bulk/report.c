#include "services/cli/stock/bulk/bulk.h"
#include "services/cli/view/table.h"
#include "services/cli/view/text.h"

enum { SHOWN_WAREHOUSES = 20 };

static void print_items(table *table, const GArray *items, bulk_describer *describe)
{
    size_t item_size = g_array_get_element_size((GArray *)items);
    for (size_t i = 0; i < items->len; i++) {
        json_t *row = describe(items->data + i * item_size);
        table_add(table, row);
        json_decref(row);
    }
    table_end(table);
}

static void print_list(struct arena *arena, struct bulk_list list, bulk_describer *describe)
{
    printf(",\"%s\":", list.key);
    print_items(table_begin(arena, stdout, TABLE_JSON, NULL), list.items, describe);
}

static json_t *describe_note(const void *item)
{
    const struct file_note *note = item;
    return json_pack("{sI ss}", "line", (json_int_t)note->line, "message", note->message);
}

void bulk_print_json(struct arena *arena, const json_t *totals, const struct stock_file *file,
                     const struct bulk_list *lists, bulk_describer *describe)
{
    (void)putchar('{');
    json_dumpf(totals, stdout, JSON_COMPACT | JSON_EMBED);
    print_list(arena, (struct bulk_list){"notes", file->notes}, describe_note);
    for (; lists->key; lists++)
        print_list(arena, *lists, describe);
    puts("}");
}

void bulk_print_table(struct arena *arena, const GArray *items, bulk_describer *describe,
                      const struct column *columns)
{
    print_items(table_begin(arena, stdout, TABLE_ALIGNED, columns), items, describe);
}

void bulk_print_notes(struct arena *arena, const struct stock_file *file)
{
    for (size_t i = 0; i < file->notes->len; i++)
        printf("Line %zu: %s.\n", NOTE_AT(file->notes, i)->line,
               text_escape(arena, NOTE_AT(file->notes, i)->message));
}

void bulk_print_columns(struct arena *arena, const struct stock_file *file)
{
    if (*file->columns)
        printf("Columns: %s.\n", text_escape(arena, file->columns));
    if (*file->ignored_columns)
        printf("Not read: %s.\n", text_escape(arena, file->ignored_columns));
}

/* A misspelt warehouse is a legal new one, so the user should see the names. */
void bulk_print_warehouses(struct arena *arena, const struct stock_file *file)
{
    GHashTable *seen = arena_map(arena);
    (void)fputs("Warehouses:", stdout);
    for (size_t i = 0; i < file->items->len; i++) {
        const char *name = items_row(file->items, i)->warehouse;
        if (g_hash_table_add(seen, (void *)name) && g_hash_table_size(seen) <= SHOWN_WAREHOUSES)
            printf("%s \"%s\"", i > 0 ? "," : "", text_escape(arena, name));
    }
    if (g_hash_table_size(seen) > SHOWN_WAREHOUSES)
        printf(" and %u more", g_hash_table_size(seen) - SHOWN_WAREHOUSES);
    puts(".");
}

static const char *explain_new_level(struct arena *arena, const json_t *row)
{
    const char *other = member_text(row, "other_warehouse");
    return *other ? arena_printf(arena, "the SKU is kept in %s", other) : "the SKU is new";
}

void bulk_print_new_levels(struct arena *arena, const GArray *items, bulk_describer *describe)
{
    if (items->len == 0)
        return;
    printf("\nNew levels: %u. Check their spelling and their warehouse.\n", items->len);
    bulk_print_table(
        arena, items, describe,
        COLUMNS({"SKU", "sku"}, {"WAREHOUSE", "warehouse"}, {"NOTE", .derive = explain_new_level}));
}
