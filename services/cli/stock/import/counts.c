#include "services/cli/stock/import/counts.h"

#include "proto/contract/fields.h"
#include "services/cli/csv/formula.h"
#include "services/cli/csv/number.h"
#include "services/cli/csv/sheet.h"

#include <inttypes.h>

enum { SKU, QUANTITY, WAREHOUSE };

struct reading {
    struct arena *arena;
    struct counts *counts;
    /* Of `struct count` and of `struct count_fault`. */
    GArray *items, *faults;
    /* Keeps one copy of each name. */
    GStringChunk *warehouses;
};

static GArray *new_array(struct arena *arena, unsigned item_size)
{
    return arena_adopt(arena, g_array_new(false, false, item_size), (GDestroyNotify)g_array_unref);
}

static void note_fault(void *context, size_t line, const char *message)
{
    struct reading *reading = context;
    struct count_fault fault = {line, arena_text(reading->arena, message)};
    g_array_append_val(reading->faults, fault);
}

static bool is_total(const char *sku)
{
    static const char *const labels[] = {"total", "totals", "subtotal", "grand total", "sum"};
    size_t size = strlen(sku) - (g_str_has_suffix(sku, ":") ? 1 : 0);
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        if (size == strlen(labels[i]) && g_ascii_strncasecmp(sku, labels[i], size) == 0)
            return true;
    return false;
}

/* Legal SKUs that more likely mean something else. An export never writes them this way. */
static bool check_meaning(const char *const *cells, struct status *status)
{
    const char *sku = cells[SKU];
    if (g_str_has_prefix(sku, "=\"") && g_str_has_suffix(sku, "\""))
        return status_invalid(status,
                              "the SKU %s is a formula; write the SKU alone, or put ' in front to "
                              "keep it as it is",
                              sku);
    if (formula_is_rounded_number(sku))
        return status_invalid(status,
                              "the SKU %s looks like a long number that a spreadsheet has rounded; "
                              "format that column as text, or put ' in front to keep it as it is",
                              sku);
    return *cells[WAREHOUSE] || !is_total(sku) ||
           status_invalid(status,
                          "\"%s\" looks like a sum; delete the row or, if that is a SKU, name its "
                          "warehouse in the row",
                          sku);
}

static bool add_row(void *context, const struct sheet_row *row, struct status *status)
{
    struct reading *reading = context;
    const char *sku = formula_unguard(row->cells[SKU]);
    const char *warehouse = formula_unguard(row->cells[WAREHOUSE]);
    struct count count = {.line = row->line};
    if (!*sku)
        return status_invalid(status, "the SKU is empty");
    if (!field_check_sku("the SKU", sku, status) || !check_meaning(row->cells, status) ||
        !field_check_optional_id("the warehouse", warehouse, status) ||
        !number_read("the quantity", row->cells[QUANTITY], &count.on_hand, status) ||
        !field_check_range("the quantity", count.on_hand, 0, LIMIT_AMOUNT, status))
        return false;
    count.sku = arena_text(reading->arena, sku);
    count.warehouse = *warehouse ? g_string_chunk_insert_const(reading->warehouses, warehouse)
                                 : reading->counts->default_warehouse;
    g_array_append_val(reading->items, count);
    reading->counts->rows++;
    reading->counts->homeless_rows += !*warehouse;
    return true;
}

/* Merged cells are saved as blanks, and counting those for the default would invent stock. */
static void refuse_blank_warehouses(struct reading *reading)
{
    const struct count *items = (void *)reading->items->data;
    bool has_others = false;
    for (size_t i = 0; i < reading->items->len; i++)
        has_others |= !text_equal(items[i].warehouse, DEFAULT_WAREHOUSE);
    for (size_t i = 0; has_others && i < reading->items->len; i++)
        if (items[i].warehouse == reading->counts->default_warehouse)
            note_fault(
                reading, items[i].line,
                "the warehouse is empty, though other rows name one; fill it in, or say with "
                "--warehouse where such rows belong");
}

