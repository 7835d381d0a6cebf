#include "lib/outbox/outbox.h"

#include "lib/db/query.h"

struct outbox outbox_begin(db *db, int64_t now_ms)
{
    return (struct outbox){
        db_bulk_begin(db, "INSERT INTO outbox (exchange, routing_key, is_mandatory, expiration_ms,"
                          " created_at_ms, body) VALUES (?, ?, ?, ?, ?, ?)"),
        now_ms};
}

void outbox_add(struct outbox *outbox, const struct mq_message *message)
{
    db_bulk_add(&outbox->rows,
                DB_ARGS(DB_TEXT(message->exchange), DB_TEXT(message->routing_key),
                        DB_INT(message->is_mandatory), DB_INT(message->expiration_ms),
                        DB_INT(outbox->now_ms), DB_BYTES(message->body)));
}

bool outbox_write(struct outbox *outbox)
{
    return db_bulk_run(&outbox->rows);
}

bool outbox_measure(db *db, int64_t *depth, int64_t *age_ms)
{
    struct db_rows rows;
    if (!db_select(db, &rows,
                   "SELECT COUNT(*), GREATEST(" DB_NOW_SQL " - MIN(created_at_ms), 0)"
                   " FROM (SELECT created_at_ms FROM outbox ORDER BY id LIMIT 10000) oldest",
                   DB_NO_ARGS))
        return false;
    *depth = db_int(rows.rows[0][0]);
    *age_ms = db_int(rows.rows[0][1]);
    return true;
}
