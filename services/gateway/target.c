#include "services/gateway/target.h"

enum part { PART_PATH, PART_QUERY };

/* Decodes in place. */
static bool unescape(char *text, enum part part, struct status *status)
{
    const char *where = part == PART_PATH ? "the path" : "the query";
    char *out = text;
    for (const char *in = text; *in; in++, out++) {
        if (*in != '%') {
            *out = (char)(*in == '+' && part == PART_QUERY ? ' ' : *in);
            continue;
        }
        if (!g_ascii_isxdigit(in[1]) || !g_ascii_isxdigit(in[2]))
            return status_invalid(status, "%s has a bad escape; write a %% sign as %%25", where);
        *out = (char)(g_ascii_xdigit_value(in[1]) * 16 + g_ascii_xdigit_value(in[2]));
        in += 2;
    }
    *out = '\0';
    return g_utf8_validate_len(text, (size_t)(out - text), NULL) ||
           status_invalid(status, "%s must be UTF-8 text with no NUL in it", where);
}

static size_t count_pieces(const char *text, char separator)
{
    size_t count = 1;
    for (; *text; text++)
        count += *text == separator;
    return count;
}

static bool split_path(struct arena *arena, char *path, struct target *target,
                       struct status *status)
{
    target->segments = ARENA_ARRAY(arena, const char *, count_pieces(path, '/'));
    while (path) {
        char *segment = strsep(&path, "/");
        if (!unescape(segment, PART_PATH, status))
            return false;
        target->segments[target->segment_count++] = segment;
    }
    return true;
}

static bool split_query(struct arena *arena, char *query, struct target *target,
                        struct status *status)
{
    target->parameters = ARENA_ARRAY(arena, struct parameter, count_pieces(query, '&'));
    while (query) {
        char *value = strsep(&query, "&");
        if (!*value)
            continue;
        char *name = strsep(&value, "=");
        if (!unescape(name, PART_QUERY, status) || (value && !unescape(value, PART_QUERY, status)))
            return false;
        target->parameters[target->parameter_count++] =
            (struct parameter){name, value ? value : ""};
    }
    return true;
}

/* A proxy may send a whole URL. */
static const char *skip_origin(const char *raw)
{
    const char *host = *raw == '/' ? NULL : strstr(raw, "://");
    return host ? host + 3 + strcspn(host + 3, "/?") : raw;
}

bool target_parse(struct arena *arena, const char *raw, struct target *target,
                  struct status *status)
{
    *target = (struct target){0};
    raw = skip_origin(raw);
    if (*raw != '/')
        return status_invalid(status, "the path must begin with /");
    char *query = arena_copy(arena, raw + 1, strlen(raw));
    char *path = strsep(&query, "?");
    return split_path(arena, path, target, status) &&
           (!query || split_query(arena, query, target, status));
}
