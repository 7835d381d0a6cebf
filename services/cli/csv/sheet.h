#pragma once

/* Reads a table as people save one: as a workbook, or as text with commas, semicolons, tabs or
 * bars; with a title above the header, empty rows and padded cells; and with its columns in any
 * order, among others that nobody asked for. Failures are INVALID_ARGUMENT. */

#include "services/cli/csv/records.h"
#include "services/cli/csv/source.h"

/* What a header may call a column. Letter case, spaces and punctuation do not count, so "on_hand"
 * finds "On Hand". */
#define SHEET_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define SHEET_ABSENT SIZE_MAX

struct sheet {
    /* The header, with an item for each place: as written, as compared, and whether it is read. */
    size_t width;
    const char **titles, **keys;
    bool *is_taken;
    /* The current row, which `records_next` moves on. */
    struct records row;
    bool is_workbook;
};

/* Says whether these titles are the wanted header. It may be asked about many rows. */
typedef bool sheet_test(const void *context, const struct sheet *sheet);

/* Finds the first header that passes `test`, or says that there is none that names `wanted`. Only
 * after that failure does `sheet` have titles: those that were likeliest meant as the header. */
bool sheet_open(struct arena *arena, const struct source *source, sheet_test *test,
                const void *context, const char *wanted, struct sheet *sheet,
                struct status *status);
/* The first place from `from` on that has one of these names. `names` may be NULL. */
size_t sheet_find(const struct sheet *sheet, size_t from, const char *const *names);
bool sheet_has(const struct sheet *sheet, const char *const *names);
/* The first column that is not read, and whose title holds one of these names, or is a slip of the
 * fingers away from one. */
size_t sheet_find_like(const struct sheet *sheet, const char *const *names);
/* Finds a column in order to read it, and refuses a header that has two. `*place` may be absent.
 * The optional `flag` is how a user chooses one. */
bool sheet_take(struct sheet *sheet, const char *const *names, const char *flag, size_t *place,
                struct status *status);
/* Refuses a row whose cells may not be under their titles. */
bool sheet_validate_row(const struct sheet *sheet, struct status *status);
/* Trimmed, and empty if absent. It lasts until the next row. */
const char *sheet_cell(const struct sheet *sheet, size_t place);
/* Whether a cell is one of these words, in any letter case. */
bool sheet_is_one_of(const char *cell, const char *const *words);

/* All of the above, for a file with fixed columns. NULL `names` end a table of them. */
struct sheet_column {
    const char *const *names;
    bool is_required;
};

struct sheet_row {
    /* One for each column. */
    const char *const *cells;
};

/* Returns false for a bad row, which ends the reading. */
typedef bool sheet_visit(void *context, const struct sheet_row *row, struct status *status);

bool sheet_read_file(const char *path, struct source source, const struct sheet_column *columns,
                     sheet_visit *visit, void *context, struct status *status);
/* `number_read`, for a caller that needs no reason. */
bool sheet_read_integer(const char *cell, int64_t *value);
