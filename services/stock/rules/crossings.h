#pragma once

/* The lines that a level can cross, each of which is an event. They go by a whole transaction,
 * since a shipment frees its units a moment before it deducts them. */

#include "services/stock/rules/levels.h"

enum crossing { CROSSING_BACK, CROSSING_LOW, CROSSING_SOLD_OUT, CROSSING_SHORT, CROSSING_COUNT };

/* The tables and the wire have the same numbers. */
enum concern { CONCERN_NONE, CONCERN_LOW, CONCERN_SHORT };

bool level_has_crossed(const struct level *level, enum crossing crossing);
enum concern level_concern(const struct level *level);
