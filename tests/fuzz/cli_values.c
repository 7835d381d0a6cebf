/* The command line's operands and times: what is accepted is within its bounds. */

#include "services/cli/parse/moment.h"
#include "services/cli/parse/values.h"
#include "tests/fuzz/fuzz.h"

static void fuzz_goods(struct arena *arena, enum field_kind kind, const char *text)
{
    struct status status = {0};
    const struct field field = {"l", "l", kind};
    const json_t *line = json_adopt(arena, parse_field(arena, &field, text, &status));
    if (!line) {
        check_refusal(&status);
        return;
    }
    const char *sku = json_string_value(json_object_get(line, "sku"));
    g_assert(*sku && g_str_has_prefix(text, sku) && text[strlen(sku)] == ':');
    const char *reference = json_string_value(json_object_get(line, "reference"));
    g_assert(reference ? g_str_has_suffix(text, reference)
                       : strrchr(text, ':') == text + strlen(sku));
    json_int_t quantity = json_integer_value(json_object_get(line, "quantity"));
    g_assert(quantity > 0 || (quantity < 0 && kind == FIELD_AMENDMENT));
    g_assert(json_integer_value(json_object_get(line, "damaged")) <= ABS(quantity));
    g_assert(json_integer_value(json_object_get(line, "unit_price")) >= 0 ||
             json_object_get(line, "no_stock"));
}

static void fuzz(struct arena *arena, struct bytes input)
{
    const char *text = arena_bytes(arena, input).data;
    struct status status = {0};
    int64_t value = 0;
    const struct field number_field = {"n", "n", FIELD_NUMBER, .least = -5, .most = 5};
    const json_t *number = json_adopt(arena, parse_field(arena, &number_field, text, &status));
    if (number)
        g_assert(json_integer_value(number) >= -5 && json_integer_value(number) <= 5);
    else
        check_refusal(&status);

    if (parse_moment("t", text, &value, &status))
        g_assert(*text || value == 0);
    else
        check_refusal(&status);

    if (parse_deadline("t", text, INT64_C(1800000000000), &value, &status))
        g_assert(*text);
    else
        check_refusal(&status);

    if (parse_bound("t", text, &value, &status))
        g_assert(value > 0);
    else
        check_refusal(&status);

    fuzz_goods(arena, FIELD_LINE, text);
    fuzz_goods(arena, FIELD_AMENDMENT, text);
    fuzz_goods(arena, FIELD_SHIPPED, text);
    fuzz_goods(arena, FIELD_RETURNED, text);
}
