#pragma once

/* What the gateway and the metrics port share: a libmicrohttpd daemon, with or without TLS. */

#include "lib/base/url.h"

#include <microhttpd.h>

struct http_daemon_config {
    unsigned flags;
    MHD_AccessHandlerCallback handler;
    void *context;
    /* Those left zeroed end the list. */
    struct MHD_OptionItem options[6];
};

/* Reads "http://host:port" or "https://host:port". */
bool http_parse_listen(struct arena *arena, const char *text, struct url *url,
                       struct status *status);
bool http_is_loopback(const char *url);
/* NULL means failure. With TLS it shows the certificate in force. */
struct MHD_Daemon *http_listen(const char *url, const struct http_daemon_config *config,
                               struct status *status);

/* A browser lets any web page send requests to loopback. Such a request names the page as its
 * Origin, unless the page's own name has been pointed at loopback, which shows in its Host. */
bool http_validate_local(struct MHD_Connection *connection, struct status *status);
