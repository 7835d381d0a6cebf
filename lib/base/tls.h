#pragma once

#include "lib/base/arena.h"
#include "lib/base/status.h"

/* The PEM files that one program uses for TLS. A path that is NULL or empty is not set. */
struct tls_files {
    /* What the program shows as a server, and to an RPC server that asks. */
    const char *cert, *key;
    /* The authorities for the servers that it dials. */
    const char *ca;
    /* If set, its RPC clients must show a certificate from one of these. */
    const char *client_ca;
};

#define TLS_SYSTEM_CA "/etc/ssl/certs/ca-certificates.crt"

static inline bool tls_is_set(const char *path)
{
    return path && *path;
}

static inline const char *tls_ca(const struct tls_files *files)
{
    return tls_is_set(files->ca) ? files->ca : TLS_SYSTEM_CA;
}
