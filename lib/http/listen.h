#pragma once

/* Where a libmicrohttpd daemon listens, with or without TLS. */

#include "lib/base/tls.h"
#include "lib/base/url.h"

#include <microhttpd.h>

struct http_listener {
    /* For MHD_start_daemon, as its flags and an MHD_OPTION_ARRAY. The daemon takes the socket. */
    unsigned flags;
    struct MHD_OptionItem options[5];
};

/* Reads "http://host:port" or "https://host:port". */
bool http_parse_listen(struct arena *arena, const char *text, struct url *url,
                       struct status *status);
/* `arena` must last until the daemon has started. */
bool http_listen(struct arena *arena, const char *text, const struct tls_files *tls,
                 struct http_listener *listener, struct status *status);
