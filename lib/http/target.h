#pragma once

/* Where requests go. */

#include "lib/base/url.h"

struct http_target {
    struct url url;
    /* host:port. It is all that an error or a log may show, since the rest may hold a secret. */
    const char *authority;
    /* From the first slash on, with its query, exactly as it was written. */
    const char *path;
};

/* The message of a failure goes on from the URL's name. */
bool http_target_parse(struct arena *arena, const char *text, struct http_target *target,
                       struct status *status);
