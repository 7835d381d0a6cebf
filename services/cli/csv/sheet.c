#include "services/cli/csv/sheet.h"

#include "services/cli/csv/number.h"
#include "services/cli/csv/text.h"

enum { MAX_HEADER_LINE = 100 };

struct reader {
    const struct sheet *sheet;
    struct arena *arena;
    size_t column_count;
    char delimiter;
    struct status *status;
    bool has_failed;

    /* The row that came nearest to being a header: how many columns it has, and one it lacks. */
    size_t nearest_line, nearest_count;
    const struct sheet_column *nearest_lack;

    /* 0 until the header is found. */
    size_t header_line, header_width;
    /* For each place in the header. */
    bool *is_titled;
    /* For each column: its place in a record, and its cell in the current row. */
    size_t *places;
    const char **cells;
};

static bool fail_at(struct reader *reader, size_t line)
{
    reader->has_failed = true;
    return status_prefix(reader->status, "line %zu: ", line);
}

static void note_near_header(struct reader *reader, size_t line, const struct sheet_column *lack)
{
    size_t count = 0;
    for (size_t i = 0; i < reader->column_count; i++)
        count += reader->places[i] != HEADER_ABSENT;
    if (count <= reader->nearest_count)
        return;
    reader->nearest_line = line;
    reader->nearest_count = count;
    reader->nearest_lack = lack;
}

static bool try_header(void *context, const struct record *record)
{
    struct reader *reader = context;
    const struct sheet_column *columns = reader->sheet->columns;
    const struct sheet_column *lack = header_place(columns, record, reader->places);
    if (lack) {
        note_near_header(reader, record->line, lack);
        return record->line < MAX_HEADER_LINE;
    }
    reader->header_line = record->line;
    reader->header_width = record->field_count;
    reader->is_titled = ARENA_ARRAY(reader->arena, bool, record->field_count);
    for (size_t place = 0; place < record->field_count; place++)
        reader->is_titled[place] = *record->fields[place] != '\0';
    if (!header_check(columns, record, reader->places, reader->status))
        fail_at(reader, record->line);
    return false;
}

/* Whether the cell at `place` and the next could be 1,200, and the header suggests that they are.
 */
static bool may_be_cut_number(const struct reader *reader, const struct record *record,
                              size_t place)
{
    if (reader->delimiter != ',' || place >= record->field_count - 1)
        return false;
    return (record->field_count > reader->header_width || !reader->is_titled[place + 1]) &&
           number_could_be_grouped(bytes_of(record->fields[place]), record->fields[place + 1]);
}

/* A short row may only have lost its last cells. But if it lost one that we ignore, before one that
 * we read, the wrong cell is read. */
static bool may_have_shifted(const struct reader *reader, const struct record *record)
{
    size_t read_count = 0;
    size_t read_end = 0;
    for (size_t i = 0; i < reader->column_count; i++) {
        if (reader->places[i] < record->field_count) {
            read_count++;
            read_end = MAX(read_end, reader->places[i] + 1);
        }
    }
    for (size_t place = record->field_count; place < reader->header_width; place++)
        if (reader->is_titled[place])
            return read_count < read_end;
    return false;
}

static bool check_shape(const struct reader *reader, const struct record *record)
{
    for (size_t i = 0; i < reader->column_count; i++) {
        size_t place = reader->places[i];
        if (reader->sheet->columns[i].is_number && may_be_cut_number(reader, record, place))
            return status_invalid(reader->status,
                                  "%s,%s is ambiguous: it may be one number or two cells; write "
                                  "numbers as digits only, and give each column a header",
                                  record->fields[place], record->fields[place + 1]);
    }
    /* An unquoted delimiter shifts the cells after it, so that 1,000 would read as 1. */
    for (size_t place = reader->header_width; place < record->field_count; place++)
        if (*record->fields[place])
            return status_invalid(reader->status,
                                  "the row has more cells than the header; put quotes around a "
                                  "cell that holds '%c'",
                                  reader->delimiter);
    return !may_have_shifted(reader, record) ||
           status_invalid(
               reader->status,
               "the row has fewer cells than the header; keep the '%c' of each empty one",
               reader->delimiter);
}

