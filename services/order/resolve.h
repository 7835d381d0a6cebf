#pragma once

#include "lib/batch/lane.h"

/* The transaction of OrderService.Resolve. */
bool resolve_step(struct batch *batch);
