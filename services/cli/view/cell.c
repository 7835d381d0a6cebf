#include "services/cli/view/cell.h"

#include "services/cli/parse/moment.h"

#include <inttypes.h>

const char *cell_format(struct arena *arena, enum cell_kind kind, const json_t *value)
{
    if (json_is_string(value))
        return json_string_value(value);
    if (!json_is_integer(value))
        return "";
    int64_t number = json_integer_value(value);
    if (kind == CELL_TIME)
        return number == 0 ? "" : moment_format_local(arena, number);
    if (kind == CELL_UTC)
        return number == 0 ? "" : moment_format(arena, number);
    return arena_printf(arena, "%s%" PRId64, kind == CELL_CHANGE && number > 0 ? "+" : "", number);
}

const char *cell_of_row(struct arena *arena, const struct column *column, const json_t *row)
{
    return column->derive ? column->derive(arena, row)
                          : cell_format(arena, column->kind, json_object_get(row, column->key));
}

const char *cell_join(struct arena *arena, const json_t *items, cell_maker *make,
                      const char *separator, size_t most)
{
    size_t count = json_array_size(items);
    const char *text = "";
    for (size_t i = 0; i < MIN(count, most); i++)
        text = arena_printf(arena, "%s%s%s", text, i > 0 ? separator : "",
                            make(arena, json_array_get(items, i)));
    return count > most ? arena_printf(arena, "%s and %zu more", text, count - most) : text;
}

const char *member_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

int64_t member_number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

json_t *member_find(const json_t *list, const char *key, const char *text)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (text_equal(member_text(json_array_get(list, i), key), text))
            return json_array_get(list, i);
    return NULL;
}

json_t *member_of_each(struct arena *arena, const json_t *list, const char *key)
{
    json_t *members = json_build(arena, "[]");
    for (size_t i = 0; i < json_array_size(list); i++)
        json_array_append(members, json_object_get(json_array_get(list, i), key));
    return members;
}
