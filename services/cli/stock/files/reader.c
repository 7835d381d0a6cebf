#include "services/cli/stock/files/reader.h"

#include "proto/contract/fields.h"
#include "proto/contract/warehouse.h"
#include "services/cli/csv/formula.h"

#define N SHEET_NAMES
#define TOTALS                                                                                     \
    N("total", "total:", "totals", "subtotal", "grand total", "sum", "total qty",                  \
      "total quantity", "total units", "total items")

const char *const *const guessed_warehouse_titles =
    N("Location", "Location name", "source_code", "Warehouse name", "Warehouse code", "Depot");

GArray *items_new(struct arena *arena, unsigned item_size)
{
    return arena_adopt(arena, g_array_sized_new(false, false, item_size, 1),
                       (GDestroyNotify)g_array_unref);
}

struct file_row *items_row(const GArray *items, size_t index)
{
    return (void *)(items->data + index * g_array_get_element_size((GArray *)items));
}

int items_compare_levels(const void *left, const void *right)
{
    const struct file_row *a = left;
    const struct file_row *b = right;
    int by_sku = strcmp(a->sku, b->sku);
    return by_sku != 0 ? by_sku : strcmp(a->warehouse, b->warehouse);
}

struct reader reader_new(struct arena *arena, struct file_flags flags, unsigned item_size)
{
    struct stock_file file = {
        items_new(arena, item_size), items_new(arena, sizeof(struct file_note)),
        items_new(arena, sizeof(struct file_note)), .columns = "", .ignored_columns = ""};
    return (struct reader){arena, flags, warehouses_new(arena), file};
}

void reader_note(struct reader *reader, GArray *notes, size_t line, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    struct file_note note = {line,
                             arena_adopt(reader->arena, g_strdup_vprintf(format, values), g_free)};
    va_end(values);
    g_array_append_val(notes, note);
}

bool reader_has_keys(const struct file_flags *flags, const struct sheet *sheet,
                     const char *const *sku_titles)
{
    bool has_sku = *flags->sku_column ? sheet_has(sheet, N(flags->sku_column))
                                      : sheet_has(sheet, N("sku")) || sheet_has(sheet, sku_titles);
    return has_sku && (!*flags->warehouse_column || sheet_has(sheet, N(flags->warehouse_column)));
}

bool reader_open(struct reader *reader, const struct source *source, sheet_test *test,
                 const char *values, const char *flag, struct status *status)
{
    bool has_third = *reader->flags.warehouse_column;
    const char *wanted =
        arena_printf(reader->arena, "the SKUs%s %s%s; choose columns with --sku-column%s%s%s",
                     has_third ? "," : " and", values, has_third ? " and the warehouses" : "",
                     *flag ? " and " : "", flag, has_third ? " and --warehouse-column" : "");
    return sheet_open(reader->arena, source, test, &reader->flags, wanted, &reader->sheet, status);
}

bool reader_take_keys(struct reader *reader, const char *const *sku_titles, struct status *status)
{
    const struct file_flags *flags = &reader->flags;
    struct sheet *sheet = &reader->sheet;
    const char *const *sku = N(*flags->sku_column ? flags->sku_column : "sku");
    const char *const *warehouse =
        N(*flags->warehouse_column ? flags->warehouse_column : "warehouse");
    bool may_guess = !sheet_has(sheet, warehouse) && !*flags->warehouse;
    reader->is_shopify = sheet_has(sheet, N("Handle", "URL handle"));
    reader->file.is_guessed = may_guess && sheet_has(sheet, guessed_warehouse_titles);
    return sheet_take(sheet, sheet_has(sheet, sku) ? sku : sku_titles, "--sku-column", &reader->sku,
                      status) &&
           sheet_take(sheet, may_guess ? guessed_warehouse_titles : warehouse, "--warehouse-column",
                      &reader->warehouse, status);
}

bool reader_refuse_misspelt_warehouse(const struct reader *reader, struct status *status)
{
    if (reader->warehouse != SHEET_ABSENT || *reader->flags.warehouse)
        return true;
    size_t place = sheet_find_like(&reader->sheet, N("warehouse"));
    return place == SHEET_ABSENT ||
           status_invalid(status,
                          "line %zu: the column \"%s\" may name the warehouses; choose it with "
                          "--warehouse-column, or name one with --warehouse",
                          reader->sheet.row.line, reader->sheet.titles[place]);
}

const char *reader_cell(const struct reader *reader, size_t place)
{
    return formula_unguard(sheet_cell(&reader->sheet, place));
}

/* Refuses legal SKUs that more likely mean something else. An export never writes them this way. */
bool reader_parse_sku(struct reader *reader, const char *cell, struct file_row *row,
                      struct status *fault)
{
    /* Shopify puts an apostrophe before a SKU of digits, so that a spreadsheet keeps it as text. */
    if (reader->is_shopify && cell[0] == '\'' && g_ascii_isdigit(cell[1]))
        cell++;
    *row = (struct file_row){arena_text(reader->arena, formula_unguard(cell)),
                             .line = reader->sheet.row.line};
    if (g_str_has_prefix(cell, "=\"") && g_str_has_suffix(cell, "\""))
        return status_invalid(fault,
                              "the SKU %s is a formula; write the SKU alone, or put ' in front to "
                              "keep it as it is",
                              cell);
    if (formula_is_rounded_number(cell))
        return status_invalid(fault,
                              "the SKU %s looks like a long number that a spreadsheet has rounded; "
                              "format that column as text, or put ' in front to keep it as it is",
                              cell);
    return !*cell || field_validate_sku("the SKU", row->sku, fault);
}

