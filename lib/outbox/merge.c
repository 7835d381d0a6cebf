#include "lib/outbox/merge.h"

#include "lib/codec/document.h"
#include "lib/codec/encode.h"

struct bundle {
    struct bytes name;
    /* Of `msgpack_object`. NULL for a message that stays as it is. */
    GPtrArray *items;
};

static void close_document(void *document)
{
    document_close(document);
}

/* NULL if the message cannot be joined. */
static const msgpack_object_kv *read_list(struct arena *arena, const struct mq_message *message)
{
    struct status ignored;
    struct document *document = ARENA_NEW(arena, struct document);
    if (message->header_name || message->body.size > MERGE_SMALL_SIZE ||
        !document_open(document, message->body, DOCUMENT_MAX_VALUES, &ignored))
        return NULL;
    arena_adopt(arena, document, close_document);
    if (document->root.type != MSGPACK_OBJECT_MAP || document->root.via.map.size != 1)
        return NULL;
    const msgpack_object_kv *entry = document->root.via.map.ptr;
    return entry->key.type == MSGPACK_OBJECT_STR && entry->val.type == MSGPACK_OBJECT_ARRAY ? entry
                                                                                            : NULL;
}

static bool go_the_same_way(const struct mq_message *a, const struct mq_message *b)
{
    return text_equal(a->routing_key, b->routing_key) && a->expiration_ms == b->expiration_ms &&
           a->is_mandatory == b->is_mandatory;
}

static bool has_room(const struct bundle *bundle, const msgpack_object_kv *list)
{
    return list && bundle->items && bytes_equal(bundle->name, document_bytes(&list->key)) &&
           bundle->items->len + list->val.via.array.size <= MERGE_MAX_ITEMS;
}

static struct bytes pack(struct arena *arena, const struct bundle *bundle)
{
    struct encoder encoder;
    encoder_open(&encoder);
    msgpack_pack_map(&encoder.packer, 1);
    msgpack_pack_str_with_body(&encoder.packer, bundle->name.data, bundle->name.size);
    msgpack_pack_array(&encoder.packer, bundle->items->len);
    for (unsigned i = 0; i < bundle->items->len; i++)
        msgpack_pack_object(&encoder.packer, *(const msgpack_object *)bundle->items->pdata[i]);
    struct bytes body = arena_bytes(arena, encoder_bytes(&encoder));
    encoder_close(&encoder);
    return body;
}

struct merged merge_messages(struct arena *arena, const struct mq_message *messages, size_t count)
{
    struct merged merged = {ARENA_ARRAY(arena, struct mq_message, count), 0,
                            ARENA_ARRAY(arena, size_t, count)};
    struct bundle *bundles = ARENA_ARRAY(arena, struct bundle, count);
    for (size_t i = 0; i < count; i++) {
        const msgpack_object_kv *list = read_list(arena, &messages[i]);
        /* Only the latest for its exchange, or items would overtake others. */
        size_t end = merged.count;
        while (end > 0 && !text_equal(merged.messages[end - 1].exchange, messages[i].exchange))
            end--;
        if (end == 0 || !go_the_same_way(&merged.messages[end - 1], &messages[i]) ||
            !has_room(&bundles[end - 1], list)) {
            end = ++merged.count;
            merged.messages[end - 1] = messages[i];
            if (list)
                bundles[end - 1] = (struct bundle){document_bytes(&list->key), arena_list(arena)};
        }
        merged.carriers[i] = end - 1;
        for (size_t j = 0; list && j < list->val.via.array.size; j++)
            g_ptr_array_add(bundles[end - 1].items, &list->val.via.array.ptr[j]);
    }
    for (size_t i = 0; i < merged.count; i++)
        if (bundles[i].items)
            merged.messages[i].body = pack(arena, &bundles[i]);
    return merged;
}
