#pragma once

/* What files of counts, delivery notes and files of rules share: each row is about a level, and the
 * whole file is read before anything is done, so that every bad row can be named. */

#include "services/cli/csv/sheet.h"
#include "services/cli/stock/files/warehouses.h"

/* The flags that say how to read a file. An empty text is one that was not given. */
struct file_flags {
    const char *sku_column, *quantity_column, *warehouse_column, *warehouse, *incoming_column;
    bool is_summed, is_dated;
};

/* Each kind of file has items of its own, which begin with this. */
struct file_row {
    const char *sku, *warehouse;
    size_t line;
    /* The row names no warehouse. */
    bool is_homeless;
};

struct file_note {
    size_t line;
    const char *message;
};

struct stock_file {
    /* One for each level, by SKU and then warehouse. */
    GArray *items;
    /* Of `struct file_note`, by line. If there are faults, the items must not be used. */
    GArray *faults, *notes;
    /* The rows that are used, those of them that name no warehouse, and those that are repeats. */
    size_t rows, homeless_rows, repeated_rows;
    /* The rows that are left out without a note, since they ask for nothing. */
    size_t blank_rows;
    const char *default_warehouse;
    /* The titles of the columns that were read, and of the others. */
    const char *columns, *ignored_columns;
    /* The warehouses come from columns that neither a flag nor the title "warehouse" names. */
    bool is_guessed;
};

#define NOTE_AT(notes, index) (&((struct file_note *)(void *)(notes)->data)[index])

struct reader {
    struct arena *arena;
    struct file_flags flags;
    struct warehouses warehouses;
    struct stock_file file;
    struct sheet sheet;
    /* Places in the sheet. The warehouse's may be absent. */
    size_t sku, warehouse;
    bool is_shopify;
};

/* Fills `reader->file`. Fails if the file as a whole cannot be read; bad rows are `faults`. */
typedef bool file_parser(struct reader *reader, const struct source *source, struct status *status);

struct reader reader_new(struct arena *arena, struct file_flags flags, unsigned item_size);
GArray *items_new(struct arena *arena, unsigned item_size);
struct file_row *items_row(const GArray *items, size_t index);
/* Orders two items by SKU and then warehouse. */
int items_compare_levels(const void *left, const void *right);

/* The rest is for parsers, in the order in which they need it. */

extern const char *const *const guessed_warehouse_titles;

/* Whether a header has the SKUs, as "sku" or one of `sku_titles`, and what the flags name. */
bool reader_has_keys(const struct file_flags *flags, const struct sheet *sheet,
                     const char *const *sku_titles);
/* Finds the header. `values` are what the file is for, and `flag` chooses their column or is empty.
 */
bool reader_open(struct reader *reader, const struct source *source, sheet_test *test,
                 const char *values, const char *flag, struct status *status);
bool reader_take_keys(struct reader *reader, const char *const *sku_titles, struct status *status);
/* Refuses a column that was probably meant to name the warehouses, since they would all be main. */
bool reader_refuse_misspelt_warehouse(const struct reader *reader, struct status *status);

/* Returns false for a bad row. */
typedef bool row_parser(struct reader *reader, void *context, struct status *fault);
bool reader_parse_rows(struct reader *reader, row_parser *parse, void *context,
                       struct status *status);
/* The first begins `row`, and the second completes it. */
bool reader_parse_sku(struct reader *reader, const char *cell, struct file_row *row,
                      struct status *fault);
bool reader_parse_warehouse(struct reader *reader, const char *spelling, struct file_row *row,
                            struct status *fault);
/* Whether the row is about no goods, as a sum is. */
bool reader_skips(struct reader *reader, const char *warehouse, bool has_value,
                  const struct file_row *row);
/* The current row's cell, as the text that it stands for. */
const char *reader_cell(const struct reader *reader, size_t place);
/* Copies the item that begins with `row`. */
void reader_add(struct reader *reader, struct file_row *row, bool is_used);
void reader_note(struct reader *reader, GArray *notes, size_t line, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* A "Location" may as well be a bin, or the supplier's. So this refuses a guess that is new. */
bool reader_refuse_new_guess(const struct reader *reader, struct status *status);
/* Sorts the items, and merges those of each level into its first. */
typedef void row_merger(struct reader *reader, void *first, const void *item);
void reader_merge(struct reader *reader, GCompareFunc compare, row_merger *merge);
/* Refuses a file in which no row has a `value`, such as "a count". */
bool reader_finish(struct reader *reader, const char *value, struct status *status);
