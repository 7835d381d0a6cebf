#pragma once

/* Reads a table as people export one: with or without a byte order mark (UTF-8 or UTF-16); split by
 * commas, semicolons or tabs; with any line ending; with a title above the header, empty rows and
 * padded cells; and with its columns in any order, among others that nobody asked for. */

#include "services/cli/csv/header.h"

/* Lasts until its visit returns. */
struct sheet_row {
    /* Where the row starts in the file, from 1. */
    size_t line;
    /* One for each column that was asked for: valid UTF-8, trimmed, and empty if absent. */
    const char *const *cells;
};

/* Returns false for a bad row. */
typedef bool sheet_visit(void *context, const struct sheet_row *row, struct status *status);

struct sheet {
    const struct sheet_column *columns;
    sheet_visit *visit;
    void *context;
    /* Optional: see `text_decode`. */
    const char *encoding;
    /* Optional: takes each bad row. Without it, the first one ends the reading with a failure. */
    void (*note_fault)(void *context, size_t line, const char *message);
};

/* Visits each row below the header, which is the first row that names every required column. Its
 * own failures are INVALID_ARGUMENT, and name the line if there is one. */
bool sheet_read(const struct sheet *sheet, struct bytes content, struct status *status);
/* The same for a file, which a failure names. The path "-" is the standard input. */
bool sheet_read_file(const char *path, const struct sheet_column *columns, sheet_visit *visit,
                     void *context, struct status *status);

/* `number_read`, for a caller that words its own refusal. */
bool sheet_read_integer(const char *cell, int64_t *value);
