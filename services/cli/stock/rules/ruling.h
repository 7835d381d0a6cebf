#pragma once

/* One run of `stock rules`. */

#include "services/cli/stock/bulk/bulk.h"
#include "services/cli/stock/bulk/chunks.h"
#include "services/cli/stock/files/rulebook.h"

/* What the rules did to a level. */
struct ruled {
    const struct level_rules *asked;
    int32_t before[RULEBOOK_WIDTH], after[RULEBOOK_WIDTH];
    json_int_t sellable;
    bool is_new;
    /* For a new level: where else its SKU is, or empty. */
    const char *other_warehouse;
};

struct ruling {
    /* With one item, if the rules were given as flags. */
    struct stock_file rules;
    bool is_file, is_dry_run, may_reopen;
    struct chunks chunks;

    json_int_t changed, unchanged, repeated;
    /* Of `struct ruled`. `changes` has every level of one SKU, and what a dry run would change.
     * `raised` and `not_raised` are about a file's `incoming`. */
    GArray *new_levels, *raised, *not_raised, *changes;
};

/* A failure is left in `cli`. */
bool ruling_upload(struct cli *cli, struct ruling *ruling);
void ruling_report(struct cli *cli, const struct ruling *ruling);
