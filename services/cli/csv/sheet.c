#include "services/cli/csv/sheet.h"

#include "services/cli/csv/number.h"

enum { MAX_HEADER_LINE = 100, MAX_WIDTH = 2048, MAX_TITLE_SIZE = 256, LONG_NAME_SIZE = 8 };

/* What is left of a title to compare, which the caller frees. %, + and a currency's sign stay,
 * since they change what a column means. So does a title that is all decoration, such as "#". */
static char *fold(const char *title)
{
    g_autofree char *valid = g_utf8_make_valid(title, (gssize)strnlen(title, MAX_TITLE_SIZE));
    g_autofree char *plain = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    g_autofree char *folded = g_utf8_casefold(plain, -1);
    GString *letters = g_string_new("");
    for (const char *at = folded; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (!g_unichar_isspace(c) && !g_utf8_strchr("_-.:#*?'\"()\uFEFF", -1, c))
            g_string_append_unichar(letters, c);
    }
    return g_string_free(letters->len > 0 ? letters : g_string_assign(letters, folded), false);
}

size_t sheet_find(const struct sheet *sheet, size_t from, const char *const *names)
{
    size_t found = SHEET_ABSENT;
    for (; names && *names; names++) {
        g_autofree char *key = fold(*names);
        for (size_t place = from; place < MIN(sheet->width, found); place++)
            if (text_equal(sheet->keys[place], key))
                found = place;
    }
    return found;
}

bool sheet_has(const struct sheet *sheet, const char *const *names)
{
    return sheet_find(sheet, 0, names) != SHEET_ABSENT;
}

/* A slip adds, drops or changes a letter, or swaps two. */
// NOLINTNEXTLINE(misc-no-recursion): it goes only as deep as `slips`.
static bool is_within(const char *text, const char *word, int slips)
{
    for (; *text && *text == *word; text++)
        word++;
    if (slips == 0 || (!*text && !*word))
        return !*text && !*word;
    bool has_both = *text && *word;
    return (*text && is_within(text + 1, word, slips - 1)) ||
           (*word && is_within(text, word + 1, slips - 1)) ||
           (has_both && is_within(text + 1, word + 1, slips - 1)) ||
           (has_both && text[0] == word[1] && text[1] == word[0] &&
            is_within(text + 2, word + 2, slips - 1));
}

/* A long name may be misspelt in a longer title too, as in "bakorder limit". */
static bool is_like(const char *key, const char *name)
{
    size_t size = strlen(name);
    bool is_long = size >= LONG_NAME_SIZE;
    bool is_alike = strstr(key, name) || is_within(key, name, is_long ? 2 : 1);
    for (size_t cut = size - 1; is_long && !is_alike && cut <= size + 1; cut++) {
        g_autofree char *start = g_strndup(key, cut);
        is_alike = is_within(start, name, 1);
    }
    return is_alike;
}

size_t sheet_find_like(const struct sheet *sheet, const char *const *names)
{
    size_t found = SHEET_ABSENT;
    for (; *names; names++) {
        g_autofree char *key = fold(*names);
        for (size_t place = 0; place < MIN(sheet->width, found); place++)
            if (!sheet->is_taken[place] && is_like(sheet->keys[place], key))
                found = place;
    }
    return found;
}

bool sheet_take(struct sheet *sheet, const char *const *names, const char *flag, size_t *place,
                struct status *status)
{
    *place = sheet_find(sheet, 0, names);
    if (*place == SHEET_ABSENT)
        return true;
    const char *title = sheet->titles[*place];
    size_t rival = sheet_find(sheet, *place + 1, names);
    if (rival != SHEET_ABSENT && (!flag || text_equal(sheet->keys[*place], sheet->keys[rival])))
        status_invalid(status, "two columns could be %s; rename one", title);
    else if (rival != SHEET_ABSENT)
        status_invalid(status, "the header has both %s and %s; choose one with %s", title,
                       sheet->titles[rival], flag);
    else if (sheet->is_taken[*place])
        status_invalid(status, "the column %s is chosen for two purposes", title);
    else
        return sheet->is_taken[*place] = true;
    return status_prefix(status, "line %zu: ", sheet->row.line);
}

/* The longest row that was no header is the likeliest to have been meant as one. */
struct search {
    struct arena *arena;
    sheet_test *test;
    const void *context;
    struct sheet longest;
};

/* The delimiter is the one with which a header appears. */
static bool find_header(struct search *search, struct source_page page, struct sheet *sheet)
{
    struct arena *arena = search->arena;
    GPtrArray *cells = arena_list(arena);
    g_ptr_array_set_free_func(cells, g_free);
    for (const char *delimiter = page.sheet ? "," : ",;\t|"; *delimiter; delimiter++) {
        *sheet = (struct sheet){.row = {page.text, *delimiter, cells}, page.sheet != NULL};
        while (records_next(&sheet->row) && sheet->row.line <= MAX_HEADER_LINE) {
            sheet->width = MIN(cells->len, MAX_WIDTH);
            sheet->titles = ARENA_ARRAY(arena, const char *, sheet->width + 1);
            sheet->keys = ARENA_ARRAY(arena, const char *, sheet->width);
            sheet->is_taken = ARENA_ARRAY(arena, bool, sheet->width);
            for (size_t i = 0; i < sheet->width; i++) {
                sheet->titles[i] = arena_text(arena, cells->pdata[i]);
                sheet->keys[i] = arena_adopt(arena, fold(cells->pdata[i]), g_free);
            }
            if (!sheet->row.fault && search->test(search->context, sheet))
                return true;
            if (sheet->width > search->longest.width)
                search->longest = *sheet;
        }
    }
    return false;
}

