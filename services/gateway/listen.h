#pragma once

#include "lib/base/url.h"

/* Reads "http://host:port". */
bool listen_parse(struct arena *arena, const char *text, struct url *url, struct status *status);
/* Returns a listening socket that does not block, or -1. */
int listen_open(const char *text, struct status *status);
