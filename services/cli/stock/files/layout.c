#include "services/cli/stock/files/layout.h"

#include "services/cli/stock/files/titles.h"

#define N SHEET_NAMES

/* The first that fits is used. A header with two of one column's names is refused. */
static const struct dialect dialects[] = {
    /* Magento's products and its sources. */
    {N("sku"), N("qty"), N("is_in_stock"), .off = N("is_in_stock"), .off_value = "0"},
    {N("sku"), N("quantity"), N("source_code"), .off = N("status"), .off_value = "0"},
    /* Amazon's stock by condition. It comes early, so that --quantity-column does not hide it. */
    {N("seller-sku"), N("Quantity Available"), N("Warehouse-Condition-code"),
     .off = N("Warehouse-Condition-code"), .off_value = "UNSELLABLE"},
    /* PrestaShop's products, and its stock page. */
    {N("Reference"), N("on_hand", "quantity", "qty"), N("ID", "Product ID"), .no_warehouse = "0"},
    {N("Product reference"), N("Physical quantity"), .variant_sku = N("Combination reference")},
    /* Ours, Amazon's listings, Shopify's older inventory, ERPNext's counts. */
    {N("seller-sku", "Item Code", "Internal Reference"), N("on_hand", "quantity", "qty")},
    /* Shopify's inventory and its products. */
    {N("sku"), N("On hand (current)"), .recount = N("On hand (new)")},
    {N("sku"), N("On hand (new)", "Available"), N("Handle")},
    {N("Variant SKU"), N("Variant Inventory Qty", "Inventory quantity")},
    {N("sku"), .mark = N("Handle"), .last_before_counts = N("COO")},
    /* WooCommerce and Squarespace. */
    {N("sku"), N("Stock")},
    /* Square. */
    {N("sku"), .count_prefix = "Current Quantity ", .recount_prefix = "New Quantity "},
    /* Amazon's reports of what it fulfils. */
    {N("sku"), N("afn-fulfillable-quantity"), .recount = N("mfn-fulfillable-quantity")},
    {N("seller-sku"), N("Quantity Available")},
    /* ERPNext's reports. */
    {N("Item Code", "Item"), N("Balance Qty", "Actual Qty")},
    /* Odoo's products and its quantities by location. */
    {N("Internal Reference", "Product/Internal Reference", "default_code"),
     N("Quantity On Hand", "Inventoried Quantity", "qty_available", "Quantity")},
    {N("Product"), N("Inventoried Quantity", "Quantity"), N("Location"), .is_bracketed = true},
    {0},
};

static const char *const *const bins =
    N("bin", "Bin name", "Bin location", "shelf", "rack", "aisle", "pallet", "package", "lot",
      "Lot number", "Lot/Serial Number", "batch", "Batch No", "Serial No", "Serial number",
      "Expiry date", "expiry", "store", "shop", "site", "branch");

/* The warehouse that the column at `place` is for, or NULL. */
static const char *column_warehouse(const struct sheet *sheet, const struct dialect *dialect,
                                    size_t place)
{
    const char *title = sheet->titles[place];
    const char *prefix = dialect->count_prefix;
    if (prefix)
        return g_ascii_strncasecmp(title, prefix, strlen(prefix)) ? NULL : title + strlen(prefix);
    return *title && place > sheet_find(sheet, 0, dialect->last_before_counts) ? title : NULL;
}

/* The first column of counts, or absent. */
static size_t find_counts(const struct sheet *sheet, const struct dialect *dialect)
{
    if (dialect->count || sheet_has(sheet, guessed_warehouse_titles))
        return sheet_find(sheet, 0, dialect->count);
    for (size_t place = 0; place < sheet->width; place++)
        if (column_warehouse(sheet, dialect, place))
            return place;
    return SHEET_ABSENT;
}

static bool is_plain_quantity(const struct sheet *sheet, size_t place)
{
    return place == titles_find_quantity(sheet, place, QUANTITY_PLAIN);
}

static bool fits(const struct dialect *dialect, const struct file_flags *flags,
                 const struct sheet *sheet)
{
    if (!reader_has_keys(flags, sheet, dialect->sku) ||
        (dialect->mark && !sheet_has(sheet, dialect->mark)))
        return false;
    return *flags->quantity_column ? sheet_has(sheet, N(flags->quantity_column))
                                   : find_counts(sheet, dialect) != SHEET_ABSENT;
}

static const struct dialect *find_dialect(const struct file_flags *flags, const struct sheet *sheet)
{
    for (const struct dialect *dialect = dialects; dialect->sku; dialect++)
        if (fits(dialect, flags, sheet))
            return dialect;
    return NULL;
}

static bool is_header(const void *flags, const struct sheet *sheet)
{
    return find_dialect(flags, sheet) != NULL;
}

size_t layout_find_export_mark(const struct file_flags *flags, const struct sheet *sheet)
{
    for (const struct dialect *dialect = dialects; dialect->sku; dialect++) {
        size_t counts = find_counts(sheet, dialect);
        if (counts == SHEET_ABSENT || !reader_has_keys(flags, sheet, dialect->sku) ||
            (dialect->mark && !sheet_has(sheet, dialect->mark)))
            continue;
        if (!is_plain_quantity(sheet, counts))
            return counts;
        if (dialect->mark && sheet_has(sheet, dialect->sku))
            return sheet_find(sheet, 0, dialect->mark);
    }
    if (!reader_has_keys(flags, sheet, N("seller-sku")))
        return SHEET_ABSENT;
    return sheet_find(sheet, 0,
                      N("on_hand", "Available", "In stock", "Counted", "counted_at",
                        "counted_at_utc", "seller-sku"));
}

