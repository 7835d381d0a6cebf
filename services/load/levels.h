#pragma once

/* The calls with which runs make, read and remove their levels. They write only to the default
 * warehouse. */

#include "services/load/channel.h"

enum { LEVELS_PER_WRITE = 2000 };

struct listed_level {
    const char *sku, *warehouse;
    int64_t on_hand, locked;
};

/* Its texts last only as long as the call. */
typedef void level_reader(void *context, const struct listed_level *level);

bool levels_list(struct channel *channel, const char *prefix, level_reader *read, void *context,
                 struct status *status);
bool levels_count(struct channel *channel, const char *change_id, const char *const *skus,
                  size_t count, int64_t on_hand, struct status *status);
bool levels_limit(struct channel *channel, const char *change_id, const char *sku,
                  int64_t per_customer, struct status *status);
bool levels_remove(struct channel *channel, const char *change_id, const char *const *skus,
                   size_t count, struct status *status);

/* A member of a reply, or its default. */
static inline const char *reply_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline int64_t reply_number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}
