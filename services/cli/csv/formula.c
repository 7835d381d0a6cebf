#include "services/cli/csv/formula.h"

#include <glib.h>
#include <string.h>

bool formula_is_rounded_number(const char *text)
{
    return strstr(text, "E+") &&
           g_regex_match_simple("^\\d([.,]\\d+)?E\\+\\d+$", text, G_REGEX_RAW, 0);
}

bool formula_needs_guard(const char *text)
{
    /* The last four are the full-width forms, which East Asian spreadsheets run too. */
    static const char *const starts[] = {"=",      "+",      "-",      "@",
                                         "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};
    text += strspn(text, "' \t\r\n");
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(text, starts[i]))
            return true;
    return formula_is_rounded_number(text);
}

const char *formula_unguard(const char *cell)
{
    return *cell == FORMULA_GUARD && formula_needs_guard(cell + 1) ? cell + 1 : cell;
}
