#include "tests/unit/support/fake_db.h"

#include "lib/base/log.h"
#include "lib/codec/stored.h"
#include "lib/db/connection.h"
#include "lib/db/schema.h"
#include "lib/feed/parcels.h"
#include "lib/outbox/outbox.h"
#include "tests/unit/support/check.h"

FAKE(db_arena);
FAKE(db_connect);
FAKE(schema_ensure);
FAKE(db_command);
FAKE(db_execute);
FAKE(db_select_some);
FAKE(db_now);
FAKE(db_rough_now);
FAKE(outbox_begin);
FAKE(outbox_add);
FAKE(outbox_write);
FAKE(parcels_write);

struct fake_db fake;

void fake_db_reset(int64_t now_ms)
{
    static const struct schema schema = {"fake"};
    log_configure("test", LOG_ERROR);
    fake = (struct fake_db){
        .source.schema = &schema,
        .db = arena_adopt(&scratch, db_new(&fake.source, DB_FOR_CALLS), (GDestroyNotify)db_free),
        .now_ms = now_ms,
        .log = "",
        .orders = arena_map(&scratch),
        .reservations = arena_map(&scratch),
        .held = arena_map(&scratch),
        .limits = arena_map(&scratch),
        .purchases = arena_map(&scratch),
        .movements = arena_list(&scratch),
        .journal = arena_list(&scratch),
        .outbox = arena_list(&scratch),
        .events = arena_list(&scratch),
    };
}

struct arena *__wrap_db_arena(G_GNUC_UNUSED db *db)
{
    return &scratch;
}

bool __wrap_db_execute(db *db, const char *sql, struct db_args args)
{
    fake.log = text_of("%s%s%.*s", fake.log, *fake.log ? " " : "", (int)strcspn(sql, " "), sql);
    for (size_t at = 0; at < args.count; at++) {
        const struct db_value *arg = &args.values[at];
        for (size_t i = 0; arg->kind == DB_KIND_LIST && i < arg->list.count; i++)
            fake.log = text_of("%s:%" PRId64, fake.log, arg->list.values[i].number);
    }
    if (fake.failures > 0 && g_str_has_prefix(sql, fake.failing)) {
        fake.failures--;
        return db_fail(db, fake.error, "");
    }
    db->has_written |= args.count > 0;
    if (fake.on_statement)
        fake.on_statement(sql);
    return true;
}

bool __wrap_db_command(db *db, const char *sql)
{
    return g_str_has_prefix(sql, "SET") || db_execute(db, sql, DB_NO_ARGS);
}

bool __wrap_db_connect(db *db)
{
    db->mysql = mysql_init(NULL);
    return db_command(db, "connect");
}

bool __wrap_schema_ensure(G_GNUC_UNUSED db *db)
{
    return true;
}

bool __wrap_db_select_some(db *db, struct db_rows *rows, G_GNUC_UNUSED size_t max_size,
                           const char *sql, G_GNUC_UNUSED struct db_args args)
{
    *rows = fake.rows;
    fake.rows = (struct db_rows){0};
    return db_command(db, sql);
}

bool __wrap_db_now(G_GNUC_UNUSED db *db, int64_t *now_ms)
{
    *now_ms = fake.now_ms;
    return true;
}

bool __wrap_db_rough_now(db *db, int64_t *now_ms)
{
    return db_now(db, now_ms);
}

struct outbox __wrap_outbox_begin(G_GNUC_UNUSED db *db, int64_t now_ms)
{
    fake.pending_outbox = arena_list(&scratch);
    return (struct outbox){.now_ms = now_ms};
}

void __wrap_outbox_add(G_GNUC_UNUSED struct outbox *outbox, const struct mq_message *message)
{
    g_ptr_array_add(fake.pending_outbox, arena_copy(&scratch, message, sizeof *message));
}

bool __wrap_outbox_write(G_GNUC_UNUSED struct outbox *outbox)
{
    g_ptr_array_extend(fake.outbox, fake.pending_outbox, NULL, NULL);
    return true;
}

bool __wrap_parcels_write(G_GNUC_UNUSED db *db, const GPtrArray *events)
{
    for (unsigned i = 0; i < events->len; i++) {
        const ProtobufCMessage *event = events->pdata[i];
        g_ptr_array_add(fake.events,
                        stored_unpack(&scratch, event->descriptor, stored_pack(&scratch, event)));
    }
    return true;
}
