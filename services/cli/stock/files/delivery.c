#include "services/cli/stock/files/delivery.h"

#include "proto/contract/fields.h"
#include "services/cli/csv/number.h"
#include "services/cli/stock/files/layout.h"
#include "services/cli/stock/files/titles.h"

#include <inttypes.h>

#define N SHEET_NAMES
#define NO_QUANTITY N("", "-", "\u2013", "n/a")

static size_t find(const struct sheet *sheet, enum quantity_kind kind)
{
    return titles_find_quantity(sheet, 0, kind);
}

static bool is_header(const void *context, const struct sheet *sheet)
{
    const struct file_flags *flags = context;
    if (!reader_has_keys(flags, sheet, delivery_sku_titles))
        return false;
    if (*flags->quantity_column)
        return sheet_has(sheet, N(flags->quantity_column));
    return MIN(find(sheet, QUANTITY_ARRIVED), find(sheet, QUANTITY_PLAIN)) != SHEET_ABSENT;
}

static bool is_export(const struct reader *reader)
{
    return layout_find_export_mark(&reader->flags, &reader->sheet) != SHEET_ABSENT;
}

static bool refuse_export(const struct reader *reader, struct status *status)
{
    const struct sheet *sheet = &reader->sheet;
    return status_invalid(status,
                          "line %zu: with its column \"%s\" this looks like a list of stock, which "
                          "would be added to itself; record counts with lockstock stock import, or "
                          "choose the column of what has arrived with --quantity-column",
                          sheet->row.line,
                          sheet->titles[layout_find_export_mark(&reader->flags, sheet)]);
}

/* Beside "Delivered" or "Backordered", a plain "Qty" may be what was ordered. */
static bool choose_quantity(const struct reader *reader, size_t *place, struct status *status)
{
    const struct sheet *sheet = &reader->sheet;
    size_t plain = find(sheet, QUANTITY_PLAIN);
    size_t arrived = find(sheet, QUANTITY_ARRIVED);
    *place = arrived != SHEET_ABSENT ? arrived : plain;
    if (arrived == SHEET_ABSENT && is_export(reader))
        return refuse_export(reader, status);
    size_t rival = titles_find_quantity(
        sheet, *place + 1, arrived != SHEET_ABSENT ? QUANTITY_ARRIVED : QUANTITY_PLAIN);
    rival = MIN(rival, arrived != SHEET_ABSENT ? plain : find(sheet, QUANTITY_UNCLEAR));
    if (rival != SHEET_ABSENT)
        return status_invalid(status,
                              "line %zu: both \"%s\" and \"%s\" could be what has arrived; choose "
                              "one with --quantity-column",
                              sheet->row.line, sheet->titles[MIN(*place, rival)],
                              sheet->titles[MAX(*place, rival)]);
    size_t outstanding = find(sheet, QUANTITY_OUTSTANDING);
    return arrived != SHEET_ABSENT || outstanding == SHEET_ABSENT ||
           find(sheet, QUANTITY_ORDERED) != SHEET_ABSENT ||
           status_invalid(status,
                          "line %zu: \"%s\" may include the units of \"%s\"; if it is what has "
                          "arrived, choose it with --quantity-column",
                          sheet->row.line, sheet->titles[plain], sheet->titles[outstanding]);
}

static bool open_note(struct reader *reader, const struct source *source, size_t *quantity,
                      struct status *status)
{
    struct sheet *sheet = &reader->sheet;
    const char *title = reader->flags.quantity_column;
    if (!reader_open(reader, source, is_header, "the quantities that have arrived",
                     "--quantity-column", status))
        return !*title && is_export(reader) && refuse_export(reader, status);
    if (!*title && !choose_quantity(reader, quantity, status))
        return false;
    return reader_take_keys(reader, delivery_sku_titles, status) &&
           sheet_take(sheet, N(*title ? title : sheet->titles[*quantity]), NULL, quantity,
                      status) &&
           reader_refuse_misspelt_warehouse(reader, status);
}

static bool parse_row(struct reader *reader, void *quantity_place, struct status *fault)
{
    const char *quantity = reader_cell(reader, *(size_t *)quantity_place);
    const char *warehouse = reader_cell(reader, reader->warehouse);
    struct delivered line = {0};
    if (!reader_parse_sku(reader, sheet_cell(&reader->sheet, reader->sku), &line.row, fault))
        return false;
    if (reader_skips(reader, warehouse, *quantity, &line.row))
        return true;
    if (!sheet_is_one_of(quantity, NO_QUANTITY) &&
        !number_read("the quantity", quantity, &line.quantity, fault))
        return false;
    if (line.quantity < 0)
        return status_invalid(fault,
                              "the quantity %s is negative; take goods off with lockstock stock "
                              "adjust",
                              quantity);
    if (line.quantity == 0) {
        reader_note(reader, reader->file.notes, line.row.line, "skipped, because no %s arrived",
                    line.row.sku);
        return true;
    }
    if (!field_validate_range("the quantity", line.quantity, 0, LIMIT_QUANTITY, fault) ||
        !reader_parse_warehouse(reader, warehouse, &line.row, fault))
        return false;
    reader_add(reader, &line.row, true);
    return true;
}

/* Rows that name none are faults already, unless --warehouse has placed them. */
static bool require_one_warehouse(const struct reader *reader, struct status *status)
{
    const struct file_row *first = NULL;
    for (size_t i = 0; i < reader->file.items->len; i++) {
        const struct file_row *row = items_row(reader->file.items, i);
        if (row->is_homeless && !*reader->flags.warehouse)
            continue;
        first = first ? first : row;
        if (!text_equal(row->warehouse, first->warehouse))
            return status_invalid(status,
                                  "line %zu is for the warehouse \"%s\", and line %zu for \"%s\"; "
                                  "a delivery goes to one, so book each warehouse's lines under a "
                                  "--change-id of their own",
                                  first->line, first->warehouse, row->line, row->warehouse);
    }
    return true;
}

static void add_line(struct reader *reader, void *first, const void *item)
{
    ((struct delivered *)first)->quantity += ((const struct delivered *)item)->quantity;
    reader->file.repeated_rows++;
}

bool delivery_add_up(struct reader *reader, struct status *status)
{
    const GArray *items = reader->file.items;
    reader_merge(reader, items_compare_levels, add_line);
    for (size_t i = 0; i < items->len; i++)
        if (DELIVERED_AT(items, i)->quantity > LIMIT_QUANTITY)
            return status_invalid(status, "the lines of %s add up to more than %" PRId64,
                                  items_row(items, i)->sku, LIMIT_QUANTITY);
    return items->len <= LIMIT_CHANGED_LEVELS ||
           status_invalid(status,
                          "the delivery has %u SKUs, and at most %d can be booked as one; split "
                          "it, and give each part a --change-id of its own",
                          items->len, LIMIT_CHANGED_LEVELS);
}

bool delivery_read(struct reader *reader, const struct source *source, struct status *status)
{
    size_t quantity = SHEET_ABSENT;
    return open_note(reader, source, &quantity, status) &&
           reader_parse_rows(reader, parse_row, &quantity, status) &&
           reader_refuse_new_guess(reader, status) && require_one_warehouse(reader, status) &&
           delivery_add_up(reader, status) && reader_finish(reader, "a quantity above 0", status);
}
