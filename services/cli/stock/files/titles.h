#pragma once

/* What delivery notes call their columns. A file of counts is held against them too. */

#include "services/cli/csv/sheet.h"

extern const char *const *const delivery_sku_titles;

enum quantity_kind {
    QUANTITY_NONE,
    /* Just "Qty". */
    QUANTITY_PLAIN,
    /* "Delivered", "Qty shipped", "Received (pcs)". */
    QUANTITY_ARRIVED,
    /* Something like it, such as "Qty previously received". */
    QUANTITY_UNCLEAR,
    QUANTITY_ORDERED,
    /* "Backordered", "To follow". */
    QUANTITY_OUTSTANDING,
};

/* The first place from `from` on whose title is of this kind, or absent. */
size_t titles_find_quantity(const struct sheet *sheet, size_t from, enum quantity_kind kind);
