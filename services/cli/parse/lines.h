#pragma once

/* Reads the operands that name goods. A SKU ends at the last colon before any reference, so it may
 * hold ':', '@' and ','. Each returns a new reference, or NULL with an error that quotes the text.
 */

#include "lib/codec/json.h"

/* SKU:QTY[@PRICE][,no-stock][,ref=TEXT] as a Line. */
json_t *parse_line(struct arena *arena, const char *text, struct status *status);
/* SKU:+QTY@PRICE[,no-stock][,ref=TEXT] as a Line, or SKU:-QTY with its negative quantity. */
json_t *parse_amendment(struct arena *arena, const char *text, struct status *status);
/* SKU:QTY as a ShipLine. */
json_t *parse_shipped(struct arena *arena, const char *text, struct status *status);
/* SKU:QTY[,damaged=N] as a ReturnLine. */
json_t *parse_returned(struct arena *arena, const char *text, struct status *status);
