#include "lib/feed/parcels.h"

#include "lib/base/random.h"
#include "lib/codec/stored.h"
#include "lib/db/query.h"
#include "lockstock/rpc/v1/feed.pb-c.h"

#include <inttypes.h>

enum {
    /* A larger event has a parcel to itself. */
    MAX_PARCEL_BYTES = 32 * 1024,
    MAX_PARCEL_EVENTS = 256,
    /* In a reply, events are up to eight times as large. */
    MAX_PAGE_BYTES = 256 * 1024,
    PLACED_AT_ONCE = 1000,
    /* Little, since new events wait for their places meanwhile, and checkout shares the disk. */
    PURGED_AT_ONCE = 100,
    PURGED_BYTES = 512 * 1024,
};

static void put_parcel(struct db_bulk *rows, ProtobufCBinaryData *events, size_t count)
{
    struct arena *arena = db_arena(rows->db);
    Rpc__StoredEvents parcel = RPC__STORED_EVENTS__INIT;
    parcel.events = events;
    parcel.n_events = count;
    struct bytes body = stored_pack(arena, &parcel.base);
    const char *name = arena_adopt(arena, random_name(), g_free);
    db_bulk_add(rows, DB_ARGS(DB_TEXT(name), DB_INT(count), DB_INT(body.size), DB_BYTES(body)));
}

bool parcels_write(db *db, const GPtrArray *events)
{
    if (events->len == 0)
        return true;
    struct db_bulk rows =
        db_bulk_begin(db, "INSERT INTO events (name, count, size, body) VALUES (?, ?, ?, ?)");
    ProtobufCBinaryData *packed = ARENA_ARRAY(db_arena(db), ProtobufCBinaryData, events->len);
    size_t first = 0;
    size_t size = 0;
    for (size_t i = 0; i < events->len; i++) {
        struct bytes event = stored_pack(db_arena(db), events->pdata[i]);
        packed[i] = (ProtobufCBinaryData){event.size, (uint8_t *)event.data};
        if (i > first && (i - first == MAX_PARCEL_EVENTS || size + event.size > MAX_PARCEL_BYTES)) {
            put_parcel(&rows, packed + first, i - first);
            first = i;
            size = 0;
        }
        size += event.size;
    }
    put_parcel(&rows, packed + first, events->len - first);
    return db_bulk_run(&rows);
}

#define BY_PLACE " FROM events FORCE INDEX (by_place)"

/* `sql` selects them first. NULL after a failure. */
static const struct bytes *select_ends(db *db, const char *sql, struct db_args args,
                                       struct feed_ends *ends)
{
    struct db_rows rows;
    if (!db_select(db, &rows, sql, args) || (rows.count == 0 && !db_damaged(db, "feed", "1")))
        return NULL;
    *ends = (struct feed_ends){db_int(rows.rows[0][0]), db_int(rows.rows[0][1])};
    return rows.rows[0];
}

bool parcels_read_ends(db *db, struct feed_ends *ends)
{
    const struct bytes *row =
        select_ends(db,
                    "SELECT purged_place, last_place, (SELECT name" BY_PLACE
                    " WHERE place = last_place AND place > 0 LIMIT 1) FROM feed",
                    DB_NO_ARGS, ends);
    ends->last_name = row ? row[2].data : "";
    return row != NULL;
}

bool parcels_probe(db *db, int64_t keep_ms, struct feed_ends *ends, bool *has_work)
{
    /* A parcel that waits comes first by place, and its time is 0. */
    const struct bytes *row =
        select_ends(db,
                    "SELECT purged_place, last_place, (SELECT placed_at_ms" BY_PLACE
                    " ORDER BY place LIMIT 1) < " DB_NOW_SQL " - ? FROM feed",
                    DB_ARGS(DB_INT(keep_ms)), ends);
    *has_work = row && db_int(row[2]);
    return row != NULL;
}

/* One statement sees one moment. So with a parcel, it sees all that committed before it. */
static bool place(db *db, int64_t now_ms, struct feed_ends *ends, bool *has_more)
{
    struct db_rows rows;
    if (!db_select(db, &rows, "SELECT id, count" BY_PLACE " WHERE place = 0 ORDER BY id LIMIT ?",
                   DB_ARGS(DB_INT(PLACED_AT_ONCE))))
        return false;
    *has_more = rows.count == PLACED_AT_ONCE;
    struct db_bulk places = db_bulk_begin(db, "UPDATE events FORCE INDEX (PRIMARY) SET place = ?,"
                                              " placed_at_ms = ? WHERE id = ? AND place = 0");
    for (size_t i = 0; i < rows.count; i++) {
        ends->last_place += db_int(rows.rows[i][1]);
        db_bulk_add(&places, DB_ARGS(DB_INT(ends->last_place), DB_INT(now_ms),
                                     DB_INT(db_int(rows.rows[i][0]))));
    }
    return db_bulk_run(&places);
}

