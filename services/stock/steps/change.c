#include "services/stock/steps/change.h"

#include "lib/codec/stored.h"
#include "lib/db/query.h"
#include "proto/contract/warehouse.h"
#include "services/stock/events.h"
#include "services/stock/store/history.h"
#include "services/stock/store/warehouses.h"
#include "services/stock/wire.h"

bool change_begin(struct change *change, const ProtobufCMessage *content, struct levels keys)
{
    db *db = change->batch->db;
    levels_sort(&keys);
    change->books = books_open(db_arena(db));
    change->books.levels = keys;
    change->books.actor = change->batch->tasks[0]->call->caller.name;
    change->fingerprint = stored_fingerprint(db_arena(db), content);
    if (change->is_dry_run)
        db_waive_durability(db);
    /* Levels first, so that an identical request has either committed or not begun. */
    struct bytes recorded;
    if (!store_load_levels(db, change_access(change), keys) ||
        !store_find_change(db, change->id, &recorded, &change->recorded_at_ms))
        return false;
    change->is_repeat = recorded.size > 0;
    if (!change->is_repeat)
        return db_now(db, &change->books.now_ms);
    if (!bytes_equal(recorded, change->fingerprint))
        return status_set(db_status(db), CODE_ALREADY_EXISTS,
                          "the change_id %s was used with other content", change->id);
    /* A level that was absent could not be locked, and the first try may have made it since. */
    return store_load_levels(db, change_access(change), keys);
}

/* Adds each of the warehouses to `known`, the new ones too. */
static bool admit(struct change *change, struct names named, GHashTable *known)
{
    db *db = change->batch->db;
    struct arena *arena = db_arena(db);
    if (!store_find_warehouses(db, named, known))
        return false;
    struct names *names = &change->new_warehouses;
    struct names *likenesses = &change->new_likenesses;
    *names = (struct names){ARENA_ARRAY(arena, const char *, named.count)};
    *likenesses = (struct names){ARENA_ARRAY(arena, const char *, named.count)};
    for (const char **name = named.items; name < named.items + named.count; name++) {
        if (g_hash_table_contains(known, *name))
            continue;
        g_hash_table_insert(
            known, (void *)*name,
            arena_copy(arena, &(struct warehouse){*name}, sizeof(struct warehouse)));
        names->items[names->count++] = *name;
        likenesses->items[likenesses->count++] = warehouse_likeness(arena, *name);
    }
    GHashTable *by_likeness = arena_map(arena);
    if ((names->count > 0 && !change->is_dry_run && !store_lock_warehouse_names(db)) ||
        !store_find_likenesses(db, *likenesses, by_likeness))
        return false;

    for (size_t i = 0; i < names->count; i++) {
        const struct warehouse *twin = g_hash_table_lookup(by_likeness, likenesses->items[i]);
        if (!twin)
            g_hash_table_insert(by_likeness, (void *)likenesses->items[i],
                                g_hash_table_lookup(known, names->items[i]));
        else if (text_equal(twin->name, names->items[i]))
            return db_conflict(db); /* Another transaction has just added it. */
        else
            return status_refuse(db_status(db), "SIMILAR_WAREHOUSE",
                                 "the new warehouse \"%s\" is spelt like \"%s\"; use that name, "
                                 "or one that differs by more than case, spaces and marks",
                                 names->items[i], twin->name);
    }
    return true;
}

bool change_admit_warehouses(struct change *change, struct names names)
{
    return admit(change, names, arena_map(change->batch->arena));
}

bool change_admit_levels(struct change *change)
{
    struct arena *arena = change->batch->arena;
    struct levels levels = change->books.levels;
    struct names names = {ARENA_ARRAY(arena, const char *, levels.count)};
    for (size_t i = 0; i < levels.count; i++)
        if (!level_exists(&levels.items[i]))
            names.items[names.count++] = levels.items[i].warehouse;
    GHashTable *known = arena_map(arena);
    if (!admit(change, names, known))
        return false;
    for (struct level *level = levels.items; level < levels.items + levels.count; level++) {
        const struct warehouse *warehouse = g_hash_table_lookup(known, level->warehouse);
        if (warehouse) {
            level->not_for_sale = warehouse->not_for_sale;
            level->priority = warehouse->priority;
        }
    }
    return true;
}

bool change_refuse(const struct change *change, const struct refusal *refusal)
{
    struct batch *batch = change->batch;
    db_waive_durability(batch->db);
    rpc_prepare_refusal(batch->tasks[0]->call, &refusal->status,
                        refusal_to_wire(batch->arena, refusal));
    return true;
}

bool change_record(struct change *change)
{
    db *db = change->batch->db;
    if (change->is_repeat || change->is_dry_run)
        return true;
    change->recorded_at_ms = change->books.now_ms;
    return store_record_change(db, change->id, change->fingerprint, change->recorded_at_ms) &&
           store_add_warehouses(db, change->new_warehouses, change->new_likenesses) &&
           books_close(db, &change->books);
}

bool change_finish(struct change *change)
{
    struct batch *batch = change->batch;
    struct levels levels = change->books.levels;
    if (!change_record(change))
        return false;
    Ls__ChangedLevels reply = LS__CHANGED_LEVELS__INIT;
    reply.recorded_at_ms = change->recorded_at_ms;
    reply.levels = ARENA_ARRAY(batch->arena, Ls__Level *, levels.count);
    for (size_t i = 0; i < levels.count; i++)
        if (level_exists(&levels.items[i]))
            reply.levels[reply.n_levels++] = level_to_wire(batch->arena, &levels.items[i]);
    return batch_reply(batch, 0, &reply.base);
}
