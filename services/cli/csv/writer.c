#include "services/cli/csv/writer.h"

#include "services/cli/csv/formula.h"

#include <csv.h>
#include <string.h>

void writer_append_text(GString *csv, const char *text)
{
    GString *cell = g_string_new(text);
    if (formula_needs_guard(text))
        g_string_prepend_c(cell, FORMULA_GUARD);
    /* Also for the delimiters of other locales, where the rest would become a cell of its own. */
    if (strpbrk(text, ",;\t\"\r\n")) {
        size_t start = csv->len;
        size_t size = csv_write(NULL, 0, cell->str, cell->len);
        g_string_set_size(csv, start + size);
        csv_write(csv->str + start, size, cell->str, cell->len);
    } else {
        g_string_append(csv, cell->str);
    }
    g_string_free(cell, true);
}
