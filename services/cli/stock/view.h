#pragma once

#include "services/cli/cli.h"
#include "services/cli/view/cell.h"

extern const struct column level_columns[];
extern const struct column movement_columns[];

/* Prints one Level, and warns if orders hold more than it has. */
void level_view(struct cli *cli, const json_t *level);
