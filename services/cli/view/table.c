#include "services/cli/view/table.h"

#include "services/cli/csv/formula.h"
#include "services/cli/view/text.h"

enum { GAP = 2 };

struct table {
    struct arena *arena;
    FILE *stream;
    enum table_form form;
    const struct column *columns;
    size_t column_count, row_count;
    /* For aligning. The cells are row after row, beginning with the titles. */
    size_t *widths;
    bool *is_shown;
    GPtrArray *cells;
};

static void keep_cell(table *table, size_t column, const char *text)
{
    size_t width = text_width(text);
    table->widths[column] = MAX(table->widths[column], width);
    g_ptr_array_add(table->cells, (void *)arena_text(table->arena, text));
}

/* A NULL `row` stands for the titles. */
static void add_cells(table *table, const json_t *row)
{
    struct arena scratch = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        const char *text = row ? cell_of_row(&scratch, column, row) : column->title;
        if (table->form == TABLE_ALIGNED) {
            table->is_shown[i] |=
                !column->omit_if_all || (row && !text_equal(text, column->omit_if_all));
            keep_cell(table, i, *text ? text_escape(&scratch, text) : "-");
            continue;
        }
        /* A terminal's escapes would not read back, and a guard would turn -2 into text. */
        bool is_number = json_is_integer(json_object_get(row, column->key));
        (void)fputs(is_number ? text : formula_quote(&scratch, text), table->stream);
        (void)fputc(column[1].title ? ',' : '\n', table->stream);
    }
    arena_clear(&scratch);
}

table *table_begin(struct arena *arena, FILE *stream, enum table_form form,
                   const struct column *columns)
{
    table *table = ARENA_NEW(arena, struct table);
    *table = (struct table){arena, stream, form, columns, .cells = arena_list(arena)};
    while (form != TABLE_JSON && columns[table->column_count].title)
        table->column_count++;
    table->widths = ARENA_ARRAY(arena, size_t, table->column_count);
    table->is_shown = ARENA_ARRAY(arena, bool, table->column_count);
    if (form == TABLE_JSON)
        (void)fputc('[', stream);
    else
        add_cells(table, NULL);
    return table;
}

void table_add(table *table, const json_t *row)
{
    if (table->form == TABLE_JSON) {
        (void)fputs(table->row_count++ > 0 ? "," : "", table->stream);
        json_dumpf(row, table->stream, JSON_COMPACT);
    } else {
        add_cells(table, row);
    }
}

static void print_aligned(const table *table, size_t first_cell)
{
    /* Spaces are owed until a cell follows them, so that no row ends in any. */
    size_t owed = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->is_shown[i])
            continue;
        const char *text = table->cells->pdata[first_cell + i];
        size_t padding = table->widths[i] - text_width(text);
        enum cell_kind kind = table->columns[i].kind;
        size_t before = kind == CELL_NUMBER || kind == CELL_CHANGE ? padding : 0;
        (void)fprintf(table->stream, "%*s%s", (int)(owed + before), "", text);
        owed = padding - before + GAP;
    }
    (void)fputc('\n', table->stream);
}

void table_end(const table *table)
{
    for (size_t cell = 0; cell < table->cells->len; cell += table->column_count)
        print_aligned(table, cell);
    if (table->form == TABLE_JSON)
        (void)fputc(']', table->stream);
}

void table_print_rows(FILE *stream, const struct column *columns, const json_t *rows)
{
    struct arena arena = {0};
    table *table = table_begin(&arena, stream, TABLE_ALIGNED, columns);
    for (size_t i = 0; i < json_array_size(rows); i++)
        table_add(table, json_array_get(rows, i));
    table_end(table);
    arena_clear(&arena);
}

void table_print_record(FILE *stream, const struct column *columns, const json_t *record)
{
    size_t width = 0;
    for (const struct column *column = columns; column->title; column++)
        width = MAX(width, strlen(column->title));
    struct arena arena = {0};
    for (const struct column *column = columns; column->title; column++) {
        const char *text = text_escape(&arena, cell_of_row(&arena, column, record));
        if (*text)
            (void)fprintf(stream, "%-*s%s\n", (int)(width + GAP), column->title, text);
    }
    arena_clear(&arena);
}
