#include "services/cli/stock/files/warehouses.h"

#include "proto/contract/fields.h"
#include "proto/contract/warehouse.h"

/* In place of a name, for a likeness that several stored warehouses share. */
#define TWINS ""

struct warehouses warehouses_new(struct arena *arena)
{
    return (struct warehouses){arena, arena_map(arena), arena_map(arena), arena_map(arena)};
}

void warehouses_add_stored(struct warehouses *warehouses, const char *name)
{
    void *copy = (void *)arena_text(warehouses->arena, name);
    void *likeness = (void *)warehouse_likeness(warehouses->arena, name);
    bool is_twin = g_hash_table_contains(warehouses->by_likeness, likeness);
    g_hash_table_add(warehouses->stored, copy);
    g_hash_table_add(warehouses->by_spelling, copy);
    g_hash_table_insert(warehouses->by_likeness, likeness, is_twin ? TWINS : copy);
}

const char *warehouses_resolve(struct warehouses *warehouses, const char *spelling,
                               bool *is_respelt, struct status *status)
{
    char *name = g_hash_table_lookup(warehouses->by_spelling, spelling);
    if (name || !field_validate_id("the warehouse", spelling, status))
        return name;
    char *copy = (char *)arena_text(warehouses->arena, spelling);
    char *likeness = (char *)warehouse_likeness(warehouses->arena, spelling);
    name = g_hash_table_lookup(warehouses->by_likeness, likeness);
    if (name && text_equal(name, TWINS)) {
        status_invalid(status, "several warehouses are spelt like \"%s\"; write one's exact name",
                       spelling);
        return NULL;
    }
    *is_respelt = name != NULL;
    name = name ? name : copy;
    g_hash_table_insert(warehouses->by_likeness, likeness, name);
    g_hash_table_insert(warehouses->by_spelling, copy, name);
    return name;
}
