#pragma once

/* TLS for NNG, which by itself verifies neither a server's name nor a client. */

#include "lib/base/tls.h"
#include "lib/rpc/transport.h"

/* Both results belong to `arena`. After NULL, `status` blames the files. */
nng_tls_config *secure_client(struct arena *arena, const struct tls_files *files,
                              const char *server_name, struct status *status);
nng_tls_config *secure_server(struct arena *arena, const struct tls_files *files,
                              struct status *status);

/* Adds to a message why a handshake of this process failed a moment ago, or else a guess. NNG does
 * not say whose it was. */
void secure_explain(struct status *status);
