#include "services/stock/store/sku_index.h"
#define OF_THIS_ALLOCATION                                                                         \
    " WHERE sku = ? AND state = ? AND locked_at_ms = ? AND order_id = ? AND warehouse = ?"

struct sku_index_rows sku_index_rows_of(struct arena *arena, const struct reservation *reservation)
{
    return (struct sku_index_rows){reservation->order_id, reservation->state,
                                   reservation->locked_at_ms,
                                   reservation_allocations(arena, reservation)};
}

struct sku_index_writes sku_index_begin(db *db)
{
    struct sku_index_writes writes = {
        db_bulk_begin(db, "INSERT INTO allocations (sku, state, locked_at_ms, order_id, warehouse,"
                          " quantity) VALUES (?, ?, ?, ?, ?, ?)"),
        db_bulk_begin(db, "UPDATE allocations SET state = ?, quantity = ?" OF_THIS_ALLOCATION),
        db_bulk_begin(db, "DELETE FROM allocations" OF_THIS_ALLOCATION),
    };
    /* The index is derived, so a missing row must not stop a release. */
    writes.changed.is_uncounted = writes.removed.is_uncounted = true;
    return writes;
}

static int64_t indexed_quantity(enum reservation_state state, const struct allocation *allocation)
{
    return state == RESERVATION_LOCKED ? allocation_open(allocation) : allocation->quantity;
}

/* Only the rows that differ, since a part shipment changes few of a large order's. */
void sku_index_put(struct sku_index_writes *writes, struct sku_index_rows old,
                   struct sku_index_rows new)
{
    bool *is_indexed = ARENA_ARRAY(db_arena(writes->added.db), bool, new.allocations.count);
    for (size_t i = 0; i < old.allocations.count; i++) {
        const struct allocation *was = &old.allocations.items[i];
        const struct allocation *is =
            new.locked_at_ms == old.locked_at_ms
                ? allocations_find(new.allocations, was->sku, was->warehouse)
                : NULL;
        struct db_value key[] = {DB_TEXT(was->sku), DB_INT(old.state), DB_INT(old.locked_at_ms),
                                 DB_TEXT(old.order_id), DB_TEXT(was->warehouse)};
        if (!is) {
            db_bulk_add(&writes->removed, (struct db_args){key, G_N_ELEMENTS(key)});
            continue;
        }
        is_indexed[is - new.allocations.items] = true;
        int64_t quantity = indexed_quantity(new.state, is);
        if (new.state != old.state || quantity != indexed_quantity(old.state, was))
            db_bulk_add(&writes->changed, DB_ARGS(DB_INT(new.state), DB_INT(quantity), key[0],
                                                  key[1], key[2], key[3], key[4]));
    }
    for (size_t i = 0; i < new.allocations.count; i++) {
        const struct allocation *is = &new.allocations.items[i];
        if (!is_indexed[i])
            db_bulk_add(&writes->added,
                        DB_ARGS(DB_TEXT(is->sku), DB_INT(new.state), DB_INT(new.locked_at_ms),
                                DB_TEXT(new.order_id), DB_TEXT(is->warehouse),
                                DB_INT(indexed_quantity(new.state, is))));
    }
}

bool sku_index_write(struct sku_index_writes *writes)
{
    return db_bulk_run(&writes->changed) && db_bulk_run(&writes->removed) &&
           db_bulk_run(&writes->added);
}
