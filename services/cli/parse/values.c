#include "services/cli/parse/values.h"

#include "lib/base/duration.h"
#include "proto/contract/fields.h"
#include "services/cli/parse/lines.h"
#include "services/cli/parse/moment.h"

#include <inttypes.h>

bool parse_number(const char *name, const char *text, int64_t least, int64_t most, int64_t *number,
                  struct status *status)
{
    return g_ascii_string_to_signed(text, 10, least, most, number, NULL) ||
           status_invalid(status,
                          "%s must be a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                          name, least, most, text);
}

static bool parse_duration(struct arena *arena, const struct field *field, const char *text,
                           int64_t *duration_ms, struct status *status)
{
    if (!duration_parse(text, duration_ms, status))
        return status_prefix(status, "%s ", field->name);
    return (*duration_ms >= field->least && *duration_ms <= field->most) ||
           status_invalid(status, "%s must be from %s to %s", field->name,
                          duration_format(arena, field->least),
                          duration_format(arena, field->most));
}

static bool validate_id(const struct field *field, const char *text, struct status *status)
{
    if (!g_utf8_validate(text, -1, NULL))
        return status_invalid(status, "%s is not UTF-8", field->name);
    if ((int64_t)strlen(text) > field->most)
        return status_invalid(status, "%s must have at most %" PRId64 " bytes", field->name,
                              field->most);
    return field_validate_id(field->name, text, status);
}

static json_t *parse_enum(struct arena *arena, const struct field *field, const char *text,
                          struct status *status)
{
    const char *names = "";
    /* The first value is the one that means "unspecified". */
    for (unsigned i = 1; i < field->type->n_values; i++) {
        const char *name = field->type->values[i].name;
        if (g_ascii_strcasecmp(text, name) == 0)
            return json_string(name);
        names = arena_printf(arena, "%s%s%s", names, i > 1 ? ", " : "", name);
    }
    status_invalid(status, "%s must be one of %s, not '%s'", field->name, names, text);
    return NULL;
}

static json_t *parse_list(struct arena *arena, const char *text)
{
    json_t *items = json_array();
    for (char *rest = arena_copy(arena, text, strlen(text) + 1); rest;)
        json_array_append_new(items, json_string_nocheck(strsep(&rest, ",")));
    return items;
}

json_t *parse_field(struct arena *arena, const struct field *field, const char *text,
                    struct status *status)
{
    int64_t number = 0;
    bool is_read = false;
    switch (field->kind) {
    case FIELD_NUMBER:
        is_read = parse_number(field->name, text, field->least, field->most, &number, status);
        break;
    case FIELD_DURATION:
        is_read = parse_duration(arena, field, text, &number, status);
        break;
    case FIELD_MOMENT:
        is_read = parse_moment(field->name, text, &number, status);
        break;
    case FIELD_DEADLINE:
        is_read = parse_deadline(field->name, text, g_get_real_time() / 1000, &number, status);
        break;
    case FIELD_BOUND:
        is_read = parse_bound(field->name, text, &number, status);
        break;
    case FIELD_ID:
        return validate_id(field, text, status) ? json_string(text) : NULL;
    case FIELD_ENUM:
        return parse_enum(arena, field, text, status);
    case FIELD_LIST:
        return parse_list(arena, text);
    case FIELD_LINE:
        return parse_line(arena, text, status);
    case FIELD_AMENDMENT:
        return parse_amendment(arena, text, status);
    case FIELD_SHIPPED:
        return parse_shipped(arena, text, status);
    case FIELD_RETURNED:
        return parse_returned(arena, text, status);
    default:
        /* The service validates text, and names the field that is not UTF-8. */
        return json_string_nocheck(text);
    }
    return is_read ? json_integer(number) : NULL;
}
