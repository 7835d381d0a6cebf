#include "tests/unit/support/fake_db.h"

#include "lib/codec/encode.h"
#include "lib/db/query.h"
#include "lib/outbox/outbox.h"
#include "lib/rpc/call.h"
#include "tests/unit/support/check.h"

FAKE(db_arena);
FAKE(db_now);
FAKE(db_rough_now);
FAKE(db_conflict);
FAKE(db_has_conflicted);
FAKE(db_waive_durability);
FAKE(outbox_begin);
FAKE(outbox_add);
FAKE(outbox_write);
FAKE(rpc_prepare_reply);
FAKE(rpc_prepare_error);

struct fake_db *fake_db_new(int64_t now_ms)
{
    struct fake_db *fake = ARENA_NEW(&scratch, struct fake_db);
    *fake = (struct fake_db){
        .now_ms = now_ms,
        .orders = arena_map(&scratch),
        .reservations = arena_map(&scratch),
        .movements = arena_list(&scratch),
        .outbox = arena_list(&scratch),
    };
    return fake;
}

struct arena *__wrap_db_arena(db *db)
{
    (void)db;
    return &scratch;
}

bool __wrap_db_now(db *db, int64_t *now_ms)
{
    *now_ms = fake_of(db)->now_ms;
    return true;
}

bool __wrap_db_rough_now(db *db, int64_t *now_ms)
{
    return db_now(db, now_ms);
}

bool __wrap_db_conflict(db *db)
{
    fake_of(db)->has_conflicted = true;
    return false;
}

bool __wrap_db_has_conflicted(const db *db)
{
    return fake_of(db)->has_conflicted;
}

void __wrap_db_waive_durability(db *db)
{
    (void)db;
}

struct outbox __wrap_outbox_begin(db *db, int64_t now_ms)
{
    fake_of(db)->pending_outbox = arena_list(&scratch);
    return (struct outbox){.rows.db = db, .now_ms = now_ms};
}

void __wrap_outbox_add(struct outbox *outbox, const struct mq_message *message)
{
    g_ptr_array_add(fake_of(outbox->rows.db)->pending_outbox,
                    arena_copy(&scratch, message, sizeof *message));
}

bool __wrap_outbox_write(struct outbox *outbox)
{
    struct fake_db *fake = fake_of(outbox->rows.db);
    g_ptr_array_extend(fake->outbox, fake->pending_outbox, NULL, NULL);
    return true;
}

/* Leaves the packed reply, as a `struct bytes`, in the call's `work`. */
void __wrap_rpc_prepare_reply(struct rpc_call *call, const ProtobufCMessage *reply)
{
    struct bytes packed = encode_to_arena(&scratch, reply);
    call->work = arena_copy(&scratch, &packed, sizeof packed);
}

/* The real one would link NNG; see CMakeLists.txt. */
void __wrap_rpc_prepare_error(struct rpc_call *call, const struct status *status)
{
    (void)call;
    cr_assert_fail("a step answered with the error \"%s\"", status->message);
}
