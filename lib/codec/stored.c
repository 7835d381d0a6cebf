#include "lib/codec/stored.h"

struct bytes stored_pack(struct arena *arena, const ProtobufCMessage *message)
{
    uint8_t *packed = arena_alloc(arena, protobuf_c_message_get_packed_size(message), 1);
    return (struct bytes){(const char *)packed, protobuf_c_message_pack(message, packed)};
}

static void *allocate(void *arena, size_t size)
{
    return arena_alloc(arena, 1, size);
}

static void keep(void *arena, void *memory)
{
    (void)arena;
    (void)memory;
}

void *stored_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type,
                    struct bytes packed)
{
    ProtobufCAllocator allocator = {allocate, keep, arena};
    return protobuf_c_message_unpack(type, &allocator, packed.size, (const uint8_t *)packed.data);
}

struct bytes stored_fingerprint(struct arena *arena, const ProtobufCMessage *request)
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

const char *stored_pack_text(struct arena *arena, const ProtobufCMessage *message)
{
    struct bytes packed = stored_pack(arena, message);
    char *text = g_base64_encode((const guchar *)packed.data, packed.size);
    g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_');
    text[strcspn(text, "=")] = '\0';
    return arena_adopt(arena, text, g_free);
}

void *stored_unpack_text(struct arena *arena, const ProtobufCMessageDescriptor *type,
                         const char *text)
{
    static const char padding[] = "===";
    char *padded = g_strconcat(text, padding + (strlen(text) + 3) % 4, NULL);
    g_strdelimit(g_strdelimit(padded, "-", '+'), "_", '/');
    gsize size = 0;
    const char *packed = (const char *)g_base64_decode(padded, &size);
    void *message = stored_unpack(arena, type, (struct bytes){packed, size});
    g_free((void *)packed);
    g_free(padded);
    /* GLib skips what is not base64, so only the way back shows that the text was whole. */
    return message && text_equal(stored_pack_text(arena, message), text) ? message : NULL;
}
