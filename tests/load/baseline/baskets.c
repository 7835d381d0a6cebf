#include "tests/load/baseline/baskets.h"

#include <inttypes.h>

/* `*sku` is the line's previous SKU, and becomes this one. */
static bool read_pair(const char *word, int64_t *sku, int64_t *units)
{
    g_auto(GStrv) halves = g_strsplit(word, ":", 2);
    return g_strv_length(halves) == 2 && *sku < BASKETS_MAX_SKU &&
           g_ascii_string_to_signed(halves[0], 10, *sku + 1, BASKETS_MAX_SKU, sku, NULL) &&
           g_ascii_string_to_signed(halves[1], 10, 1, INT32_MAX, units, NULL);
}

static bool add_basket(struct arena *arena, struct baskets *baskets, const char *line)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 0);
    g_autoptr(GString) skus = g_string_new(NULL);
    g_autoptr(GString) cases = g_string_new(NULL);
    GPtrArray *pairs = arena_list(arena);
    int64_t sku = 0;
    int64_t units = 0;
    for (char **word = words; *word; word++) {
        if (!read_pair(*word, &sku, &units))
            return false;
        g_ptr_array_add(pairs, (void *)arena_printf(arena, "%" PRId64 ",%" PRId64, sku, units));
        g_string_append_printf(skus, "%s%" PRId64, word == words ? "" : ",", sku);
        g_string_append_printf(cases, " WHEN %" PRId64 " THEN %" PRId64, sku, units);
    }
    struct goods goods = {arena_text(arena, line), pairs, arena_text(arena, skus->str),
                          arena_printf(arena, "CASE sku%s END", cases->str)};
    g_ptr_array_add(baskets->all, arena_copy(arena, &goods, sizeof goods));
    baskets->highest_sku = MAX(baskets->highest_sku, (int)sku);
    return true;
}

static bool add_baskets(struct arena *arena, struct baskets *baskets, const char *path,
                        struct status *status)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, NULL, &error))
        return status_invalid(status, "%s", error->message);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (int i = 0; lines[i]; i++)
        if (*g_strstrip(lines[i]) && !add_basket(arena, baskets, lines[i]))
            return status_invalid(status, "%s, line %d: expected SKU:UNITS, with rising SKUs", path,
                                  i + 1);
    return baskets->all->len > 0 || status_invalid(status, "%s has no basket", path);
}

struct baskets *baskets_read(struct arena *arena, const char *path, struct status *status)
{
    struct baskets *baskets = ARENA_NEW(arena, struct baskets);
    baskets->all = arena_list(arena);
    return add_baskets(arena, baskets, path, status) ? baskets : NULL;
}

const struct goods *baskets_next(struct baskets *baskets)
{
    return baskets->all->pdata[atomic_fetch_add(&baskets->turn, 1) % baskets->all->len];
}
