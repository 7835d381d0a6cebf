#pragma once

/* TLS for NNG, which by itself verifies neither a server's name nor a client. */

#include "lib/base/tls_texts.h"
#include "lib/rpc/transport.h"

/* One side's configuration. It follows the texts in force, or else reads `files` once. */
typedef struct secure secure;

/* Both results belong to `arena`. After NULL, `status` blames the files. */
secure *secure_client(struct arena *arena, const struct tls_files *files, const char *server_name,
                      struct status *status);
secure *secure_server(struct arena *arena, const struct tls_files *files, struct status *status);

/* These give the newest configuration to the connections that follow, and return NNG's error. Call
 * them again for each new edition of the texts. Any thread may. */
int secure_equip_dialer(secure *secure, nng_dialer dialer);
int secure_equip_listener(secure *secure, nng_listener port);

/* Whether NNG could use these, if this program has used its TLS at all. */
bool secure_accepts(const struct tls_texts *texts, struct status *status);

/* Adds to a message why a handshake of this process failed a moment ago, or else a guess. NNG does
 * not say whose it was. */
void secure_explain(struct status *status);
