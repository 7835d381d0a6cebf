#pragma once

/* A connection that sends several statements in one round trip. Any error ends the program, since
 * a figure measured across one would mean nothing. */

#include "lib/base/url.h"

typedef struct session session;

session *session_open(const struct url *server);
void session_close(session *session);
/* Adds to the text that the next `session_send` runs. */
void session_add(session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);
void session_send(session *session);
