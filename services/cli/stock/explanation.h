#pragma once

/* What `stock explain` shows to people. */

#include "services/cli/cli.h"

/* A holder's `state`, if it is not that of an order. */
#define HOLDER_NO_ORDER "NO_ORDER"
#define HOLDER_UNKNOWN "UNKNOWN"

/* `facts` is the command's JSON. */
void explanation_view(struct cli *cli, const json_t *facts);
