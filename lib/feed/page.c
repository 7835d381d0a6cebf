#include "lib/feed/page.h"

#include "lib/codec/decode.h"
#include "lib/codec/stored.h"
#include "lib/db/query.h"

#include <inttypes.h>

static const ProtobufCFieldDescriptor *field_of(const ProtobufCMessageDescriptor *type,
                                                const char *name)
{
    return protobuf_c_message_descriptor_get_field_by_name(type, name);
}

static void set_text(ProtobufCMessage *message, const char *field, const char *text)
{
    G_STRUCT_MEMBER(const char *, message, field_of(message->descriptor, field)->offset) = text;
}

const ProtobufCMessageDescriptor *feed_page_event_type(const ProtobufCMessageDescriptor *type)
{
    return field_of(type, "events")->descriptor;
}

const ProtobufCMessage *feed_page_to_wire(struct arena *arena,
                                          const ProtobufCMessageDescriptor *type,
                                          const struct feed_page *page, const char *cursor)
{
    ProtobufCMessage *message = message_new(arena, type);
    const ProtobufCFieldDescriptor *events = field_of(type, "events");
    G_STRUCT_MEMBER(void *, message, events->offset) = page->events->pdata;
    G_STRUCT_MEMBER(size_t, message, events->quantifier_offset) = page->events->len;
    set_text(message, "cursor", cursor);
    return message;
}

bool feed_page_refuse_as_restored(struct status *status)
{
    return status_refuse(status, "CURSOR_EXPIRED",
                         "this feed has never had that cursor, or its database has been restored; "
                         "read the present state, and begin again");
}

static bool add_events(db *db, const ProtobufCMessageDescriptor *type, const struct parcel *parcel,
                       int64_t size, struct feed_page *page)
{
    struct arena *arena = db_arena(db);
    int64_t before = parcel->place - parcel->count;
    while (page->end.place < parcel->place && page->events->len < size) {
        int64_t index = page->end.place - before;
        const ProtobufCBinaryData *packed = &parcel->events[index];
        ProtobufCMessage *event =
            stored_unpack(arena, type, (struct bytes){(const char *)packed->data, packed->len});
        if (!event)
            return db_damaged(db, "events", arena_printf(arena, "%" PRId64, parcel->id));
        set_text(event, "id", arena_printf(arena, "%s-%" PRId64, parcel->name, index));
        g_ptr_array_add(page->events, event);
        page->end = (struct cursor){page->end.place + 1, parcel->name};
    }
    return true;
}

/* Either a purge has come since the ends were read, or rows have been lost. */
static bool fail_at_gap(db *db, int64_t place)
{
    struct feed_ends ends;
    return parcels_read_ends(db, &ends) &&
           (place < ends.purged_place
                ? db_conflict(db)
                : db_damaged(db, "events",
                             arena_printf(db_arena(db), "after place %" PRId64, place)));
}

bool feed_page_read(db *db, const ProtobufCMessageDescriptor *type, struct feed_ends ends,
                    struct cursor after, int64_t size, struct feed_page *page)
{
    *page = (struct feed_page){arena_list(db_arena(db)), after};
    if (after.place < ends.purged_place)
        return status_refuse(db_status(db), "CURSOR_EXPIRED",
                             "the events after this cursor are no longer kept; read the present "
                             "state, and begin again");
    /* The cursor's parcel is looked at once an event follows, so a reader that waits costs nothing.
     */
    if (after.place >= ends.last_place)
        return true;
    GPtrArray *parcels = arena_list(db_arena(db));
    if (!parcels_read(db, after.place, size, ends.last_place, parcels))
        return false;
    for (unsigned i = 0; i < parcels->len; i++) {
        const struct parcel *parcel = parcels->pdata[i];
        int64_t before = parcel->place - parcel->count;
        if (before < after.place && *after.parcel && !text_equal(after.parcel, parcel->name))
            return feed_page_refuse_as_restored(db_status(db));
        if (before > page->end.place)
            return fail_at_gap(db, page->end.place);
        if (!add_events(db, type, parcel, size, page))
            return false;
    }
    return page->events->len > 0 || fail_at_gap(db, after.place);
}
