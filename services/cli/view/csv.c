#include "services/cli/view/csv.h"

#include "services/cli/csv/writer.h"
#include "services/cli/parse/moment.h"

static void end_cell(GString *csv, const struct column *column)
{
    g_string_append_c(csv, column[1].title ? ',' : '\n');
}

void csv_append_header(GString *csv, const struct column *columns)
{
    for (const struct column *column = columns; column->title; column++) {
        writer_append_text(csv, column->title);
        end_cell(csv, column);
    }
}

/* Text stays as it is stored: a terminal's escapes would not read back. */
static const char *raw_cell(struct arena *arena, const struct column *column, const json_t *row)
{
    if (column->derive)
        return column->derive(arena, row);
    if (column->kind == CELL_TEXT)
        return member_text(row, column->key);
    int64_t number = member_number(row, column->key);
    if (column->kind == CELL_TIME)
        return number == 0 ? "" : moment_format(arena, number);
    return cell_format(arena, CELL_NUMBER, json_object_get(row, column->key));
}

void csv_append_row(GString *csv, const struct column *columns, const json_t *row)
{
    struct arena arena = {0};
    for (const struct column *column = columns; column->title; column++) {
        const char *text = raw_cell(&arena, column, row);
        /* A guard would turn -2 into text. */
        if (column->kind == CELL_NUMBER &&
            g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, NULL, NULL))
            g_string_append(csv, text);
        else
            writer_append_text(csv, text);
        end_cell(csv, column);
    }
    arena_clear(&arena);
}
