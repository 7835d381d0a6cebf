#pragma once

/* Gives each warehouse of a file one spelling: the stored one, or else the file's first. */

#include "lib/base/arena.h"
#include "lib/base/status.h"

struct warehouses {
    struct arena *arena;
    /* The stored names, as a set. */
    GHashTable *stored;
    /* From each spelling so far, and from each likeness, to the name that is used. */
    GHashTable *by_spelling, *by_likeness;
};

struct warehouses warehouses_new(struct arena *arena);
void warehouses_add_stored(struct warehouses *warehouses, const char *name);
/* The name to use, which lasts as long as the arena, or NULL after a failure. Sets `*is_respelt`
 * the first time that a spelling gives way to another. */
const char *warehouses_resolve(struct warehouses *warehouses, const char *spelling,
                               bool *is_respelt, struct status *status);
