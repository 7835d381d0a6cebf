#include "lib/base/url.h"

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
