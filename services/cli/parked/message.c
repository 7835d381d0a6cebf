#include "services/cli/parked/message.h"

#include "lib/codec/decode.h"
#include "lockstock/v1/events.pb-c.h"

enum { HEX_PREFIX_SIZE = 32 };

static json_t *order_ids(struct arena *arena, struct bytes body)
{
    struct status ignored;
    const Ls__Reminder *reminder =
        decode_bytes(arena, &ls__reminder__descriptor, body, DECODE_TOLERANT, &ignored);
    json_t *ids = json_array();
    for (size_t i = 0; reminder && i < reminder->n_order_ids; i++)
        json_array_append_new(ids, json_string(reminder->order_ids[i]));
    return ids;
}

static const char *hex_prefix(struct arena *arena, struct bytes body)
{
    size_t size = MIN(body.size, HEX_PREFIX_SIZE);
    char *hex = ARENA_ARRAY(arena, char, 2 * size + 1);
    for (size_t i = 0; i < size; i++)
        g_snprintf(hex + 2 * i, 3, "%02x", (unsigned char)body.data[i]);
    return hex;
}

json_t *parked_describe(struct arena *arena, const struct mq_delivery *delivery)
{
    const char *reason = arena_adopt(arena, g_utf8_make_valid(delivery->header_value, -1), g_free);
    json_t *ids = order_ids(arena, delivery->body);
    const char *hex = json_array_size(ids) > 0 ? "" : hex_prefix(arena, delivery->body);
    return json_pack("{ss sI so ss}", "reason", reason, "size", (json_int_t)delivery->body.size,
                     "order_ids", ids, "hex_prefix", hex);
}