static int compare_levels(const void *left, const void *right)
{
    const struct count *a = left;
    const struct count *b = right;
    int by_sku = strcmp(a->sku, b->sku);
    return by_sku != 0 ? by_sku : strcmp(a->warehouse, b->warehouse);
}

static int compare_faults(const void *left, const void *right)
{
    const struct count_fault *a = left;
    const struct count_fault *b = right;
    return (a->line > b->line) - (a->line < b->line);
}

/* Keeps each level's first row: GLib's sort is stable. Key order also suits the database. */
static void merge_repeats(struct reading *reading)
{
    g_array_sort(reading->items, compare_levels);
    struct count *items = (void *)reading->items->data;
    size_t kept = 0;
    for (size_t i = 0; i < reading->items->len; i++) {
        const struct count *first = kept > 0 ? &items[kept - 1] : NULL;
        if (!first || compare_levels(first, &items[i]) != 0) {
            items[kept++] = items[i];
        } else if (first->on_hand != items[i].on_hand) {
            struct status conflict;
            status_invalid(&conflict,
                           "%s in %s is counted as %" PRId64 " here and as %" PRId64
                           " on line %zu; keep one row",
                           first->sku, first->warehouse, items[i].on_hand, first->on_hand,
                           first->line);
            note_fault(reading, items[i].line, conflict.message);
        }
    }
    reading->counts->items = items;
    reading->counts->count = kept;
}

/* A --warehouse that no row needs was meant to filter or to overrule the file; it does neither. */
static bool check_warehouse_flag(const char *warehouse, const struct counts *counts,
                                 struct status *status)
{
    for (size_t i = 0; *warehouse && counts->homeless_rows == 0 && i < counts->count; i++)
        if (!text_equal(counts->items[i].warehouse, warehouse))
            return status_invalid(status,
                                  "line %zu: the row names the warehouse %s, but --warehouse says "
                                  "%s; leave out the flag or the column",
                                  counts->items[i].line, counts->items[i].warehouse, warehouse);
    return true;
}

static bool read_rows(struct reading *reading, const struct counts_format *format,
                      struct bytes content, struct status *status)
{
    const struct sheet_column columns[] = {
        [SKU] = {SHEET_NAMES(*format->sku_column ? format->sku_column : "sku"), .is_required = true,
                 .flag = "--sku-column"},
        [QUANTITY] = {*format->quantity_column ? SHEET_NAMES(format->quantity_column)
                                               : SHEET_NAMES("on_hand", "quantity", "qty"),
                      .is_required = true, .flag = "--quantity-column", .is_number = true},
        [WAREHOUSE] = {SHEET_NAMES(*format->warehouse_column ? format->warehouse_column
                                                             : "warehouse"),
                       .is_required = *format->warehouse_column != '\0',
                       .flag = "--warehouse-column"},
        {0},
    };
    const struct sheet sheet = {columns, add_row, reading,
                                *format->encoding ? format->encoding : "UTF-8", note_fault};
    return sheet_read(&sheet, content, status);
}

bool counts_read(struct arena *arena, const struct counts_format *format, struct bytes content,
                 struct counts *counts, struct status *status)
{
    *counts = (struct counts){.default_warehouse =
                                  *format->warehouse ? format->warehouse : DEFAULT_WAREHOUSE};
    struct reading reading = {
        arena,
        counts,
        new_array(arena, sizeof(struct count)),
        new_array(arena, sizeof(struct count_fault)),
        arena_adopt(arena, g_string_chunk_new(LIMIT_ID_SIZE), (GDestroyNotify)g_string_chunk_free),
    };
    if (!read_rows(&reading, format, content, status))
        return false;
    if (!*format->warehouse)
        refuse_blank_warehouses(&reading);
    merge_repeats(&reading);
    g_array_sort(reading.faults, compare_faults);
    counts->faults = (const void *)reading.faults->data;
    counts->fault_count = reading.faults->len;
    if (counts->fault_count > 0)
        return true;
    return counts->count > 0 ? check_warehouse_flag(format->warehouse, counts, status)
                             : status_invalid(status, "there are no rows below the header");
}
