#include "services/cli/csv/header.h"

/* Not %, + or a currency's sign, with which a column means something else. */
static bool is_decoration(gunichar c)
{
    return g_unichar_isspace(c) || g_utf8_strchr("_-.:#*?'\"\uFEFF", -1, c);
}

/* What is left of a name to compare. One that is all decoration, such as "#", stays whole. */
static char *fold(const char *name)
{
    char *valid = g_utf8_make_valid(name, -1);
    char *folded = g_utf8_casefold(valid, -1);
    GString *letters = g_string_new("");
    for (const char *at = folded; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (!is_decoration(c))
            g_string_append_unichar(letters, c);
    }
    if (letters->len == 0)
        g_string_assign(letters, folded);
    g_free(folded);
    g_free(valid);
    return g_string_free(letters, false);
}

/* The first cell from `place` on that has this name. */
static size_t find_name(const struct record *record, size_t place, const char *name)
{
    char *wanted = fold(name);
    size_t found = HEADER_ABSENT;
    for (; place < record->field_count && found == HEADER_ABSENT; place++) {
        char *folded = fold(record->fields[place]);
        if (text_equal(folded, wanted))
            found = place;
        g_free(folded);
    }
    g_free(wanted);
    return found;
}

const struct sheet_column *header_place(const struct sheet_column *columns,
                                        const struct record *record, size_t *places)
{
    const struct sheet_column *missing = NULL;
    for (size_t i = 0; columns[i].names; i++) {
        places[i] = HEADER_ABSENT;
        for (const char *const *name = columns[i].names; *name && places[i] == HEADER_ABSENT;
             name++)
            places[i] = find_name(record, 0, *name);
        if (!missing && columns[i].is_required && places[i] == HEADER_ABSENT)
            missing = &columns[i];
    }
    return missing;
}

static bool has_no_rival(const struct sheet_column *column, const struct record *header,
                         size_t place, struct status *status)
{
    const char *title = header->fields[place];
    if (find_name(header, place + 1, title) != HEADER_ABSENT)
        return status_invalid(status, "two columns are called %s; rename one", title);
    for (const char *const *name = column->names; column->flag && *name; name++) {
        size_t rival = find_name(header, 0, *name);
        if (rival != HEADER_ABSENT && rival != place)
            return status_invalid(status, "the header has both %s and %s; choose one with %s",
                                  title, header->fields[rival], column->flag);
    }
    return true;
}

bool header_check(const struct sheet_column *columns, const struct record *header,
                  const size_t *places, struct status *status)
{
    for (size_t i = 0; columns[i].names; i++) {
        if (places[i] == HEADER_ABSENT)
            continue;
        if (!has_no_rival(&columns[i], header, places[i], status))
            return false;
        for (size_t other = 0; other < i; other++)
            if (places[other] == places[i])
                return status_invalid(status, "the column %s is chosen for two purposes",
                                      header->fields[places[i]]);
    }
    return true;
}
