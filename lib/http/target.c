#include "lib/http/target.h"

bool http_target_parse(struct arena *arena, const char *text, struct http_target *target,
                       struct status *status)
{
    static const struct url_form form = {"http", 80, "http://host:port or https://host/path",
                                         "https", 443};
    const char *slashes = strstr(text, "://");
    const char *host = slashes ? slashes + strlen("://") : text;
    const char *path = host + strcspn(host, "/?#");
    struct url *url = &target->url;
    if (!url_parse(arena, arena_printf(arena, "%.*s", (int)(path - text), text), &form, url,
                   status))
        return false;
    if (*url->user || *url->password)
        return status_invalid(status, "takes no user or password");
    for (const char *at = path; *at; at++)
        if (!g_ascii_isgraph(*at) || *at == '#')
            return status_invalid(status, "must have any #, space or character beyond ASCII "
                                          "percent-encoded");
    target->authority =
        arena_printf(arena, strchr(url->host, ':') ? "[%s]:%d" : "%s:%d", url->host, url->port);
    target->path = arena_printf(arena, *path == '/' ? "%s" : "/%s", path);
    return true;
}
