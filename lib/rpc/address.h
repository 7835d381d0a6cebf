#pragma once

#include "lib/base/url.h"

/* Reads "tcp://host:port" or "tls+tcp://host:port". */
bool address_parse(struct arena *arena, const char *text, struct url *url, struct status *status);
/* Reads several, with commas between them. Returns a list of `struct url`, or NULL. */
GPtrArray *address_parse_list(struct arena *arena, const char *text, struct status *status);

/* Appends one URL for each IP address of the host, which NNG would not do. Blocks on DNS. */
bool address_resolve(struct arena *arena, const struct url *url, GPtrArray *urls,
                     struct status *status);
bool address_is_loopback(const struct url *url);
