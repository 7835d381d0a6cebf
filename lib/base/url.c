#include "lib/base/url.h"

#include <netdb.h>

#define BETWEEN_URLS "\\s*,\\s*(?=[A-Za-z+]+://)"
#define COMMA_AFTER_HOST "^[^/]*//[^/]*,[^/@]*(/|$)"

static const char *copy_part(struct arena *arena, const char *part)
{
    return part ? arena_text(arena, part) : "";
}

static bool is_secure(GUri *uri, const struct url_form *form)
{
    return form->secure_scheme && text_equal(g_uri_get_scheme(uri), form->secure_scheme);
}

static const char *find_fault(GUri *uri, const struct url_form *form)
{
    if (!uri)
        return "is not a URL (percent-encode any of @ : / ? # % in a password)";
    if (!text_equal(g_uri_get_scheme(uri), form->scheme) && !is_secure(uri, form))
        return "has the wrong scheme";
    if (!g_uri_get_host(uri) || !*g_uri_get_host(uri))
        return "names no host";
    if (g_uri_get_port(uri) == 0 || (g_uri_get_port(uri) < 0 && form->default_port == 0))
        return "names no port";
    if (g_uri_get_query(uri) || g_uri_get_fragment(uri))
        return "has a part after ? or #, which is not understood";
    return NULL;
}

bool url_parse(struct arena *arena, const char *text, const struct url_form *form, struct url *url,
               struct status *status)
{
    if (g_regex_match_simple(BETWEEN_URLS "|" COMMA_AFTER_HOST, text, G_REGEX_RAW, 0))
        return status_invalid(status, "names several hosts; %s",
                              form->list_advice ? form->list_advice : "name one");
    GUri *uri = g_uri_parse(text, G_URI_FLAGS_HAS_PASSWORD, NULL);
    if (uri)
        arena_adopt(arena, uri, (GDestroyNotify)g_uri_unref);
    const char *fault = find_fault(uri, form);
    if (fault)
        return status_invalid(status, "%s; write it as %s", fault, form->example);

    const char *path = g_uri_get_path(uri);
    int default_port = is_secure(uri, form) ? form->secure_default_port : form->default_port;
    *url = (struct url){
        .scheme = g_uri_get_scheme(uri),
        .user = copy_part(arena, g_uri_get_user(uri)),
        .password = copy_part(arena, g_uri_get_password(uri)),
        .host = copy_part(arena, g_uri_get_host(uri)),
        .port = g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : default_port,
        .path = copy_part(arena, *path == '/' ? path + 1 : path),
        .is_secure = is_secure(uri, form),
    };
    return true;
}

char **url_split_list(struct arena *arena, const char *text)
{
    return arena_adopt(arena, g_regex_split_simple(BETWEEN_URLS, text, G_REGEX_RAW, 0),
                       (GDestroyNotify)g_strfreev);
}

char **url_look_up(const struct url *url, struct status *status)
{
    struct addrinfo *found = NULL;
    int error =
        getaddrinfo(url->host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (error != 0) {
        status_set(status, CODE_UNAVAILABLE, "cannot look up %s: %s", url->host,
                   gai_strerror(error));
        return NULL;
    }
    g_autoptr(GStrvBuilder) addresses = g_strv_builder_new();
    for (const struct addrinfo *each = found; each; each = each->ai_next) {
        char ip[NI_MAXHOST] = "";
        getnameinfo(each->ai_addr, each->ai_addrlen, ip, sizeof ip, NULL, 0, NI_NUMERICHOST);
        g_strv_builder_add(addresses, ip);
    }
    freeaddrinfo(found);
    return g_strv_builder_end(addresses);
}
