#pragma once

#include "lib/batch/lane.h"

/* OrderService.Get, for a batch of calls. */
bool order_get_step(struct batch *batch);
/* OrderService.List, for one call whose `work` is its `struct page`. */
bool order_list_step(struct batch *batch);
/* OrderService.Stats, for a batch of calls. */
bool order_stats_step(struct batch *batch);
