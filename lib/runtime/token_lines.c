#include "lib/runtime/token_lines.h"

enum { MAX_NAME_SIZE = 64, WORDS_IN_A_LINE = 3 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

const char *const token_roles[] = {ROLE_SHOP, "viewer",     "support", "warehouse",
                                   "admin",   ROLE_SERVICE, NULL};

void token_hash(struct bytes token, char hash[TOKEN_HASH_SIZE])
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)token.data, (gssize)token.size);
    g_strlcpy(g_stpcpy(hash, TOKEN_HASH_PREFIX), g_checksum_get_string(checksum),
              TOKEN_HASH_SIZE - strlen(TOKEN_HASH_PREFIX));
}

bool token_validate_name(const char *name, struct status *status)
{
    bool is_sound =
        *name && *name != '#' && strlen(name) <= MAX_NAME_SIZE && g_utf8_validate(name, -1, NULL);
    for (const char *at = name; is_sound && *at; at = g_utf8_next_char(at))
        is_sound =
            g_unichar_isgraph(g_utf8_get_char(at)) && !g_unichar_isspace(g_utf8_get_char(at));
    return is_sound ||
           status_invalid(status, "must be one word of up to %d bytes of UTF-8, with no # in front",
                          MAX_NAME_SIZE);
}

bool token_validate_role(const char *role, struct status *status)
{
    if (g_strv_contains(token_roles, role))
        return true;
    g_autofree char *roles = g_strjoinv(", ", (char **)token_roles);
    return status_invalid(status, "must be one of %s", roles);
}

static bool read_hash(const char *word, char hash[TOKEN_HASH_SIZE], struct status *status)
{
    if (g_ascii_strncasecmp(word, TOKEN_HASH_PREFIX, strlen(TOKEN_HASH_PREFIX)) != 0) {
        token_hash(bytes_of(word), hash);
        for (const char *at = word; *at; at++)
            if (!g_ascii_isgraph(*at) || *at == ',')
                return status_invalid(status, "must be printable ASCII with no comma");
        return true;
    }
    g_autofree char *lower = g_ascii_strdown(word, -1);
    const char *digits = lower + strlen(TOKEN_HASH_PREFIX);
    return (g_strlcpy(hash, lower, TOKEN_HASH_SIZE) == TOKEN_HASH_SIZE - 1 &&
            strspn(digits, "0123456789abcdef") == strlen(digits)) ||
           status_invalid(status, "must have 64 hexadecimal digits after " TOKEN_HASH_PREFIX);
}

static bool read_line(char *line, GHashTable *callers, struct status *status)
{
    char *words[WORDS_IN_A_LINE] = {0};
    size_t count = 0;
    for (char *word = NULL; (word = strsep(&line, " \t\r"));)
        if (*word && count++ < WORDS_IN_A_LINE)
            words[count - 1] = word;
    if (count == 0 || *words[0] == '#')
        return true;
    if (count != WORDS_IN_A_LINE)
        return status_invalid(status, "it must be NAME ROLE TOKEN, but has %zu words", count);
    g_autofree char *role = g_ascii_strdown(words[1], -1);
    char hash[TOKEN_HASH_SIZE];
    if (!token_validate_name(words[0], status))
        return status_prefix(status, "its name ");
    if (!token_validate_role(role, status))
        return status_prefix(status, "its role ");
    if (!read_hash(words[2], hash, status))
        return status_prefix(status, "its token ");
    /* A line may give TOKEN a name, but not take its rights. */
    const struct rpc_caller *known = g_hash_table_lookup(callers, hash);
    if (known && (*known->name || !text_equal(known->role, role)))
        return status_invalid(status, "its token is also an earlier line's, TOKEN or SHOP_TOKEN");
    struct rpc_caller caller = {g_intern_string(words[0]), g_intern_string(role)};
    g_hash_table_insert(callers, g_strdup(hash), g_memdup2(&caller, sizeof caller));
    return true;
}

size_t token_lines_read(const char *text, GHashTable *callers, struct status *status)
{
    g_auto(GStrv) lines = g_strsplit(
        text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0), "\n", -1);
    size_t faults = 0;
    for (size_t i = 0; lines[i]; i++) {
        struct status fault;
        if (!read_line(lines[i], callers, &fault) && faults++ == 0)
            status_invalid(status, "line %zu: %s", i + 1, fault.message);
    }
    return faults;
}
