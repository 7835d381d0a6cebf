#pragma once

#include "lib/base/bytes.h"

#include <glib.h>

/* Memory that ends all at once. Zeroed is empty; one thread at a time. Like GLib, it aborts the
 * process when memory runs out, so nothing here returns NULL. */
struct arena {
    struct arena_block *block;
    struct arena_cleanup *cleanups;
    /* Bytes taken from the system. */
    size_t size;
};

/* Returns zeroed memory. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

void *arena_copy(struct arena *arena, const void *data, size_t size);
/* A copy of `count` items with one more at its end, for a short list that others still share. */
void *arena_append(struct arena *arena, const void *items, size_t count, const void *item,
                   size_t size);
/* The copy is followed by a NUL, so its `data` also serves as a string. */
struct bytes arena_bytes(struct arena *arena, struct bytes bytes);
const char *arena_text(struct arena *arena, const char *text);
const char *arena_printf(struct arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Has the arena call `destroy(object)` when it ends. Returns `object`. */
void *arena_adopt(struct arena *arena, void *object, GDestroyNotify destroy);
/* A map from borrowed strings to pointers, and a growing list of pointers. */
GHashTable *arena_map(struct arena *arena);
GPtrArray *arena_list(struct arena *arena);

/* Frees everything. The arena is then empty, and can be used again. */
void arena_clear(struct arena *arena);
