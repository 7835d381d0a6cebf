#include "lib/base/tls_texts.h"

#include <pthread.h>
#include <stdatomic.h>

static struct {
    pthread_mutex_t mutex;
    struct arena arena;
    struct tls_texts texts;
    atomic_uint edition;
} in_force = {PTHREAD_MUTEX_INITIALIZER};

static bool read_pem(struct arena *arena, const char *setting, const char *path, const char **pem,
                     struct status *status)
{
    char *content = NULL;
    g_autoptr(GError) error = NULL;
    if (!tls_is_set(path))
        return true;
    if (!g_file_get_contents(path, &content, NULL, &error))
        return status_invalid(status, "%s cannot be read: %s", setting, error->message);
    *pem = arena_adopt(arena, content, g_free);
    return true;
}

bool tls_texts_read(struct arena *arena, const struct tls_files *files, struct tls_texts *texts,
                    struct status *status)
{
    return read_pem(arena, TLS_CERT_SETTING, files->cert, &texts->cert, status) &&
           read_pem(arena, TLS_KEY_SETTING, files->key, &texts->key, status) &&
           read_pem(arena, TLS_CA_SETTING, files->ca, &texts->ca, status) &&
           read_pem(arena, TLS_CLIENT_CA_SETTING, files->client_ca, &texts->client_ca, status);
}

bool tls_texts_require_pair(const struct tls_texts *texts, struct status *status)
{
    return (texts->cert && texts->key) ||
           status_invalid(status, "TLS needs a certificate and its key: set LOCKSTOCK_TLS_CERT and "
                                  "LOCKSTOCK_TLS_KEY");
}

static const char *copy_text(struct arena *arena, const char *text)
{
    return text ? arena_text(arena, text) : NULL;
}

static struct tls_texts copy(struct arena *arena, const struct tls_texts *texts)
{
    return (struct tls_texts){copy_text(arena, texts->cert), copy_text(arena, texts->key),
                              copy_text(arena, texts->ca), copy_text(arena, texts->client_ca)};
}

void tls_texts_enforce(const struct tls_texts *texts)
{
    pthread_mutex_lock(&in_force.mutex);
    arena_clear(&in_force.arena);
    in_force.texts = copy(&in_force.arena, texts);
    in_force.edition++;
    pthread_mutex_unlock(&in_force.mutex);
}

unsigned tls_texts_edition(void)
{
    return in_force.edition;
}

struct tls_texts tls_texts_in_force(struct arena *arena)
{
    pthread_mutex_lock(&in_force.mutex);
    struct tls_texts texts = copy(arena, &in_force.texts);
    pthread_mutex_unlock(&in_force.mutex);
    return texts;
}