bool sheet_open(struct arena *arena, const struct source *source, sheet_test *test,
                const void *context, const char *wanted, struct sheet *sheet, struct status *status)
{
    GPtrArray *pages = arena_list(arena);
    *sheet = (struct sheet){0};
    if (!source_decode(arena, source, pages, status))
        return false;
    struct search search = {arena, test, context};
    const struct source_page *found = NULL;
    struct sheet header = {0};
    bool is_named = source->sheet && *source->sheet;
    for (size_t i = 0; i < pages->len; i++) {
        const struct source_page *page = pages->pdata[i];
        struct sheet candidate;
        if ((is_named && g_strcmp0(page->sheet, source->sheet) != 0) ||
            !find_header(&search, *page, &candidate))
            continue;
        if (found)
            return status_invalid(status,
                                  "both \"%s\" and \"%s\" could be read; choose with --sheet",
                                  found->sheet, page->sheet);
        found = page;
        header = candidate;
    }
    *sheet = found ? header : search.longest;
    if (found)
        return true;
    if (search.longest.width == 0 && is_named)
        return status_invalid(status, "no sheet called \"%s\" has rows", source->sheet);
    if (search.longest.width == 0)
        return status_invalid(status, "it is empty: no header names %s", wanted);
    g_autofree char *titles = g_strjoinv("\", \"", (char **)search.longest.titles);
    return status_invalid(status, "no header names %s. Line %zu has: \"%s\"", wanted,
                          search.longest.row.line, titles);
}

const char *sheet_cell(const struct sheet *sheet, size_t place)
{
    return place < sheet->row.cells->len ? sheet->row.cells->pdata[place] : "";
}

bool sheet_is_one_of(const char *cell, const char *const *words)
{
    while (*words && g_ascii_strcasecmp(cell, *words) != 0)
        words++;
    return *words != NULL;
}

bool sheet_validate_row(const struct sheet *sheet, struct status *status)
{
    if (sheet->row.fault)
        return status_invalid(status, "%s", sheet->row.fault);
    size_t count = sheet->row.cells->len;
    char delimiter = sheet->row.delimiter;
    if (sheet->is_workbook)
        return true;
    /* A short row may only have lost its last cells. But if it lost one that is ignored, before one
     * that is read, the wrong cell is read. */
    bool has_ignored = false;
    bool may_have_shifted = false;
    for (size_t place = 0; place < MAX(count, sheet->width); place++) {
        const char *cell = sheet_cell(sheet, place);
        const char *next = sheet_cell(sheet, place + 1);
        bool is_taken = place < sheet->width && sheet->is_taken[place];
        if (is_taken && !g_utf8_validate(cell, -1, NULL))
            return status_invalid(status, "%s is not UTF-8", sheet->titles[place]);
        bool may_be_split =
            is_taken && delimiter == ',' && number_could_be_grouped(bytes_of(cell), next);
        if (may_be_split && (count > sheet->width || !*sheet->titles[place + 1]))
            return status_invalid(status,
                                  "%s,%s is ambiguous: it may be one number or two cells; write "
                                  "numbers as digits only, and give each column a header",
                                  cell, next);
        if (place >= sheet->width && *cell)
            return status_invalid(status,
                                  "the row has more cells than the header; put quotes around a "
                                  "cell that holds '%c'",
                                  delimiter);
        if (place >= count && may_have_shifted && *sheet->titles[place])
            return status_invalid(
                status, "the row has fewer cells than the header; keep the '%c' of each empty one",
                delimiter);
        may_have_shifted |= place < count && is_taken && has_ignored;
        has_ignored |= !is_taken;
    }
    return true;
}

static bool has_required(const void *columns, const struct sheet *sheet)
{
    for (const struct sheet_column *column = columns; column->names; column++)
        if (column->is_required && !sheet_has(sheet, column->names))
            return false;
    return true;
}

bool sheet_read_file(const char *path, struct source source, const struct sheet_column *columns,
                     sheet_visit *visit, void *context, struct status *status)
{
    struct arena arena = {0};
    const char *wanted = "all of these columns";
    size_t count = 0;
    for (; columns[count].names; count++) {
        g_autofree char *names = g_strjoinv(" or ", (char **)columns[count].names);
        if (columns[count].is_required)
            wanted = arena_printf(&arena, "%s%s %s", wanted, count > 0 ? ";" : ":", names);
    }
    size_t *places = ARENA_ARRAY(&arena, size_t, count);
    const char **cells = ARENA_ARRAY(&arena, const char *, count);
    struct sheet sheet = {0};
    bool is_read = source_load(&arena, path, SOURCE_MAX_MIB, &source, status) &&
                   sheet_open(&arena, &source, has_required, columns, wanted, &sheet, status);
    for (size_t i = 0; is_read && i < count; i++)
        is_read = sheet_take(&sheet, columns[i].names, NULL, &places[i], status);
    while (is_read && records_next(&sheet.row)) {
        for (size_t i = 0; i < count; i++)
            cells[i] = sheet_cell(&sheet, places[i]);
        is_read = (sheet_validate_row(&sheet, status) &&
                   visit(context, &(struct sheet_row){cells}, status)) ||
                  status_prefix(status, "line %zu: ", sheet.row.line);
    }
    arena_clear(&arena);
    return is_read || status_prefix(status, "%s: ", path);
}

bool sheet_read_integer(const char *cell, int64_t *value)
{
    struct status unused;
    return number_read("", cell, value, &unused);
}
