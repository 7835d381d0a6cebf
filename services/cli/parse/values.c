#include "services/cli/parse/values.h"

#include "proto/contract/limits.h"

#include <inttypes.h>

bool parse_number(const char *name, const char *text, int64_t least, int64_t most, int64_t *number,
                  struct status *status)
{
    return g_ascii_string_to_signed(text, 10, least, most, number, NULL) ||
           status_invalid(status,
                          "%s must be a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                          name, least, most, text);
}

bool parse_enum(const char *name, const char *text, const ProtobufCEnumDescriptor *type, int *value,
                struct status *status)
{
    *value = 0;
    GString *names = g_string_new("");
    /* The first value is the one that means "unspecified". */
    for (unsigned i = 1; i < type->n_values; i++) {
        if (g_ascii_strcasecmp(text, type->values[i].name) == 0)
            *value = type->values[i].value;
        g_string_append_printf(names, "%s%s", i > 1 ? ", " : "", type->values[i].name);
    }
    bool is_valid =
        !*text || *value != 0 ||
        status_invalid(status, "%s must be one of %s, not '%s'", name, names->str, text);
    g_string_free(names, true);
    return is_valid;
}

Ls__Line *parse_line(struct arena *arena, const char *text, struct status *status)
{
    const char *colon = strrchr(text, ':');
    if (!colon || colon == text) {
        status_invalid(status, "'%s' must be SKU:QTY or SKU:QTY@PRICE, such as TEA:2@450", text);
        return NULL;
    }
    Ls__Line *line = ARENA_NEW(arena, Ls__Line);
    ls__line__init(line);
    line->sku = arena_bytes(arena, (struct bytes){text, (size_t)(colon - text)}).data;
    struct bytes quantity = arena_bytes(arena, (struct bytes){colon + 1, strcspn(colon + 1, "@")});
    const char *price = strchr(colon, '@');
    if (parse_number("the quantity", quantity.data, 1, LIMIT_QUANTITY, &line->quantity, status) &&
        (!price || parse_number("the price, in minor units such as cents,", price + 1, 0,
                                LIMIT_AMOUNT, &line->unit_price, status)))
        return line;
    status_prefix(status, "in '%s', ", text);
    return NULL;
}

static void free_items(void *items)
{
    g_strfreev(items);
}

const char **parse_list(struct arena *arena, const char *text, size_t *count)
{
    char **items = arena_adopt(arena, g_strsplit(text, ",", 0), free_items);
    *count = g_strv_length(items);
    return (const char **)items;
}
