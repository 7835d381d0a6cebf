#pragma once

#include "services/cli/view/cell.h"

/* Says in words how much of a SKU sells, and why. `facts` is the JSON of `stock explain`. */
void verdict_print(struct arena *arena, const json_t *facts);
