#pragma once

/* One reply of Events. */

#include "lib/feed/cursor.h"
#include "lib/feed/parcels.h"

struct feed_page {
    /* Of the feed's event message, each with its id. */
    GPtrArray *events;
    struct cursor end;
};

/* Reads up to `ends.last_place`. `type` has a text `id`. Fails with CURSOR_EXPIRED. */
bool feed_page_read(db *db, const ProtobufCMessageDescriptor *type, struct feed_ends ends,
                    struct cursor after, int64_t size, struct feed_page *page);
bool feed_page_refuse_as_restored(struct status *status);
/* `type` has `events` and `cursor`. */
const ProtobufCMessage *feed_page_to_wire(struct arena *arena,
                                          const ProtobufCMessageDescriptor *type,
                                          const struct feed_page *page, const char *cursor);
const ProtobufCMessageDescriptor *feed_page_event_type(const ProtobufCMessageDescriptor *type);
