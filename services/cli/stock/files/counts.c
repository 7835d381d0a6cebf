#include "services/cli/stock/files/counts.h"

#include "proto/contract/fields.h"
#include "services/cli/csv/formula.h"
#include "services/cli/csv/number.h"
#include "services/cli/parse/moment.h"
#include "services/cli/stock/files/layout.h"

#include <inttypes.h>

#define NO_COUNT SHEET_NAMES("", "not stocked", "unlimited", "parent", "no", "n/a")

struct reading {
    struct reader *reader;
    struct layout layout;
    /* The last time that was read, which most rows share. */
    const char *time_text;
    int64_t time_ms;
};

/* `word` may be NULL. A spreadsheet may have made 0.0 of 0. */
static bool says(const char *cell, const char *word)
{
    int64_t number = 0;
    bool is_zero = word && sheet_read_integer(cell, &number) && number == 0;
    return word && g_ascii_strcasecmp(is_zero ? "0" : cell, word) == 0;
}

/* The cell at `better` if it says anything, or else that at `place`. */
static const char *pick(const struct sheet *sheet, size_t better, size_t place)
{
    const char *cell = sheet_cell(sheet, better);
    return sheet_is_one_of(cell, SHEET_NAMES("", "n/a")) ? sheet_cell(sheet, place) : cell;
}

static const char *find_sku(const struct reader *reader, const struct layout *layout)
{
    const char *cell = pick(&reader->sheet, layout->variant_sku, reader->sku);
    if (!layout->dialect->is_bracketed || !layout->is_native)
        return cell;
    const char *end = *cell == '[' ? strchr(cell, ']') : NULL;
    return end ? arena_printf(reader->arena, "%.*s", (int)(end - cell - 1), cell + 1) : "";
}

static bool read_time(struct reading *reading, int64_t *time_ms, struct status *status)
{
    const char *cell = sheet_cell(&reading->reader->sheet, reading->layout.time);
    if (*cell && !text_equal(cell, reading->time_text)) {
        if (!parse_cell_moment(cell, reading->layout.is_time_utc, &reading->time_ms, status))
            return false;
        reading->time_text = arena_text(reading->reader->arena, cell);
    }
    *time_ms = *cell ? reading->time_ms : 0;
    return true;
}

static const char *describe_place(const struct reading *reading, const struct layout_count *column)
{
    const struct sheet *sheet = &reading->reader->sheet;
    const char *place = column->warehouse ? column->warehouse : "";
    for (size_t i = 0; i < reading->layout.bin_count; i++) {
        size_t bin = reading->layout.bins[i];
        if (*sheet_cell(sheet, bin))
            place = arena_printf(reading->reader->arena, "%s%s%s %s", place, *place ? ", " : "",
                                 sheet->titles[bin], sheet_cell(sheet, bin));
    }
    return place;
}

/* Odoo lists what has been sold or scrapped as stock in these places. */
static bool is_outside_the_shop(const char *place)
{
    return strstr(place, "Partners/") || strstr(place, "Partner Locations/") ||
           strstr(place, "Virtual Locations/");
}

/* Empty if the row names none. */
static const char *find_warehouse(const struct reading *reading, const struct layout_count *column)
{
    const struct layout *layout = &reading->layout;
    if (column->warehouse && reading->reader->file.is_guessed)
        return column->warehouse;
    const char *cell = reader_cell(reading->reader, reading->reader->warehouse);
    return layout->is_native && says(cell, layout->dialect->no_warehouse) ? "" : cell;
}

/* `count` has what the row's columns of counts share. */
static bool read_count(struct reading *reading, const struct layout_count *column,
                       struct count count, struct status *status)
{
    struct reader *reader = reading->reader;
    const struct sheet *sheet = &reader->sheet;
    struct file_row *row = &count.row;
    GArray *notes = reader->file.notes;
    const char *quantity = formula_unguard(pick(sheet, column->recount, column->count));
    const char *spelling = find_warehouse(reading, column);
    if (reader_skips(reader, spelling, *quantity, row))
        return true;

    count.place = describe_place(reading, column);
    if (is_outside_the_shop(spelling) || is_outside_the_shop(count.place)) {
        reader_note(reader, notes, row->line, "skipped, because its location is not the shop's");
        return true;
    }

