#pragma once

/* Tells from the header of a file of counts what its columns mean. */

#include "services/cli/stock/files/reader.h"

/* What one kind of file calls its columns, as SHEET_NAMES. */
struct dialect {
    const char *const *sku, *const *count;
    /* Optional: a column that must be there too. */
    const char *const *mark;
    /* Optional: these win in the rows where they are filled. */
    const char *const *variant_sku, *const *recount;
    /* Optional: the goods of a row that has `off_value` in this column are not for sale. */
    const char *const *off;
    const char *off_value;
    /* Optional: what it writes for no warehouse. */
    const char *no_warehouse;
    /* In place of `count`, for a file with a column for each warehouse. Their titles are the
     * warehouses' names: after these prefixes, or else in the columns that follow this one. */
    const char *count_prefix, *recount_prefix;
    const char *const *last_before_counts;
    /* Its SKUs are written as "[SKU] Name". */
    bool is_bracketed;
};

struct layout_count {
    size_t count, recount;
    /* NULL unless the column has a warehouse of its own. */
    const char *warehouse;
};

/* Places in the sheet, which may be absent. */
struct layout {
    const struct dialect *dialect;
    size_t variant_sku, off, time;
    bool is_time_utc;
    /* Of an export of ours that is imported at its own time. */
    size_t locked;
    /* The columns of counts, and those that tell a level's bins or lots apart. */
    struct layout_count *counts;
    size_t *bins;
    size_t count_count, bin_count;
    /* The SKUs are in the dialect's own column, so its ways of writing cells apply. */
    bool is_native;
};

bool layout_open(struct reader *reader, const struct source *source, struct layout *layout,
                 struct status *status);
/* A column that only a list of stock has, if this is the header of one. A plain "qty" is none. */
size_t layout_find_export_mark(const struct file_flags *flags, const struct sheet *sheet);
