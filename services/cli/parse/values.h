#pragma once

/* Reads operands and the values of flags. `name` is what an error calls the value. */

#include "lib/base/arena.h"
#include "lib/base/status.h"
#include "lockstock/v1/common.pb-c.h"

bool parse_number(const char *name, const char *text, int64_t least, int64_t most, int64_t *number,
                  struct status *status);
/* One of an enum's names, in any letter case. An empty text is 0. */
bool parse_enum(const char *name, const char *text, const ProtobufCEnumDescriptor *type, int *value,
                struct status *status);
/* SKU:QTY or SKU:QTY@PRICE. The SKU ends at the last colon, so it may hold ':' and '@'. */
Ls__Line *parse_line(struct arena *arena, const char *text, struct status *status);
/* Splits at commas. An empty text has no items. */
const char **parse_list(struct arena *arena, const char *text, size_t *count);
