#pragma once

/* Limits on how much of a SKU one customer may have. */

#include "services/stock/rules/levels.h"

struct limit {
    const char *sku;
    /* 0 if it has been lifted. */
    int64_t per_customer;
    /* When the latest one began. That names it: purchases count only against their own. */
    int64_t since_ms;
    bool is_stored, is_changed;
};

/* What one customer holds or was shipped under one limit. */
struct purchase {
    const char *sku, *customer_id;
    int64_t since_ms;
    /* As it was loaded, if it was; and what this transaction adds, or takes off. */
    int64_t stored_units, added_units;
};

/* NULL unless the books have a limit on the SKU that is in force. */
const struct limit *limit_find(const struct books *books, const char *sku);
/* The books must have the SKU's limit if one was ever stored. */
void limit_set(struct books *books, const char *sku, int64_t per_customer, const char *change_id);

/* The books' entry, which is added if they have none. */
struct purchase *purchase_open(struct books *books, const char *sku, const char *customer_id,
                               int64_t since_ms);
/* Opens the purchase that an order of this SKU would go by, if any, so that it can be loaded. */
void purchase_expect(struct books *books, const char *sku, const char *customer_id);
/* How many more units the customer may have: INT64_MAX with no limit, and else none with no id. */
int64_t purchase_room(struct books *books, const char *sku, const char *customer_id);
/* Counts units that are being locked, if their SKU has a limit. */
struct counted purchase_count(struct books *books, const char *sku, const char *customer_id,
                              int64_t units);
void purchase_uncount(struct books *books, const char *sku, struct counted freed);
