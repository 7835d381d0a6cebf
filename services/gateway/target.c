#include "services/gateway/target.h"

static char **keep(struct arena *arena, char **texts)
{
    return arena_adopt(arena, texts, (GDestroyNotify)g_strfreev);
}

static bool decode_all(char **texts, const char *part, struct status *status)
{
    for (; *texts; texts++) {
        char *decoded = g_uri_unescape_string(*texts, NULL);
        if (!decoded)
            return status_invalid(status, "%s has a bad escape or a NUL; write %% as %%25", part);
        g_free(*texts);
        *texts = decoded;
        if (!g_utf8_validate(decoded, -1, NULL))
            return status_invalid(status, "%s must be UTF-8 text", part);
    }
    return true;
}

static char **split_query(char *query)
{
    GPtrArray *texts = g_ptr_array_new();
    for (char *value = NULL; (value = strsep(&query, "&"));) {
        if (!*g_strdelimit(value, "+", ' '))
            continue;
        g_ptr_array_add(texts, g_strdup(strsep(&value, "=")));
        g_ptr_array_add(texts, g_strdup(value ? value : ""));
    }
    g_ptr_array_add(texts, NULL);
    return (char **)g_ptr_array_free(texts, false);
}

bool target_parse(struct arena *arena, const char *raw, struct target *target,
                  struct status *status)
{
    /* A proxy may send a whole URL. */
    const char *host = *raw == '/' ? NULL : strstr(raw, "://");
    if (host)
        raw = host + 3 + strcspn(host + 3, "/?");
    if (*raw != '/')
        return status_invalid(status, "the path must begin with /");
    char *query = arena_copy(arena, raw, strlen(raw) + 1);
    /* The first piece is what comes before the first slash. */
    target->segments = keep(arena, g_strsplit(strsep(&query, "?"), "/", -1)) + 1;
    target->parameters = keep(arena, split_query(query));
    return decode_all(target->segments, "the path", status) &&
           decode_all(target->parameters, "the query", status);
}

const char *target_parameter(const struct target *target, const char *name)
{
    for (char **pair = target->parameters; *pair; pair += 2)
        if (text_equal(pair[0], name))
            return pair[1];
    return "";
}
