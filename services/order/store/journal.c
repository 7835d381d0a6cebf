#include "services/order/store/journal.h"

#include "lib/codec/stored.h"
#include "lib/db/query.h"
#include "proto/contract/journal_codec.h"
#include "proto/contract/limits.h"
#include "services/order/wire.h"

#include <inttypes.h>

/* The largest entry nearly fills a message, and goes alone. */
enum { PAGE_SIZE = 256 * 1024 };

bool journal_store_write(db *db, const GPtrArray *decisions, int64_t now_ms, int64_t remind_at_ms)
{
    struct arena *arena = db_arena(db);
    struct db_bulk entries =
        db_bulk_begin(db, "INSERT INTO journal (order_id, number, written_at_ms, remind_at_ms,"
                          " entry) VALUES (?, ?, ?, ?, ?)");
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

/* The entries of all queries together, since a trip for each order would outlast the call. */
struct reading {
    db *db;
    /* By `key_of`; and by order id, the first that is owed. */
    GHashTable *entries, *first_owed;
    bool is_cut;
};

static const char *key_of(db *db, const char *order_id, int64_t number)
{
    return arena_printf(db_arena(db), "%" PRId64 " %s", number, order_id);
}

static bool fetch(struct reading *reading, const char *sql, struct db_args keys, bool are_owed)
{
    db *db = reading->db;
    struct db_rows rows;
    if (!db_select_some_keys(db, &rows, PAGE_SIZE, sql, keys))
        return false;
    reading->is_cut |= rows.is_cut;
    for (size_t i = 0; i < rows.count; i++) {
        const char *id = rows.rows[i][0].data;
        Ls__JournalEntry *entry =
            stored_unpack(db_arena(db), &ls__journal_entry__descriptor, rows.rows[i][2]);
        struct status ignored;
        if (!entry || entry->number != db_int(rows.rows[i][1]) ||
            !journal_validate_entry(entry, &ignored))
            return db_damaged(db, "journal", id);
        g_hash_table_insert(reading->entries, (void *)key_of(db, id, entry->number), entry);
        if (are_owed && !g_hash_table_contains(reading->first_owed, id))
            g_hash_table_insert(reading->first_owed, (void *)id, entry);
    }
    return true;
}

/* How many entries a page has that follows this number. */
static int64_t page_length(const Ls__Resolution *resolution, int64_t after)
{
    return CLAMP(resolution->journal_length - after, 0, LIMIT_PAGE_ENTRIES);
}

static bool fetch_all(struct reading *reading, const struct journal_query *queries, size_t count)
{
#define SELECT_ENTRIES(condition)                                                                  \
    "SELECT order_id, number, entry FROM journal FORCE INDEX (PRIMARY) WHERE " condition           \
    " ORDER BY order_id, number"
    struct arena *arena = db_arena(reading->db);
    GPtrArray *ids = arena_list(arena);
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(struct db_value));
    for (const struct journal_query *query = queries; query < queries + count; query++) {
        const char *id = query->resolution->order_id;
        int64_t after = query->progress ? query->progress->applied : 0;
        int64_t length = page_length(query->resolution, after);
        if (!query->progress && length > 0)
            g_ptr_array_add(ids, (void *)id);
        for (int64_t i = 1; query->progress && i <= length; i++) {
            struct db_value parts[] = {DB_TEXT(id), DB_INT(after + i)};
            struct db_value key = DB_LIST(arena_copy(arena, parts, sizeof parts), 2);
            g_array_append_val(keys, key);
        }
    }
    return fetch(reading, SELECT_ENTRIES("order_id IN ? AND remind_at_ms IS NOT NULL"),
                 db_text_keys(reading->db, names_in(ids).items, ids->len), true) &&
           fetch(reading, SELECT_ENTRIES("(order_id, number) IN ?"),
                 (struct db_args){(void *)keys->data, keys->len}, false);
}

static bool fill(const struct reading *reading, const struct journal_query *query)
{
    Ls__Resolution *resolution = query->resolution;
    const Ls__JournalEntry *owed = g_hash_table_lookup(reading->first_owed, resolution->order_id);
    if (!query->progress && !owed)
        return true;
    int64_t after = query->progress ? query->progress->applied : owed->number - 1;
    int64_t length = page_length(resolution, after);
    resolution->entries = ARENA_ARRAY(db_arena(reading->db), Ls__JournalEntry *, (size_t)length);
    for (int64_t i = 1; i <= length; i++) {
        Ls__JournalEntry *entry = g_hash_table_lookup(
            reading->entries, key_of(reading->db, resolution->order_id, after + i));
        if (!entry)
            return i > 1 || db_damaged(reading->db, "journal", resolution->order_id);
        resolution->entries[resolution->n_entries++] = entry;
    }
    return true;
}

bool journal_store_read(db *db, const struct journal_query *queries, size_t count)
{
    struct reading reading = {db, arena_map(db_arena(db)), arena_map(db_arena(db))};
    if (!fetch_all(&reading, queries, count))
        return false;
    if (reading.is_cut && count > 1)
        return status_too_large(db_status(db), "the orders' journals are too long together");
    for (size_t i = 0; i < count; i++)
        if (!fill(&reading, &queries[i]))
            return false;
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

bool journal_store_claim_due(db *db, int64_t now_ms, int64_t least_ms, int64_t most_ms,
                             struct names *ids, bool *is_full)
{
    struct db_rows rows;
    if (!db_select(db, &rows,
                   "SELECT order_id, number, written_at_ms FROM journal FORCE INDEX (owed)"
                   " WHERE remind_at_ms <= ? ORDER BY remind_at_ms LIMIT ? FOR UPDATE SKIP LOCKED",
                   DB_ARGS(DB_INT(now_ms), DB_INT(LIMIT_KEYS))))
        return false;
    struct db_bulk postponed =
        db_bulk_begin(db, "UPDATE journal SET remind_at_ms = ? WHERE order_id = ? AND number = ?");
    GHashTable *seen = arena_map(db_arena(db));
    *ids = (struct names){ARENA_ARRAY(db_arena(db), const char *, rows.count)};
    *is_full = rows.count == LIMIT_KEYS;
    for (size_t i = 0; i < rows.count; i++) {
        const struct bytes *row = rows.rows[i];
        int64_t remind_at_ms = now_ms + CLAMP(now_ms - db_int(row[2]), least_ms, most_ms);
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
    if (!db_select_some(db, &rows, PAGE_SIZE,
                        "SELECT version, detail FROM details"
                        " WHERE order_id = ? AND version BETWEEN ? AND ? ORDER BY version",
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
