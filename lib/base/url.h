#pragma once

#include "lib/base/arena.h"
#include "lib/base/status.h"

/* A server's address, percent-decoded. A part that is absent is empty. */
struct url {
    const char *scheme, *user, *password, *host;
    int port;
    /* Without its leading slash. */
    const char *path;
    bool is_secure;
};

/* What one kind of URL looks like. */
struct url_form {
    const char *scheme;
    /* 0 if the URL must name a port. */
    int default_port;
    /* Shown in errors, in place of the URL itself, which may hold a password. */
    const char *example;
    /* Optional: the same over TLS. */
    const char *secure_scheme;
    int secure_default_port;
    /* Optional: what to do instead of naming several hosts. */
    const char *list_advice;
};

bool url_parse(struct arena *arena, const char *text, const struct url_form *form, struct url *url,
               struct status *status);
/* Cuts at each comma that a scheme follows, since a password may have one too. Ends with NULL. */
char **url_split_list(struct arena *arena, const char *text);
/* The host's IP addresses, for `g_strfreev`, or NULL. Blocks on DNS. */
char **url_look_up(const struct url *url, struct status *status);