/* It ends at a row that another transaction holds, and does not wait for it. */
static bool purge(db *db, int64_t before_ms, struct feed_ends *ends, bool *has_more)
{
    struct db_rows rows;
    if (!db_select(db, &rows,
                   "SELECT id, place, placed_at_ms, size" BY_PLACE
                   " WHERE place > ? ORDER BY place LIMIT ?",
                   DB_ARGS(DB_INT(ends->purged_place), DB_INT(PURGED_AT_ONCE))))
        return false;
    struct db_value ids[PURGED_AT_ONCE];
    size_t old = 0;
    int64_t size = 0;
    for (; old < rows.count && db_int(rows.rows[old][2]) < before_ms && size < PURGED_BYTES;
         old++) {
        ids[old] = DB_INT(db_int(rows.rows[old][0]));
        size += db_int(rows.rows[old][3]);
    }
    struct db_rows locked;
    if (!db_select_keys(db, &locked,
                        "SELECT id FROM events FORCE INDEX (PRIMARY) WHERE id IN ?"
                        " ORDER BY place FOR UPDATE SKIP LOCKED",
                        (struct db_args){ids, old}, DB_NO_ARGS))
        return false;
    size_t count = 0;
    for (; count < locked.count && db_int(locked.rows[count][0]) == ids[count].number; count++)
        ends->purged_place = db_int(rows.rows[count][1]);
    *has_more = count == old && (old == PURGED_AT_ONCE || size >= PURGED_BYTES);
    return count == 0 ||
           db_execute(db, "DELETE events FROM events FORCE INDEX (PRIMARY) WHERE id IN ?",
                      DB_ARGS(DB_LIST(ids, count)));
}

bool parcels_tend(db *db, int64_t keep_ms, struct feed_ends *ends, struct feed_backlog *backlog)
{
    const struct bytes *row =
        select_ends(db,
                    "SELECT purged_place, last_place, " DB_NOW_SQL ", (SELECT placed_at_ms" BY_PLACE
                    " WHERE place > 0 ORDER BY place LIMIT 1) FROM feed FOR UPDATE",
                    DB_NO_ARGS, ends);
    if (!row)
        return false;
    int64_t now_ms = db_int(row[2]);
    bool is_purge_due = row[3].size > 0 && db_int(row[3]) < now_ms - keep_ms;
    struct feed_ends before = *ends;
    return place(db, now_ms, ends, &backlog->to_place) &&
           (!is_purge_due || purge(db, now_ms - keep_ms, ends, &backlog->to_purge)) &&
           ((ends->last_place == before.last_place && ends->purged_place == before.purged_place) ||
            db_execute(db, "UPDATE feed SET purged_place = ?, last_place = ?",
                       DB_ARGS(DB_INT(ends->purged_place), DB_INT(ends->last_place))));
}

static bool read_bodies(db *db, struct parcel *const *parcels, size_t count)
{
    struct db_rows rows = {0};
    if (count > 0 &&
        !db_select(db, &rows, "SELECT body" BY_PLACE " WHERE place BETWEEN ? AND ? ORDER BY place",
                   DB_ARGS(DB_INT(parcels[0]->place), DB_INT(parcels[count - 1]->place))))
        return false;
    if (rows.count != count)
        return db_conflict(db); /* A purge has come between. */
    for (size_t i = 0; i < count; i++) {
        const Rpc__StoredEvents *stored =
            stored_unpack(db_arena(db), &rpc__stored_events__descriptor, rows.rows[i][0]);
        if (!stored || (int64_t)stored->n_events != parcels[i]->count)
            return db_damaged(db, "events", arena_printf(db_arena(db), "%" PRId64, parcels[i]->id));
        parcels[i]->events = stored->events;
    }
    return true;
}

bool parcels_read(db *db, int64_t after, int64_t page_size, int64_t last_place, GPtrArray *parcels)
{
    struct db_rows rows;
    int64_t end = MIN(after + page_size + MAX_PARCEL_EVENTS, last_place);
    if (!db_select(db, &rows,
                   "SELECT id, place, count, name, size" BY_PLACE
                   " WHERE place BETWEEN ? AND ? ORDER BY place",
                   DB_ARGS(DB_INT(MAX(after, 1)), DB_INT(end))))
        return false;
    size_t behind = 0;
    int64_t size = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const struct bytes *row = rows.rows[i];
        struct parcel parcel = {db_int(row[0]), db_int(row[1]), db_int(row[2]), row[3].data};
        if (parcel.place - parcel.count >= after + page_size ||
            (size > 0 && size + db_int(row[4]) > MAX_PAGE_BYTES))
            break;
        behind += parcel.place == after;
        size += parcel.place == after ? 0 : db_int(row[4]);
        g_ptr_array_add(parcels, arena_copy(db_arena(db), &parcel, sizeof parcel));
    }
    return parcels->len == behind ||
           read_bodies(db, (struct parcel **)parcels->pdata + behind, parcels->len - behind);
}
