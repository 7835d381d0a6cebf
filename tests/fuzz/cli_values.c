/* The command line's operands and times: what is accepted is within its bounds. */

#include "services/cli/parse/moment.h"
#include "services/cli/parse/values.h"
#include "tests/fuzz/fuzz.h"

static void fuzz(struct arena *arena, struct bytes input)
{
    const char *text = arena_bytes(arena, input).data;
    struct status status = {0};
    int64_t value = 0;
    if (parse_number("n", text, -5, 5, &value, &status))
        g_assert(value >= -5 && value <= 5);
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

    const Ls__Line *line = parse_line(arena, text, &status);
    if (line)
        g_assert(g_str_has_prefix(text, line->sku) &&
                 strrchr(text, ':') == text + strlen(line->sku));
    else
        check_refusal(&status);
}