static bool pick_cells(struct reader *reader, const struct record *record)
{
    for (size_t i = 0; i < reader->column_count; i++) {
        size_t place = reader->places[i];
        reader->cells[i] = place < record->field_count ? record->fields[place] : "";
        if (!g_utf8_validate(reader->cells[i], -1, NULL))
            return status_invalid(reader->status, "%s is not UTF-8",
                                  reader->sheet->columns[i].names[0]);
    }
    return true;
}

/* Returns whether to go on. */
static bool refuse_row(struct reader *reader, size_t line)
{
    if (!reader->sheet->note_fault)
        return fail_at(reader, line);
    reader->sheet->note_fault(reader->sheet->context, line, reader->status->message);
    return true;
}

static bool read_row(void *context, const struct record *record)
{
    struct reader *reader = context;
    struct sheet_row row = {record->line, reader->cells};
    if (record->line < reader->header_line)
        return true;
    if (record->has_stray_quote) {
        status_invalid(reader->status, "a stray quote joins this row to the next; put quotes "
                                       "around the whole cell, and double those inside it");
        return refuse_row(reader, record->line);
    }
    return record->line == reader->header_line ||
           (check_shape(reader, record) && pick_cells(reader, record) &&
            reader->sheet->visit(reader->sheet->context, &row, reader->status)) ||
           refuse_row(reader, record->line);
}

static const char *describe(struct arena *arena, const struct sheet_column *column)
{
    const char *names = arena_adopt(arena, g_strjoinv(" or ", (char **)column->names), g_free);
    return column->flag ? arena_printf(arena, "%s (name another with %s)", names, column->flag)
                        : names;
}

static bool refuse_headless(const struct reader *reader)
{
    if (reader->nearest_lack)
        return status_invalid(reader->status, "line %zu: the header has no column called %s",
                              reader->nearest_line, describe(reader->arena, reader->nearest_lack));
    const char *wanted = "";
    for (const struct sheet_column *column = reader->sheet->columns; column->names; column++)
        if (column->is_required)
            wanted = arena_printf(reader->arena, "%s%s%s", wanted, *wanted ? "; " : "",
                                  describe(reader->arena, column));
    return status_invalid(reader->status,
                          "no header names these columns: %s. It must be in the first %d lines, "
                          "with commas, semicolons or tabs between its cells",
                          wanted, MAX_HEADER_LINE);
}

/* The delimiter is the one with which a header appears. */
static bool read_text(struct reader *reader, struct bytes text)
{
    for (const char *delimiter = ",;\t"; *delimiter && reader->header_line == 0; delimiter++) {
        reader->delimiter = *delimiter;
        records_split(text, *delimiter, try_header, reader);
    }
    if (reader->header_line == 0)
        return refuse_headless(reader);
    size_t open_line =
        reader->has_failed ? 0 : records_split(text, reader->delimiter, read_row, reader);
    if (open_line > 0) {
        status_invalid(reader->status, "a quote is never closed");
        refuse_row(reader, open_line);
    }
    return !reader->has_failed;
}

bool sheet_read(const struct sheet *sheet, struct bytes content, struct status *status)
{
    struct arena arena = {0};
    struct reader reader = {sheet, &arena, .status = status};
    while (sheet->columns[reader.column_count].names)
        reader.column_count++;
    reader.places = ARENA_ARRAY(&arena, size_t, reader.column_count);
    reader.cells = ARENA_ARRAY(&arena, const char *, reader.column_count);
    bool is_read =
        text_decode(&arena, sheet->encoding, &content, status) && read_text(&reader, content);
    arena_clear(&arena);
    return is_read;
}

bool sheet_read_file(const char *path, const struct sheet_column *columns, sheet_visit *visit,
                     void *context, struct status *status)
{
    struct arena arena = {0};
    struct bytes content;
    bool is_read = text_load(&arena, path, &content, status) &&
                   sheet_read(&(struct sheet){columns, visit, context}, content, status);
    arena_clear(&arena);
    return is_read || status_prefix(status, "%s: ", path);
}

bool sheet_read_integer(const char *cell, int64_t *value)
{
    struct status unused;
    return number_read("", cell, value, &unused);
}
