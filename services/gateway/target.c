#include "services/gateway/target.h"

static bool decode_all(char **texts, const char *part, struct status *status)
{
    for (; *texts; texts++) {
        char *decoded = g_uri_unescape_string(*texts, NULL);
        if (!decoded)
            return status_invalid(status, "%s has a bad escape or a NUL; write %% as %%25", part);
        g_strlcpy(*texts, decoded, strlen(*texts) + 1);
        g_free(decoded);
        if (!g_utf8_validate(*texts, -1, NULL))
            return status_invalid(status, "%s must be UTF-8 text", part);
    }
    return true;
}

static size_t count_pieces(const char *text, char separator)
{
    size_t count = text != NULL;
    for (; text && *text; text++)
        count += *text == separator;
    return count;
}

/* These two cut the text in place, so that the arena's size is all that a target costs. */
static char **split_path(struct arena *arena, char *path)
{
    char **texts = ARENA_ARRAY(arena, char *, count_pieces(path, '/') + 1);
    for (char **next = texts; path;)
        *next++ = strsep(&path, "/");
    return texts;
}

static char **split_query(struct arena *arena, char *query)
{
    char **texts = ARENA_ARRAY(arena, char *, 2 * count_pieces(query, '&') + 1);
    char **next = texts;
    for (char *value = NULL; (value = strsep(&query, "&"));) {
        if (!*g_strdelimit(value, "+", ' '))
            continue;
        char *name = *next++ = strsep(&value, "=");
        *next++ = value ? value : strchr(name, '\0');
    }
    return texts;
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
    target->segments = split_path(arena, strsep(&query, "?") + 1);
    target->parameters = split_query(arena, query);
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
