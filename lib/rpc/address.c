#include "lib/rpc/address.h"

static const struct url_form tcp_form = {.scheme = "tcp",
                                         .example = "tcp://host:port or tls+tcp://host:port",
                                         .secure_scheme = "tls+tcp"};

bool address_parse(struct arena *arena, const char *text, struct url *url, struct status *status)
{
    if (!url_parse(arena, text, &tcp_form, url, status))
        return false;
    return (!*url->user && !*url->password && !*url->path) ||
           status_invalid(status, "must name only a host and a port, as in %s", tcp_form.example);
}

GPtrArray *address_parse_list(struct arena *arena, const char *text, struct status *status)
{
    GPtrArray *urls = arena_list(arena);
    char **parts = arena_adopt(arena, g_strsplit(text, ",", -1), (GDestroyNotify)g_strfreev);
    for (; *parts; parts++) {
        struct url *url = ARENA_NEW(arena, struct url);
        if (!address_parse(arena, g_strstrip(*parts), url, status))
            return NULL;
        g_ptr_array_add(urls, url);
    }
    if (urls->len > 0)
        return urls;
    status_invalid(status, "is empty; write it as %s", tcp_form.example);
    return NULL;
}

bool address_resolve(struct arena *arena, const struct url *url, GPtrArray *urls,
                     struct status *status)
{
    g_auto(GStrv) ips = url_look_up(url, status);
    for (char **ip = ips; ip && *ip; ip++) {
        char *text =
            g_uri_join(G_URI_FLAGS_NONE, url->scheme, NULL, *ip, url->port, "", NULL, NULL);
        g_ptr_array_add(urls, arena_adopt(arena, text, g_free));
    }
    return ips != NULL;
}

bool address_is_loopback(const struct url *url)
{
    return text_equal(url->host, "localhost") || text_equal(url->host, "::1") ||
           (g_hostname_is_ip_address(url->host) && g_str_has_prefix(url->host, "127."));
}
