#pragma once

/* The settings that name a program's TLS files. */

#include "lib/base/tls_texts.h"
#include "lib/runtime/settings.h"

struct setting setting_tls_cert(struct tls_files *files);
struct setting setting_tls_key(struct tls_files *files);
struct setting setting_tls_ca(struct tls_files *files);
struct setting setting_tls_client_ca(struct tls_files *files);

static inline bool tls_settings_has_any(const struct tls_files *files)
{
    return tls_is_set(files->cert) || tls_is_set(files->ca) || tls_is_set(files->client_ca);
}

/* Finds at the start what would otherwise fail every handshake, with no word of why. */
bool tls_settings_validate(const struct tls_files *files, struct status *status);

/* A certificate's dates, in Unix time. Zero if there is none. */
struct tls_term {
    time_t start, end;
};

/* The same, for the `texts` of those `files` that are set. */
bool tls_settings_inspect(const struct tls_files *files, const struct tls_texts *texts,
                          struct tls_term *term, struct status *status);
