#include "services/order/events.h"

#include "lib/codec/encode.h"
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

static void announce_kind(struct outbox *outbox, struct arena *arena, const GPtrArray *decisions,
                          enum event_kind kind)
{
    for (unsigned next = 0; next < decisions->len;) {
        struct encoder orders;
        size_t count = 0;
        encoder_open(&orders);
        for (; next < decisions->len && orders.size < FULL_MESSAGE_SIZE; next++) {
            const struct decision *decision = decisions->pdata[next];
            for (size_t i = 0; i < decision->event_count; i++) {
                if (decision->events[i].kind != kind)
                    continue;
                encode_message(&orders, &order_to_wire(arena, &decision->events[i].order)->base);
                count++;
            }
        }
        /* Not mandatory: a shop need not listen. */
        if (count > 0)
            outbox_add(outbox, &(struct mq_message){ORDER_EXCHANGE, event_routing_key(kind),
                                                    wrap(arena, &orders, count)});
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

void order_events_announce(struct outbox *outbox, struct arena *arena, const GPtrArray *decisions)
{
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        announce_kind(outbox, arena, decisions, kind);
    remind(outbox, arena, decisions);
}
