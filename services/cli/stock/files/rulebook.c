#include "services/cli/stock/files/rulebook.h"

#include "proto/contract/fields.h"
#include "services/cli/csv/number.h"

#define N SHEET_NAMES
#define INCOMING_TITLES N("incoming", "Incoming (not editable)")
#define FOREIGN_INCOMING                                                                           \
    "in a shop's export, \"%s\" counts transfers and purchases, not pre-orders; to sell those "    \
    "units ahead, choose it with --incoming-column"

const char *const rulebook_keys[] = {"keep_back", "backorder_limit", "incoming", "low_at", NULL};

/* For each rule, what the title of a column that was meant for it may look like. */
static const char *const *const lookalikes[RULEBOOK_WIDTH] = {
    N("keep back", "kept back", "hold back", "held back", "safety stock", "buffer"),
    N("backorder"),
    N("incoming", "preorder"),
    N("low at", "low stock", "low level", "reorder point", "reorder level", "threshold"),
};
static const char *const *const sku_titles =
    N("Variant SKU", "seller-sku", "Item Code", "Internal Reference");

static bool is_header(const void *context, const struct sheet *sheet)
{
    const struct file_flags *flags = context;
    if (!reader_has_keys(flags, sheet, sku_titles))
        return false;
    if (*flags->incoming_column)
        return sheet_has(sheet, N(flags->incoming_column));
    return sheet_has(sheet, rulebook_keys) || sheet_has(sheet, INCOMING_TITLES);
}

/* Shopify's and Odoo's, even with columns deleted. Our own export has "locked". */
static bool is_shop_export(const struct reader *reader)
{
    const struct sheet *sheet = &reader->sheet;
    bool has_our_rules = sheet_has(sheet, N("keep_back", "backorder_limit", "low_at"));
    return reader->is_shopify ||
           sheet_has(sheet, N("Committed", "Unavailable", "Option1 Value", "COO", "Outgoing",
                              "On hand (current)", "Incoming (not editable)")) ||
           (!sheet_has(sheet, N("locked")) && (sheet_has(sheet, N("Available")) ||
                                               (!has_our_rules && sheet_has(sheet, N("On hand")))));
}

static bool refuse_lookalike(const struct sheet *sheet, size_t rule, struct status *status)
{
    size_t place = sheet_find_like(sheet, lookalikes[rule]);
    return place == SHEET_ABSENT ||
           status_invalid(status,
                          "line %zu: the column \"%s\" is no rule; if it means %s, call it that, "
                          "and otherwise delete it",
                          sheet->row.line, sheet->titles[place], rulebook_keys[rule]);
}

static bool take_rules(struct reader *reader, size_t *places, struct status *status)
{
    struct sheet *sheet = &reader->sheet;
    const char *chosen = reader->flags.incoming_column;
    size_t foreign =
        *chosen || !is_shop_export(reader) ? SHEET_ABSENT : sheet_find(sheet, 0, INCOMING_TITLES);
    bool has_rule = false;
    for (size_t i = 0; i < RULEBOOK_WIDTH; i++) {
        const char *title = i == RULEBOOK_INCOMING && *chosen ? chosen : rulebook_keys[i];
        places[i] = SHEET_ABSENT;
        if (i == RULEBOOK_INCOMING && foreign != SHEET_ABSENT)
            continue;
        if (!sheet_take(sheet, N(title), NULL, &places[i], status) ||
            (places[i] == SHEET_ABSENT && !refuse_lookalike(sheet, i, status)))
            return false;
        has_rule |= places[i] != SHEET_ABSENT;
    }
    size_t line = sheet->row.line;
    if (foreign != SHEET_ABSENT && !has_rule)
        return status_invalid(status, "line %zu: " FOREIGN_INCOMING, line, sheet->titles[foreign]);
    if (foreign != SHEET_ABSENT)
        reader_note(reader, reader->file.notes, line, "a column is not read: " FOREIGN_INCOMING,
                    sheet->titles[foreign]);
    size_t limit = sheet_find_like(sheet, N("per customer"));
    return limit == SHEET_ABSENT ||
           status_invalid(status,
                          "line %zu: the column \"%s\" is no rule of a level; delete it, and set "
                          "a SKU's limit with lockstock stock limit",
                          line, sheet->titles[limit]);
}

static bool parse_row(struct reader *reader, void *context, struct status *fault)
{
    const size_t *places = context;
    const char *warehouse = reader_cell(reader, reader->warehouse);
    bool has_value = false;
    for (size_t i = 0; i < RULEBOOK_WIDTH; i++)
        has_value = has_value || *reader_cell(reader, places[i]);
    struct level_rules rules;
    if (!reader_parse_sku(reader, sheet_cell(&reader->sheet, reader->sku), &rules.row, fault))
        return false;
    if (reader_skips(reader, warehouse, has_value, &rules.row))
        return true;
    if (!has_value) {
        reader->file.blank_rows++;
        return true;
    }
    for (size_t i = 0; i < RULEBOOK_WIDTH; i++) {
        const char *cell = reader_cell(reader, places[i]);
        int64_t value = RULEBOOK_BLANK;
        if (*cell && (!number_read(rulebook_keys[i], cell, &value, fault) ||
                      !field_validate_range(rulebook_keys[i], value, 0, LIMIT_QUANTITY, fault)))
            return false;
        rules.values[i] = (int32_t)value;
    }
    if (!reader_parse_warehouse(reader, warehouse, &rules.row, fault))
        return false;
    reader_add(reader, &rules.row, true);
    return true;
}

static void merge(struct reader *reader, void *first, const void *item)
{
    struct level_rules *sum = first;
    const struct level_rules *rules = item;
    for (size_t i = 0; i < RULEBOOK_WIDTH; i++) {
        if (sum->values[i] == RULEBOOK_BLANK) {
            sum->values[i] = rules->values[i];
        } else if (rules->values[i] != RULEBOOK_BLANK && rules->values[i] != sum->values[i]) {
            reader_note(reader, reader->file.faults, rules->row.line,
                        "%s of %s in %s is %d here, and %d in its rows from line %zu on; keep one",
                        rulebook_keys[i], rules->row.sku, rules->row.warehouse, rules->values[i],
                        sum->values[i], sum->row.line);
            return;
        }
    }
}

static bool find_header(struct reader *reader, const struct source *source, struct status *status)
{
    const char *chosen = reader->flags.incoming_column;
    if (*chosen)
        return reader_open(reader, source, is_header, "the pre-orders", "--incoming-column",
                           status);
    if (reader_open(reader, source, is_header,
                    "any of keep_back, backorder_limit, incoming and low_at", "", status))
        return true;
    /* The file's only rule may be misspelt. */
    size_t rule = sheet_has(&reader->sheet, rulebook_keys) ? RULEBOOK_WIDTH : 0;
    while (rule < RULEBOOK_WIDTH && refuse_lookalike(&reader->sheet, rule, status))
        rule++;
    return false;
}

bool rulebook_read(struct reader *reader, const struct source *source, struct status *status)
{
    size_t places[RULEBOOK_WIDTH];
    if (!find_header(reader, source, status) || !reader_take_keys(reader, sku_titles, status) ||
        !take_rules(reader, places, status) || !reader_refuse_misspelt_warehouse(reader, status) ||
        !reader_parse_rows(reader, parse_row, places, status) ||
        !reader_refuse_new_guess(reader, status))
        return false;
    reader_merge(reader, items_compare_levels, merge);
    return reader_finish(reader, "a rule", status);
}
