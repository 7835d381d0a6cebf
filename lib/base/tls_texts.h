#pragma once

/* The contents of the TLS files. A server program has one set in force, which lib/runtime/tls_watch
 * renews. Whoever uses it looks at the edition now and then. Any thread may call all of this. */

#include "lib/base/tls.h"

#define TLS_CERT_SETTING "LOCKSTOCK_TLS_CERT (--tls-cert)"
#define TLS_KEY_SETTING "LOCKSTOCK_TLS_KEY (--tls-key)"
#define TLS_CA_SETTING "LOCKSTOCK_TLS_CA (--tls-ca)"
#define TLS_CLIENT_CA_SETTING "LOCKSTOCK_TLS_CLIENT_CA (--tls-client-ca)"

/* Each is NULL if its file is not set. */
struct tls_texts {
    const char *cert, *key, *ca, *client_ca;
};

/* Reads the files that are set, and leaves the other texts as they are. */
bool tls_texts_read(struct arena *arena, const struct tls_files *files, struct tls_texts *texts,
                    struct status *status);
/* Fails unless there is a certificate to show. */
bool tls_texts_require_pair(const struct tls_texts *texts, struct status *status);

/* Puts a copy in force, as the next edition. */
void tls_texts_enforce(const struct tls_texts *texts);
/* 0 in a program that puts none in force, such as one of the C library's. */
unsigned tls_texts_edition(void);
struct tls_texts tls_texts_in_force(struct arena *arena);
