#include "services/order/events.h"

#include "lib/codec/encode.h"
#include "proto/contract/limits.h"
#include "proto/contract/topology.h"
#include "services/order/rules.h"

/* With the largest order on top, a message stays within 4 MiB. */
enum { FULL_MESSAGE_SIZE = 512 * 1024, EXTENDED = ORDER_ABSENT };

/* By the state after the change; an extension, which keeps its state, has the spare place. */
static const char *const routing_keys[] = {
    [EXTENDED] = "order.extended",
    [LS__ORDER_STATE__UNPAID] = "order.created",
    [LS__ORDER_STATE__PAID] = "order.paid",
    [LS__ORDER_STATE__SHIPPED] = "order.shipped",
    [LS__ORDER_STATE__CANCELLED] = "order.cancelled",
    [LS__ORDER_STATE__EXPIRED] = "order.expired",
    [LS__ORDER_STATE__ABORTED] = "order.aborted",
};

static size_t event_of(const Ls__Order *order)
{
    return order->state == LS__ORDER_STATE__UNPAID && order->version > 1 ? EXTENDED : order->state;
}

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

static void announce_event(struct outbox *outbox, struct arena *arena, const GPtrArray *changes,
                           size_t event)
{
    for (unsigned next = 0; next < changes->len;) {
        struct encoder orders;
        size_t count = 0;
        encoder_open(&orders);
        for (; next < changes->len && orders.size < FULL_MESSAGE_SIZE; next++) {
            const Ls__Order *order = changes->pdata[next];
            if (event_of(order) == event) {
                encode_message(&orders, &order->base);
                count++;
            }
        }
        /* Not mandatory: a shop need not listen. */
        if (count > 0)
            outbox_add(outbox, &(struct mq_message){ORDER_EXCHANGE, routing_keys[event],
                                                    wrap(arena, &orders, count)});
        encoder_close(&orders);
    }
}

static void remind_of_final(struct outbox *outbox, struct arena *arena, const GPtrArray *changes)
{
    const char **ids = ARENA_ARRAY(arena, const char *, changes->len);
    size_t count = 0;
    for (unsigned i = 0; i < changes->len; i++) {
        const Ls__Order *order = changes->pdata[i];
        if (order_is_final(order->state))
            ids[count++] = order->order_id;
    }
    for (size_t done = 0; done < count; done += LIMIT_KEYS) {
        struct mq_message reminder =
            topology_reminder(arena, KEY_RELEASE_ORDER, ids + done, MIN(count - done, LIMIT_KEYS));
        outbox_add(outbox, &reminder);
    }
}

void order_events_announce(struct outbox *outbox, struct arena *arena, const GPtrArray *changes)
{
    for (size_t event = 0; event < G_N_ELEMENTS(routing_keys); event++)
        announce_event(outbox, arena, changes, event);
    remind_of_final(outbox, arena, changes);
}
