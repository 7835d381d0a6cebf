#include "lib/http/signature.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>

#define PREFIX "whsec_"
#define ADVICE "; make one with: echo " PREFIX "$(openssl rand -base64 32)"

enum { MIN_KEY_SIZE = 16 };

static bool read_key(struct arena *arena, const char *secret, struct bytes *key,
                     struct status *status)
{
    if (!g_str_has_prefix(secret, PREFIX))
        return status_invalid(status, "must begin with " PREFIX ADVICE);
    const char *encoded = secret + strlen(PREFIX);
    key->data = arena_adopt(arena, g_base64_decode(encoded, &key->size), g_free);
    /* GLib passes over what it cannot read, and a receiver would arrive at another key. */
    g_autofree char *again = g_base64_encode((const guchar *)key->data, key->size);
    if (!text_equal(again, encoded))
        return status_invalid(status, "must have padded base64 after " PREFIX ADVICE);
    return key->size >= MIN_KEY_SIZE ||
           status_invalid(status, "must hold at least %d bytes" ADVICE, MIN_KEY_SIZE);
}

GPtrArray *signature_read_keys(struct arena *arena, const char *secrets, struct status *status)
{
    GPtrArray *keys = arena_list(arena);
    char **parts = arena_adopt(arena, g_strsplit(secrets, ",", -1), (GDestroyNotify)g_strfreev);
    do {
        struct bytes *key = ARENA_NEW(arena, struct bytes);
        if (!read_key(arena, *parts ? g_strstrip(*parts) : "", key, status))
            return NULL;
        g_ptr_array_add(keys, key);
    } while (*++parts);
    return keys;
}

const char *signature_make(struct arena *arena, const GPtrArray *keys, const char *id,
                           const char *timestamp, const char *body)
{
    g_autofree char *content = g_strjoin(".", id, timestamp, body, NULL);
    const char *header = "";
    for (unsigned i = 0; i < keys->len; i++) {
        const struct bytes *key = keys->pdata[i];
        unsigned char digest[SHA256_DIGEST_LENGTH];
        if (!HMAC(EVP_sha256(), key->data, (int)key->size, (const unsigned char *)content,
                  strlen(content), digest, NULL))
            g_error("cannot compute a signature");
        g_autofree char *encoded = g_base64_encode(digest, sizeof digest);
        header = arena_printf(arena, "%s%sv1,%s", header, i > 0 ? " " : "", encoded);
    }
    return header;
}