bool reader_skips(struct reader *reader, const char *warehouse, bool has_value,
                  const struct file_row *row)
{
    if (*row->sku && (*warehouse || !sheet_is_one_of(row->sku, TOTALS)))
        return false;
    if (has_value)
        reader_note(reader, reader->file.notes, row->line, "skipped, because it %s",
                    *row->sku ? "looks like a sum; if that is a SKU, name its warehouse in the row"
                              : "has no SKU");
    return true;
}

bool reader_parse_warehouse(struct reader *reader, const char *spelling, struct file_row *row,
                            struct status *fault)
{
    bool is_respelt = false;
    row->is_homeless = !*spelling;
    spelling = row->is_homeless ? warehouse_or_default(reader->flags.warehouse) : spelling;
    row->warehouse = warehouses_resolve(&reader->warehouses, spelling, &is_respelt, fault);
    if (is_respelt)
        reader_note(reader, reader->file.notes, row->line,
                    "the warehouse \"%s\" is taken as \"%s\"", spelling, row->warehouse);
    return row->warehouse != NULL;
}

void reader_add(struct reader *reader, struct file_row *row, bool is_used)
{
    struct stock_file *file = &reader->file;
    row->is_homeless &= is_used;
    g_array_append_vals(file->items, row, 1);
    file->rows += is_used;
    file->homeless_rows += row->is_homeless;
    if (row->is_homeless)
        file->default_warehouse = row->warehouse;
}

/* Merged cells are saved as blanks, and taking those for the default would invent stock. And a
 * --warehouse that no row needs was meant to filter or to overrule the file; it does neither. */
static bool validate_warehouses(struct reader *reader, struct status *status)
{
    const struct stock_file *file = &reader->file;
    const char *flag = reader->flags.warehouse;
    bool is_respelt = false;
    const char *home =
        warehouses_resolve(&reader->warehouses, warehouse_or_default(flag), &is_respelt, status);
    const struct file_row *other = NULL;
    for (size_t i = 0; !other && i < file->items->len; i++)
        if (g_strcmp0(items_row(file->items, i)->warehouse, home) != 0)
            other = items_row(file->items, i);
    if (other && *flag && file->homeless_rows == 0)
        return status_invalid(status,
                              "line %zu: the row names the warehouse %s, but --warehouse says %s; "
                              "leave out the flag or the column",
                              other->line, other->warehouse, flag);
    for (size_t i = 0; other && !*flag && i < file->items->len; i++)
        if (items_row(file->items, i)->is_homeless)
            reader_note(reader, file->faults, items_row(file->items, i)->line,
                        "the warehouse is empty, though other rows name one; fill it in, or say "
                        "with --warehouse where such rows belong");
    return true;
}

static const char *list_titles(const struct reader *reader, bool are_taken)
{
    const struct sheet *sheet = &reader->sheet;
    GString *list = g_string_new("");
    for (size_t i = 0; i < sheet->width; i++)
        if (sheet->is_taken[i] == are_taken && *sheet->titles[i])
            g_string_append_printf(list, "%s\"%s\"", list->len > 0 ? ", " : "", sheet->titles[i]);
    return arena_adopt(reader->arena, g_string_free(list, false), g_free);
}

bool reader_parse_rows(struct reader *reader, row_parser *parse, void *context,
                       struct status *status)
{
    reader->file.columns = list_titles(reader, true);
    reader->file.ignored_columns = list_titles(reader, false);
    while (records_next(&reader->sheet.row)) {
        struct status fault;
        if (!sheet_validate_row(&reader->sheet, &fault) || !parse(reader, context, &fault))
            reader_note(reader, reader->file.faults, reader->sheet.row.line, "%s", fault.message);
    }
    return validate_warehouses(reader, status);
}

bool reader_refuse_new_guess(const struct reader *reader, struct status *status)
{
    for (size_t i = 0; reader->file.is_guessed && i < reader->file.items->len; i++) {
        const struct file_row *row = items_row(reader->file.items, i);
        if (!g_hash_table_contains(reader->warehouses.stored, row->warehouse) &&
            !text_equal(row->warehouse, DEFAULT_WAREHOUSE))
            return status_invalid(status,
                                  "line %zu: the column %s says \"%s\", which is no known "
                                  "warehouse; name the right one with --warehouse, or create this "
                                  "one by choosing the column with --warehouse-column",
                                  row->line, reader->sheet.titles[reader->warehouse],
                                  row->warehouse);
    }
    return true;
}

/* GLib's sort is stable, so each level keeps its first row. Key order also suits the database. */
void reader_merge(struct reader *reader, GCompareFunc compare, row_merger *merge)
{
    GArray *items = reader->file.items;
    g_array_sort(items, compare);
    unsigned kept = 0;
    for (size_t i = 0; i < items->len; i++) {
        const struct file_row *row = items_row(items, i);
        if (kept == 0 || items_compare_levels(items_row(items, kept - 1), row) != 0)
            memmove(items_row(items, kept++), row, g_array_get_element_size(items));
        else
            merge(reader, items_row(items, kept - 1), row);
    }
    g_array_set_size(items, kept);
}

static int compare_notes(const void *left, const void *right)
{
    const struct file_note *a = left;
    const struct file_note *b = right;
    return (a->line > b->line) - (a->line < b->line);
}

bool reader_finish(struct reader *reader, const char *value, struct status *status)
{
    const struct stock_file *file = &reader->file;
    g_array_sort(file->faults, compare_notes);
    g_array_sort(file->notes, compare_notes);
    return file->rows + file->faults->len > 0 ||
           status_invalid(status, "there are no rows with a SKU and %s in %s", value,
                          file->columns);
}
