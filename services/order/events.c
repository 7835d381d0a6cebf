#include "services/order/events.h"

#include "lib/codec/decode.h"
#include "lib/codec/encode.h"
#include "lib/feed/parcels.h"
#include "lib/outbox/outbox.h"
#include "proto/contract/limits.h"
#include "proto/contract/topology.h"
#include "services/order/wire.h"

/* With the largest order on top, a message stays within 4 MiB. */
enum { FULL_MESSAGE_SIZE = 256 * 1024 };

/* An OrderEvents, put together from orders that are packed one by one to learn their size. */
static struct bytes wrap(struct arena *arena, const struct encoder *orders, size_t count)
{
    struct encoder body;
    encoder_open(&body);
    msgpack_pack_map(&body.packer, 1);
    encode_text(&body, "orders");
    msgpack_pack_array(&body.packer, count);
    encode_packed(&body, encoder_bytes(orders));
    struct bytes packed = arena_bytes(arena, encoder_bytes(&body));
    encoder_close(&body);
    return packed;
}

/* Of Ls__OrderEvent, in the order of the decisions, and so of each order's versions. */
static GPtrArray *list_events(struct arena *arena, const GPtrArray *decisions)
{
    GPtrArray *events = arena_list(arena);
    for (unsigned i = 0; i < decisions->len; i++) {
        const struct decision *decision = decisions->pdata[i];
        for (size_t j = 0; j < decision->event_count; j++) {
            Ls__OrderEvent *event = message_new(arena, &ls__order_event__descriptor);
            event->kind = event_routing_key(decision->events[j].kind);
            event->at_ms = decision->now_ms;
            event->order = order_to_wire(arena, &decision->events[j].order);
            g_ptr_array_add(events, event);
        }
    }
    return events;
}

/* `key` is one of `event_routing_key`'s own texts. */
static void announce_kind(struct outbox *outbox, struct arena *arena, const GPtrArray *events,
                          const char *key)
{
    for (unsigned next = 0; next < events->len;) {
        struct encoder orders;
        size_t count = 0;
        encoder_open(&orders);
        for (; next < events->len && orders.size < FULL_MESSAGE_SIZE; next++) {
            const Ls__OrderEvent *event = events->pdata[next];
            if (event->kind != key)
                continue;
            encode_message(&orders, &event->order->base);
            count++;
        }
        /* Not mandatory: a shop need not listen. */
        if (count > 0)
            outbox_add(outbox,
                       &(struct mq_message){ORDER_EXCHANGE, key, wrap(arena, &orders, count)});
        encoder_close(&orders);
    }
}

static void remind(struct outbox *outbox, struct arena *arena, const GPtrArray *decisions)
{
    const char **ids = ARENA_ARRAY(arena, const char *, decisions->len);
    size_t count = 0;
    for (unsigned i = 0; i < decisions->len; i++) {
        const struct decision *decision = decisions->pdata[i];
        if (decision->needs_reminder)
            ids[count++] = decision->order.id;
    }
    for (size_t done = 0; done < count; done += LIMIT_KEYS) {
        struct mq_message reminder =
            topology_reminder(arena, KEY_RELEASE_ORDER, ids + done, MIN(count - done, LIMIT_KEYS));
        outbox_add(outbox, &reminder);
    }
}

bool order_events_write(db *db, const GPtrArray *decisions, int64_t now_ms)
{
    struct arena *arena = db_arena(db);
    const GPtrArray *events = list_events(arena, decisions);
    struct outbox outbox = outbox_begin(db, now_ms);
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        announce_kind(&outbox, arena, events, event_routing_key(kind));
    remind(&outbox, arena, decisions);
    return outbox_write(&outbox) && parcels_write(db, events);
}
