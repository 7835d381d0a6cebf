#pragma once

/* Which levels an order takes a SKU from. Lock and Availability share it, and so agree. */

#include "services/stock/rules/levels.h"

/* Each warehouse once, in the order given. */
struct names warehouses_distinct(struct arena *arena, struct names warehouses);

/* `levels` are one SKU's, and `warehouses` the distinct ones that the order allows, or none for
 * all. Appends a `struct allocation` to `plan` for each level that gives units, and returns how
 * many they give together. */
int64_t sources_plan(struct levels levels, struct names warehouses, int64_t wanted, GArray *plan);

struct availability {
    int64_t sellable, on_shelf, per_customer;
};

/* With a `customer_id` that is not empty, the books must have that customer's purchase. */
struct availability sources_availability(struct books *books, const char *sku,
                                         struct names warehouses, const char *customer_id);
