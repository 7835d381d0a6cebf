#pragma once

#include "lib/mq/mq.h"

#include <jansson.h>

/* A parked message's reason and size, with its order ids or, if it names none, its first bytes in
 * hex. Returns a new reference. */
json_t *parked_describe(struct arena *arena, const struct mq_delivery *delivery);
