#include "services/order/store/journal.h"

#include "lib/codec/stored.h"
#include "lib/db/query.h"
#include "proto/contract/journal_codec.h"
#include "proto/contract/limits.h"
#include "services/order/wire.h"

/* The largest entry nearly fills a message, and goes alone. */
enum { PAGE_SIZE = 64 * 1024, DETAILS_SIZE = 256 * 1024 };

bool journal_store_write(db *db, const GPtrArray *decisions, int64_t now_ms, int64_t remind_at_ms)
{
    struct arena *arena = db_arena(db);
    struct db_bulk entries =
        db_bulk_begin(db, "INSERT INTO journal (order_id, number, written_at_ms, remind_at_ms, "
                          "entry) VALUES (?, ?, ?, ?, ?)");
    struct db_bulk details =
        db_bulk_begin(db, "INSERT INTO details (order_id, version, detail) VALUES (?, ?, ?)");
    for (unsigned i = 0; i < decisions->len; i++) {
        const struct decision *decision = decisions->pdata[i];
        struct db_value id = DB_TEXT(decision->order.id);
        for (size_t j = 0; j < decision->entry_count; j++) {
            const struct journal_entry *entry = &decision->entries[j];
            struct bytes packed = stored_pack(arena, &journal_entry_to_wire(arena, entry)->base);
            db_bulk_add(&entries, DB_ARGS(id, DB_INT(entry->number), DB_INT(now_ms),
                                          DB_INT(remind_at_ms), DB_BYTES(packed)));
        }
        for (size_t j = 0; j < decision->event_count; j++) {
            const struct event *event = &decision->events[j];
            if (!event->detail)
                continue;
            struct bytes packed = stored_pack(arena, &detail_to_wire(arena, event->detail)->base);
            db_bulk_add(&details, DB_ARGS(id, DB_INT(event->order.version), DB_BYTES(packed)));
        }
    }
    return db_bulk_run(&entries) && db_bulk_run(&details);
}

bool journal_store_read(db *db, const struct progress *progress, Ls__Resolution *resolution,
                        size_t *size)
{
    int64_t after = progress ? progress->applied : 0;
    if (after >= resolution->journal_length)
        return true;
    struct db_rows rows;
    if (!db_select_some(
            db, &rows, PAGE_SIZE,
            "SELECT number, entry FROM journal FORCE INDEX (PRIMARY) WHERE order_id = ? AND number "
            "> ?"
            " AND number <= ? AND (? OR remind_at_ms IS NOT NULL) ORDER BY number LIMIT ?",
            DB_ARGS(DB_TEXT(resolution->order_id), DB_INT(after),
                    DB_INT(resolution->journal_length), DB_INT(progress != NULL),
                    DB_INT(LIMIT_PAGE_ENTRIES))))
        return false;
    if (progress && (rows.count == 0 || db_int(rows.rows[0][0]) != after + 1))
        return db_damaged(db, "journal", resolution->order_id);
    resolution->entries = ARENA_ARRAY(db_arena(db), Ls__JournalEntry *, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        Ls__JournalEntry *entry =
            stored_unpack(db_arena(db), &ls__journal_entry__descriptor, rows.rows[i][1]);
        struct status ignored;
        if (!entry || entry->number != db_int(rows.rows[i][0]) ||
            !journal_validate_entry(entry, &ignored))
            return db_damaged(db, "journal", resolution->order_id);
        resolution->entries[resolution->n_entries++] = entry;
        *size += rows.rows[i][1].size;
    }
    return true;
}

bool journal_store_confirm(db *db, const struct applied_entries *list, size_t count)
{
    struct db_bulk rows =
        db_bulk_begin(db, "UPDATE journal FORCE INDEX (PRIMARY) SET remind_at_ms = NULL"
                          " WHERE order_id = ? AND number <= ? AND remind_at_ms IS NOT NULL");
    rows.is_uncounted = true;
    for (size_t i = 0; i < count; i++)
        db_bulk_add(&rows, DB_ARGS(DB_TEXT(list[i].order_id), DB_INT(list[i].number)));
    return db_bulk_run(&rows);
}

bool journal_store_claim_due(db *db, int64_t now_ms, int64_t remind_at_ms, struct names *ids,
                             bool *is_full)
{
    struct db_rows rows;
    if (!db_select(db, &rows,
                   "SELECT order_id, number FROM journal FORCE INDEX (owed) WHERE remind_at_ms <= ?"
                   " ORDER BY remind_at_ms LIMIT ? FOR UPDATE SKIP LOCKED",
                   DB_ARGS(DB_INT(now_ms), DB_INT(LIMIT_KEYS))))
        return false;
    struct db_bulk postponed =
        db_bulk_begin(db, "UPDATE journal SET remind_at_ms = ? WHERE order_id = ? AND number = ?");
    GHashTable *seen = arena_map(db_arena(db));
    *ids = (struct names){ARENA_ARRAY(db_arena(db), const char *, rows.count)};
    *is_full = rows.count == LIMIT_KEYS;
    for (size_t i = 0; i < rows.count; i++) {
        const struct bytes *row = rows.rows[i];
        db_bulk_add(&postponed,
                    DB_ARGS(DB_INT(remind_at_ms), DB_BYTES(row[0]), DB_INT(db_int(row[1]))));
        if (g_hash_table_add(seen, (void *)row[0].data))
            ids->items[ids->count++] = row[0].data;
    }
    return db_bulk_run(&postponed);
}

bool journal_store_measure_lag(db *db, int64_t *lag_ms)
{
    return db_select_number(
        db, lag_ms,
        "SELECT GREATEST(" DB_NOW_SQL " - MIN(written_at_ms), 0) FROM (SELECT written_at_ms"
        " FROM journal FORCE INDEX (owed) WHERE remind_at_ms IS NOT NULL LIMIT 10000) owed",
        DB_NO_ARGS);
}

bool journal_store_read_details(db *db, const char *order_id, int64_t first, int64_t *last,
                                GPtrArray *found)
{
    struct db_rows rows;
    if (!db_select_some(db, &rows, DETAILS_SIZE,
                        "SELECT version, detail FROM details WHERE order_id = ? AND version "
                        "BETWEEN ? AND ? ORDER BY version",
                        DB_ARGS(DB_TEXT(order_id), DB_INT(first), DB_INT(*last))))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        Ls__OrderChange *change =
            stored_unpack(db_arena(db), &ls__order_change__descriptor, rows.rows[i][1]);
        if (!change)
            return db_damaged(db, "details", order_id);
        change->version = db_int(rows.rows[i][0]);
        g_ptr_array_add(found, change);
    }
    if (rows.is_cut)
        *last = db_int(rows.rows[rows.count - 1][0]);
    return true;
}
