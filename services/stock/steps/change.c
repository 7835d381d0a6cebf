#include "services/stock/steps/change.h"

#include "lib/codec/stored.h"
#include "proto/contract/warehouse.h"
#include "services/stock/store/history.h"
#include "services/stock/store/warehouses.h"

bool change_begin(db *db, const char *id, const ProtobufCMessage *request, enum row_access access,
                  struct levels levels, struct change *change)
{
    /* Levels first, so that an identical request has either committed or not begun. */
    struct bytes recorded;
    if (!store_load_levels(db, access, levels) || !store_find_change(db, id, &recorded))
        return false;
    *change = (struct change){id, stored_fingerprint(db_arena(db), request), recorded.size > 0};
    if (!change->is_repeat)
        return true;
    if (!bytes_equal(recorded, change->fingerprint))
        return status_set(db_status(db), CODE_ALREADY_EXISTS,
                          "the change_id %s was used with other content", id);
    /* A level that was absent could not be locked, and the first try may have made it since. */
    return store_load_levels(db, access, levels);
}

bool change_admit_warehouses(db *db, enum row_access access, struct levels levels)
{
    struct arena *arena = db_arena(db);
    if (levels_count_stored(levels) == levels.count)
        return true;
    GHashTable *known = arena_map(arena);
    GPtrArray *unlisted = arena_list(arena);
    struct names named = {ARENA_ARRAY(arena, const char *, levels.count), levels.count};
    for (size_t i = 0; i < levels.count; i++)
        named.items[i] = levels.items[i].warehouse;
    if (!store_find_warehouses(db, named, known))
        return false;
    for (size_t i = 0; i < levels.count; i++)
        if (g_hash_table_add(known, (void *)levels.items[i].warehouse))
            g_ptr_array_add(unlisted, (void *)levels.items[i].warehouse);
    struct names names = names_in(unlisted);
    struct names likenesses = {ARENA_ARRAY(arena, const char *, names.count), names.count};
    for (size_t i = 0; i < names.count; i++)
        likenesses.items[i] = warehouse_likeness(arena, names.items[i]);
    GHashTable *by_likeness = arena_map(arena);
    if (!store_find_likenesses(db, likenesses, by_likeness))
        return false;

    for (size_t i = 0; i < names.count; i++) {
        const char *twin = g_hash_table_lookup(by_likeness, likenesses.items[i]);
        if (!twin)
            g_hash_table_insert(by_likeness, (void *)likenesses.items[i], (void *)names.items[i]);
        else if (text_equal(twin, names.items[i]))
            return db_conflict(db); /* Another transaction has just added it. */
        else
            return status_refuse(db_status(db), "SIMILAR_WAREHOUSE",
                                 "the new warehouse \"%s\" is spelt like \"%s\"; use that name, "
                                 "or one that differs by more than case, spaces and marks",
                                 names.items[i], twin);
    }
    return access == ROWS_READ || store_add_warehouses(db, names, likenesses);
}

bool change_record(db *db, const struct change *change, const struct books *books)
{
    return store_record_change(db, change->id, change->fingerprint, books->now_ms) &&
           store_write_books(db, books);
}
