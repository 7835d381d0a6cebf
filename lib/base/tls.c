#include "lib/base/tls.h"

static bool read_pem(struct arena *arena, const char *path, const char **pem, struct status *status)
{
    char *content = NULL;
    GError *error = NULL;
    if (g_file_get_contents(path, &content, NULL, &error)) {
        *pem = arena_adopt(arena, content, g_free);
        return true;
    }
    status_invalid(status, "%s", error->message);
    g_error_free(error);
    return false;
}

bool tls_read_identity(struct arena *arena, const struct tls_files *files,
                       struct tls_identity *identity, struct status *status)
{
    if (!tls_is_set(files->cert) || !tls_is_set(files->key))
        return status_invalid(status, "TLS needs a certificate and its key: set LOCKSTOCK_TLS_CERT "
                                      "and LOCKSTOCK_TLS_KEY");
    return read_pem(arena, files->cert, &identity->cert, status) &&
           read_pem(arena, files->key, &identity->key, status);
}