static size_t find_delivery_mark(const struct sheet *sheet)
{
    return MIN(titles_find_quantity(sheet, 0, QUANTITY_ARRIVED),
               titles_find_quantity(sheet, 0, QUANTITY_ORDERED));
}

static bool refuse_delivery(const struct sheet *sheet, struct status *status)
{
    return status_invalid(status,
                          "line %zu: with its column \"%s\" this looks like a delivery note, which "
                          "would replace the stock; add it with lockstock stock receive. Only if "
                          "it does hold counts, choose them with --quantity-column",
                          sheet->row.line, sheet->titles[find_delivery_mark(sheet)]);
}

static bool is_delivery_header(const void *flags, const struct sheet *sheet)
{
    return reader_has_keys(flags, sheet, delivery_sku_titles) &&
           find_delivery_mark(sheet) != SHEET_ABSENT;
}

/* A column such as "On hand" is a count whatever stands beside it. A plain "Qty" is not. */
static bool find_header(struct reader *reader, const struct source *source, struct status *status)
{
    const struct sheet *sheet = &reader->sheet;
    bool is_open =
        reader_open(reader, source, is_header, "the counts", "--quantity-column", status);
    /* The row that looked most like a header may be a note's title. */
    struct sheet note;
    struct status unused;
    if (!is_open &&
        sheet_open(reader->arena, source, is_delivery_header, &reader->flags, "", &note, &unused))
        reader->sheet = note;
    if (*reader->flags.quantity_column || find_delivery_mark(sheet) == SHEET_ABSENT)
        return is_open;
    if (!is_open)
        return refuse_delivery(sheet, status);
    if (is_plain_quantity(sheet, find_counts(sheet, find_dialect(&reader->flags, sheet))))
        return refuse_delivery(sheet, status);
    size_t arrived = titles_find_quantity(sheet, 0, QUANTITY_ARRIVED);
    if (arrived != SHEET_ABSENT)
        reader_note(reader, reader->file.notes, sheet->row.line,
                    "the column \"%s\" is not read; add a delivery with lockstock stock receive",
                    sheet->titles[arrived]);
    return true;
}

static bool take_counts(struct arena *arena, const char *flag, struct sheet *sheet,
                        struct layout *layout, struct status *status)
{
    const struct dialect *dialect = layout->dialect;
    struct layout_count *next = layout->counts =
        ARENA_ARRAY(arena, struct layout_count, sheet->width);
    if (*flag || dialect->count) {
        layout->count_count = 1;
        return sheet_take(sheet, *flag ? N(flag) : dialect->count, "--quantity-column",
                          &next->count, status) &&
               sheet_take(sheet, *flag ? NULL : dialect->recount, NULL, &next->recount, status);
    }
    for (size_t place = 0; place < sheet->width; place++) {
        const char *warehouse = column_warehouse(sheet, dialect, place);
        if (!warehouse || sheet->is_taken[place])
            continue;
        const char *prefix = dialect->recount_prefix;
        next = &layout->counts[layout->count_count++];
        next->warehouse = warehouse;
        if (!sheet_take(sheet, N(sheet->titles[place]), NULL, &next->count, status) ||
            !sheet_take(sheet, prefix ? N(arena_printf(arena, "%s%s", prefix, warehouse)) : NULL,
                        NULL, &next->recount, status))
            return false;
    }
    return true;
}

bool layout_open(struct reader *reader, const struct source *source, struct layout *layout,
                 struct status *status)
{
    struct arena *arena = reader->arena;
    const struct file_flags *flags = &reader->flags;
    struct sheet *sheet = &reader->sheet;
    if (!find_header(reader, source, status))
        return false;
    const struct dialect *dialect = find_dialect(flags, sheet);
    *layout = (struct layout){dialect, .is_time_utc = sheet_has(sheet, N("counted_at_utc"))};
    const char *const *variant_sku = *flags->sku_column ? NULL : dialect->variant_sku;
    const char *const *time = flags->is_dated ? NULL : N("counted_at", "counted_at_utc");
    if (!reader_take_keys(reader, dialect->sku, status) ||
        !sheet_take(sheet, variant_sku, NULL, &layout->variant_sku, status) ||
        !sheet_take(sheet, dialect->off, NULL, &layout->off, status) ||
        !sheet_take(sheet, time, NULL, &layout->time, status) ||
        !take_counts(arena, flags->quantity_column, sheet, layout, status))
        return false;
    bool is_export = layout->is_time_utc && !flags->is_dated;
    layout->locked = is_export ? sheet_find(sheet, 0, N("locked")) : SHEET_ABSENT;
    layout->is_native = sheet_find(sheet, reader->sku, dialect->sku) == reader->sku;
    if (layout->counts->warehouse)
        reader->file.is_guessed = !*flags->warehouse;
    /* A location that is not taken as the warehouse is a place within one. */
    layout->bins = ARENA_ARRAY(arena, size_t, sheet->width);
    for (size_t place = 0; place < sheet->width; place++)
        if (!sheet->is_taken[place] &&
            (sheet_find(sheet, place, bins) == place ||
             sheet_find(sheet, place, guessed_warehouse_titles) == place))
            layout->bins[layout->bin_count++] = place;
    return true;
}
