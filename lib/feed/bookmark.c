/* Bookmark: a reader's place in the feed, and the lease by which one of its replicas has it. */

#include "lib/db/query.h"
#include "lib/feed/cursor.h"
#include "lib/feed/feed.h"
#include "lockstock/rpc/v1/feed.pb-c.h"

enum { LEASE_MS = 5000, MAX_ID_SIZE = 64 };

static bool keep_place(struct batch *batch)
{
    const Rpc__BookmarkRequest *request = batch_request(batch, 0);
    struct db_value name = DB_TEXT(request->name);
    struct db_rows rows;
    if (!db_execute(batch->db,
                    "INSERT INTO bookmarks (name) VALUES (?) ON DUPLICATE KEY UPDATE name = name",
                    DB_ARGS(name)) ||
        !db_select(batch->db, &rows,
                   "SELECT cursor_text, holder = ? OR held_until_ms <= " DB_NOW_SQL
                   " FROM bookmarks WHERE name = ?",
                   DB_ARGS(DB_TEXT(request->holder), name)))
        return false;
    Rpc__BookmarkResponse reply = RPC__BOOKMARK_RESPONSE__INIT;
    bool is_taken = db_int(rows.rows[0][1]);
    reply.is_held = is_taken && !request->release;
    reply.cursor = is_taken && *request->cursor ? request->cursor : rows.rows[0][0].data;
    return (!is_taken ||
            db_execute(
                batch->db,
                "UPDATE bookmarks SET cursor_text = ?, holder = ?, held_until_ms = " DB_NOW_SQL
                " + ? WHERE name = ?",
                DB_ARGS(DB_TEXT(reply.cursor), DB_TEXT(request->holder),
                        DB_INT(reply.is_held ? LEASE_MS : 0), name))) &&
           batch_reply(batch, 0, &reply.base);
}

static bool validate_id(const char *field, const char *id, struct status *status)
{
    return (*id && strlen(id) <= MAX_ID_SIZE) ||
           status_invalid(status, "%s must have 1 to %d bytes, not %zu", field, MAX_ID_SIZE,
                          strlen(id));
}

void feed_take_bookmark(const feed *feed, desk *desk, struct rpc_call *call)
{
    static const struct step step = {keep_place, .is_alone = true};
    const Rpc__BookmarkRequest *request = call->request;
    struct status fault;
    struct cursor cursor;
    desk_take_if(
        validate_id("name", request->name, &fault) &&
            validate_id("holder", request->holder, &fault) &&
            (!*request->cursor ||
             cursor_parse(&call->arena, feed_name(feed), request->cursor, &cursor, &fault) ||
             status_prefix(&fault, "cursor ")),
        &fault, desk, &step, call, 1);
}