    if (!reader_parse_warehouse(reader, spelling, row, status))
        return false;
    if (sheet_is_one_of(quantity, NO_COUNT)) {
        count.kind = COUNT_SKIPPED;
        reader_note(reader, notes, row->line, "skipped, because %s has no count in %s", row->sku,
                    row->warehouse);
    } else if (!number_read("the quantity", quantity, &count.on_hand, status) ||
               !field_validate_range("the quantity", count.on_hand, -LIMIT_AMOUNT, LIMIT_AMOUNT,
                                     status)) {
        return false;
    } else if (says(sheet_cell(sheet, reading->layout.off), reading->layout.dialect->off_value)) {
        reader_note(reader, notes, row->line, "%s of %s in %s are not for sale, and count as 0",
                    quantity, row->sku, row->warehouse);
        count.kind = COUNT_NOT_FOR_SALE;
        count.on_hand = 0;
    }
    count.had_locks = g_ascii_strtod(sheet_cell(sheet, reading->layout.locked), NULL) > 0;
    reader_add(reader, row, count.kind != COUNT_SKIPPED);
    return true;
}

static bool parse_row(struct reader *reader, void *context, struct status *fault)
{
    struct reading *reading = context;
    struct count count = {0};
    bool is_good =
        reader_parse_sku(reader, find_sku(reader, &reading->layout), &count.row, fault) &&
        read_time(reading, &count.at_ms, fault);
    for (size_t i = 0; is_good && i < reading->layout.count_count; i++)
        is_good = read_count(reading, &reading->layout.counts[i], count, fault);
    return is_good;
}

static int compare_counts(const void *left, const void *right)
{
    const struct count *a = left;
    const struct count *b = right;
    int by_level = items_compare_levels(a, b);
    return by_level != 0 ? by_level : (int)a->kind - (int)b->kind;
}

static void merge(struct reader *reader, void *first_item, const void *item)
{
    struct count *first = first_item;
    const struct count *count = item;
    const struct file_row *row = &count->row;
    GArray *faults = reader->file.faults;
    if (count->kind != COUNT_GIVEN)
        return;
    if (first->at_ms != count->at_ms)
        reader_note(reader, faults, row->line,
                    "%s in %s has another time on line %zu; keep one row, or overrule both with "
                    "--counted-at",
                    row->sku, row->warehouse, first->row.line);
    else if (reader->flags.is_summed && ABS(first->on_hand + count->on_hand) > LIMIT_AMOUNT)
        reader_note(reader, faults, row->line, "the sum for %s is too large", row->sku);
    else if (reader->flags.is_summed)
        first->on_hand += count->on_hand;
    else if (!text_equal(first->place, count->place))
        reader_note(reader, faults, row->line,
                    "%s in %s is counted for \"%s\" here and for \"%s\" on line %zu; add them up "
                    "with --sum",
                    row->sku, row->warehouse, count->place, first->place, first->row.line);
    else if (first->on_hand != count->on_hand)
        reader_note(reader, faults, row->line,
                    "%s in %s is counted as %" PRId64 " here and as %" PRId64
                    " on line %zu; keep one row, or add them up with --sum",
                    row->sku, row->warehouse, count->on_hand, first->on_hand, first->row.line);
    else
        reader->file.repeated_rows++;
}

bool counts_read(struct reader *reader, const struct source *source, struct status *status)
{
    struct reading reading = {reader, .time_text = ""};
    if (!layout_open(reader, source, &reading.layout, status) ||
        !reader_parse_rows(reader, parse_row, &reading, status))
        return false;
    reader_merge(reader, compare_counts, merge);
    for (size_t i = 0; i < reader->file.items->len; i++) {
        struct count *count = COUNT_AT(reader->file.items, i);
        if (count->on_hand < 0)
            reader_note(reader, reader->file.notes, count->row.line,
                        "%s in %s is %" PRId64 ", and counts as 0", count->row.sku,
                        count->row.warehouse, count->on_hand);
        count->on_hand = MAX(count->on_hand, 0);
    }
    return reader_finish(reader, "a count", status);
}
