#pragma once

/* Starts TLS sessions that trust one host, by the authorities in force. */

#include "lib/base/tls.h"

#include <event2/bufferevent.h>

typedef struct tls_dialer tls_dialer;

/* It ends with `arena`, and borrows `host`. NULL means failure. */
tls_dialer *tls_dialer_new(struct arena *arena, const char *host, const struct tls_files *files,
                           struct status *status);
/* For a server that ends its body by hanging up, as many a small one does. */
void tls_dialer_allow_hanging_up(tls_dialer *dialer);
/* A stream that has yet to connect. */
struct bufferevent *tls_dialer_open(tls_dialer *dialer, struct event_base *loop);
/* What TLS has found wrong on such a stream, or NULL. */
const char *tls_dialer_trouble(struct bufferevent *stream);
