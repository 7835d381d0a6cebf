#include "services/stock/change.h"

#include "lib/codec/stored.h"
#include "services/stock/store/history.h"

static struct bytes fingerprint(struct arena *arena, const ProtobufCMessage *request)
{
    struct bytes packed = stored_pack(arena, request);
    gsize size = (gsize)g_checksum_type_get_length(G_CHECKSUM_SHA256);
    guint8 *digest = arena_alloc(arena, size, 1);
    GChecksum *checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)request->descriptor->name, -1);
    g_checksum_update(checksum, (const guchar *)packed.data, (gssize)packed.size);
    g_checksum_get_digest(checksum, digest, &size);
    g_checksum_free(checksum);
    return (struct bytes){(const char *)digest, size};
}

bool change_begin(db *db, const char *id, const ProtobufCMessage *request, enum row_access access,
                  struct levels levels, struct change *change)
{
    /* Levels first, so that an identical request has either committed or not begun. */
    struct bytes recorded;
    if (!store_load_levels(db, access, levels) || !store_find_change(db, id, &recorded))
        return false;
    *change = (struct change){id, fingerprint(db_arena(db), request), recorded.size > 0};
    if (!change->is_repeat)
        return true;
    if (!bytes_equal(recorded, change->fingerprint))
        return status_set(db_status(db), CODE_ALREADY_EXISTS,
                          "the change_id %s was used with other content", id);
    /* A level that was absent could not be locked, and the first try may have made it since. */
    return store_load_levels(db, access, levels);
}

bool change_record(db *db, const struct change *change, struct levels levels,
                   const GPtrArray *movements, int64_t now_ms)
{
    for (unsigned i = 0; i < movements->len; i++)
        ((Ls__Movement *)movements->pdata[i])->change_id = change->id;
    return store_write_levels(db, levels) &&
           store_record_change(db, change->id, change->fingerprint, now_ms) &&
           store_record_movements(db, movements, now_ms);
}
