#pragma once

/* What the writes share whose reply is ChangedLevels. */

#include "services/cli/change.h"

#define SET_INCOMING "lockstock stock rules SKU --warehouse NAME --incoming N"
/* clang-format off */
#define HAPPENED_AT_FIELD {"--happened-at", "happened_at_ms", FIELD_MOMENT, "DATE", \
    "when it happened: ISO 8601 or Unix milliseconds (default now)"}
/* clang-format on */

struct stock_write {
    /* Reads what the write needs, and may refuse it. A repeat goes without, since what was right
     * then may look like a slip now. */
    bool (*prepare)(struct cli *cli, struct stock_write *write);
    /* For `prepare` to fill: the places of its SKUs before the write, and all warehouses. */
    json_t *places, *warehouses;
    bool is_repeat;
    enum exit_status exit_status;
};

/* Like `change_run`. Returns whether this run made the change, or in a dry run would. */
bool stock_write_run(struct cli *cli, struct stock_write *write);
/* Refuses a name that none of the `known` warehouses has. */
bool require_known_warehouse(struct cli *cli, const json_t *known, const char *name);
void view_changed_levels(struct cli *cli, const json_t *reply);

/* Whether the level's count is later than --happened-at. */
bool is_counted_later(const struct cli *cli, const json_t *level);
void note_later_count(struct cli *cli, const json_t *level);
/* For each of the `levels` after a movement: says if a later count had seen it, and if `incoming`
 * is lower than in `places`. */
void note_effects(struct cli *cli, const json_t *places, const json_t *levels);
