#include "services/cli/csv/sheet.h"

#include "services/cli/csv/records.h"
#include "services/cli/csv/text.h"

enum { MAX_HEADER_LINE = 100 };

#define ABSENT SIZE_MAX

struct reader {
    const struct sheet_column *columns;
    size_t column_count;
    sheet_visit *visit;
    void *context;
    struct status *status;
    bool has_failed;

    /* 0 until the header is found. */
    size_t header_line, header_width;
    /* For each column: its place in a record, and its cell in the current row. */
    size_t *places;
    const char **cells;
};

static const char *skip_punctuation(const char *text)
{
    while (g_ascii_ispunct(*text) || g_ascii_isspace(*text))
        text++;
    return text;
}

static bool is_same_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        a = skip_punctuation(a);
        b = skip_punctuation(b);
        if (!*a || g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return *a == *b;
    }
}

static size_t find_place(const struct sheet_column *column, const struct record *record)
{
    for (const char *const *name = column->names; *name; name++)
        for (size_t place = 0; place < record->field_count; place++)
            if (is_same_name(record->fields[place], *name))
                return place;
    return ABSENT;
}

static bool fail_at(struct reader *reader, size_t line)
{
    reader->has_failed = true;
    return status_prefix(reader->status, "line %zu: ", line);
}

static bool has_no_twin(const struct record *header, size_t place, struct status *status)
{
    for (size_t other = place + 1; other < header->field_count; other++)
        if (is_same_name(header->fields[place], header->fields[other]))
            return status_invalid(status, "two columns are called %s", header->fields[place]);
    return true;
}

static bool try_header(void *context, const struct record *record)
{
    struct reader *reader = context;
    for (size_t i = 0; i < reader->column_count; i++) {
        reader->places[i] = find_place(&reader->columns[i], record);
        if (reader->places[i] == ABSENT && reader->columns[i].is_required)
            return record->line < MAX_HEADER_LINE;
    }
    reader->header_line = record->line;
    reader->header_width = record->field_count;
    for (size_t i = 0; i < reader->column_count; i++)
        if (reader->places[i] != ABSENT && !has_no_twin(record, reader->places[i], reader->status))
            return fail_at(reader, record->line);
    return false;
}

static bool pick_cells(struct reader *reader, const struct record *record)
{
    /* An unquoted delimiter shifts the cells after it, so that 1,000 would read as 1. */
    for (size_t place = reader->header_width; place < record->field_count; place++)
        if (*record->fields[place])
            return status_invalid(reader->status, "the row has more cells than the header");
    for (size_t i = 0; i < reader->column_count; i++) {
        size_t place = reader->places[i];
        reader->cells[i] = place < record->field_count ? record->fields[place] : "";
        if (!g_utf8_validate(reader->cells[i], -1, NULL))
            return status_invalid(reader->status, "%s is not UTF-8", reader->columns[i].names[0]);
    }
    return true;
}

static bool read_row(void *context, const struct record *record)
{
    struct reader *reader = context;
    struct sheet_row row = {record->line, reader->cells};
    return record->line <= reader->header_line ||
           (pick_cells(reader, record) && reader->visit(reader->context, &row, reader->status)) ||
           fail_at(reader, record->line);
}

static bool refuse_headless(const struct sheet_column *columns, struct status *status)
{
    GString *wanted = g_string_new("");
    for (; columns->names; columns++) {
        if (!columns->is_required)
            continue;
        g_string_append(wanted, wanted->len > 0 ? "; " : "");
        for (const char *const *name = columns->names; *name; name++)
            g_string_append_printf(wanted, "%s%s", name == columns->names ? "" : " or ", *name);
    }
    status_invalid(status, "no header names these columns: %s", wanted->str);
    g_string_free(wanted, true);
    return false;
}

/* The delimiter is the one with which a header appears. */
static bool read_text(struct reader *reader, struct bytes text)
{
    for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
        records_split(text, *delimiter, try_header, reader);
        if (reader->header_line == 0)
            continue;
        size_t open_line =
            reader->has_failed ? 0 : records_split(text, *delimiter, read_row, reader);
        if (open_line > 0)
            return status_invalid(reader->status, "line %zu: a quote is never closed", open_line);
        return !reader->has_failed;
    }
    return refuse_headless(reader->columns, reader->status);
}

bool sheet_read_file(const char *path, const struct sheet_column *columns, sheet_visit *visit,
                     void *context, struct status *status)
{
    struct arena arena = {0};
    struct reader reader = {columns, .visit = visit, .context = context, .status = status};
    while (columns[reader.column_count].names)
        reader.column_count++;
    reader.places = ARENA_ARRAY(&arena, size_t, reader.column_count);
    reader.cells = ARENA_ARRAY(&arena, const char *, reader.column_count);
    struct bytes text;
    bool is_read = text_load(&arena, path, &text, status) && read_text(&reader, text);
    arena_clear(&arena);
    return is_read || status_prefix(status, "%s: ", path);
}

bool sheet_read_integer(const char *cell, int64_t *value)
{
    char digits[24];
    size_t size = strcspn(cell, ".,");
    const char *decimals = cell[size] ? cell + size + 1 : "0";
    if (size >= sizeof digits || !(text_equal(decimals, "0") || text_equal(decimals, "00")))
        return false;
    g_strlcpy(digits, cell, size + 1);
    return g_ascii_string_to_signed(digits, 10, INT64_MIN, INT64_MAX, value, NULL);
}
