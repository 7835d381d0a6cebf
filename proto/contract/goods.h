#pragma once

/* What the rules of both services speak of. These are neither the wire's messages nor the stored
 * ones; goods_codec.h converts. */

#include "lib/base/arena.h"

#include <stdint.h>

/* Units of one SKU, as the buyer asked for them. */
struct line {
    const char *sku;
    int64_t quantity, unit_price;
    bool no_stock;
    const char *reference;
};

struct lines {
    struct line *items;
    size_t count;
};

/* When an allocation's units left, for those that have not come back. Copies of the allocation
 * share the two arrays. */
struct shipments {
    int64_t *at_ms, *units;
    size_t count;
    /* A number that rises with each shipment of the order: that of the latest from here. */
    int64_t latest;
};

/* Those of a hold's units that count against a customer's limit. Only stock knows of them. */
struct counted {
    int64_t units;
    /* With any units: whose, and when that limit began. */
    const char *customer_id;
    int64_t since_ms;
};

/* Units of one SKU that an order takes from one warehouse. */
struct allocation {
    const char *sku, *warehouse;
    int64_t quantity, shipped, returned, backordered;
    struct shipments shipments;
    struct counted counted;
};

/* Sorted by SKU. A SKU's come in the order in which they were taken, each warehouse once. */
struct allocations {
    struct allocation *items;
    size_t count;
};

struct names {
    const char **items;
    size_t count;
};

/* A SKU that cannot cover a request. */
struct shortage {
    const char *sku;
    int64_t requested, available;
};

struct shortages {
    struct shortage *items;
    size_t count;
};

static inline struct names names_in(const GPtrArray *texts)
{
    return (struct names){(const char **)texts->pdata, texts->len};
}

static inline int64_t allocation_open(const struct allocation *allocation)
{
    return allocation->quantity - allocation->shipped;
}

bool lines_equal(struct lines a, struct lines b);
bool names_equal(struct names a, struct names b);
/* A line for each SKU, sorted and with only its quantity. */
struct lines lines_summed(struct arena *arena, struct lines lines);

/* For a message, as `status_list` gives it: "TEA (3 wanted, 1 `left`), ...". */
const char *shortages_describe(struct arena *arena, struct shortages shortages, const char *left);

struct allocations allocations_copy(struct arena *arena, struct allocations allocations);
/* The part of the list that is one SKU's, which may be empty. */
struct allocations allocations_of_sku(struct allocations allocations, const char *sku);
/* NULL if there is none. */
struct allocation *allocations_find(struct allocations allocations, const char *sku,
                                    const char *warehouse);
/* Their quantities added up, with no SKU, warehouse or shipments. */
struct allocation allocations_sum(struct allocations allocations);
/* One list from several, which may be unsorted: what names the same level is added up, and what is
 * empty goes. */
struct allocations allocations_merge(struct arena *arena, const struct allocations *lists,
                                     size_t count);
#define ALLOCATIONS_MERGE(arena, a, b) allocations_merge(arena, (struct allocations[]){a, b}, 2)

/* Marks an allocation's open units as shipped. */
void allocation_ship(struct arena *arena, struct allocation *allocation, int64_t shipment,
                     int64_t at_ms);
/* The allocation of one SKU that its latest shipment left from. NULL if nothing has shipped. */
const struct allocation *allocations_latest_shipped(struct allocations of_sku);
