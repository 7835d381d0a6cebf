#pragma once

/* Where some SKUs are kept: an object with each SKU, once and in order, and in that an object with
 * its level in each warehouse. */

#include "services/cli/request.h"

/* NULL after a failure, which is left in `cli`. */
json_t *places_request(struct cli *cli, struct arena *arena, const json_t *skus);
/* NULL if there is none. */
const json_t *places_level(const json_t *places, const char *sku, const char *warehouse);
/* The other warehouses of the SKU, as "a, b"; or only those where `rule` is above 0. */
const char *places_list_others(struct arena *arena, const json_t *places, const char *sku,
                               const char *warehouse, const char *rule);
/* The first warehouse that has the SKU, or empty. */
const char *places_first(const json_t *places, const char *sku);
