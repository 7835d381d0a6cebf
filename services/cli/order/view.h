#pragma once

#include "services/cli/cli.h"

/* Prints an Order: its fields, its lines, and where its goods come from. */
void order_view(struct cli *cli, const json_t *order);
