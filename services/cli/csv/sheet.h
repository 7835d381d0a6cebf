#pragma once

/* Reads a table as people export one: with or without a byte order mark (UTF-8 or UTF-16); split by
 * commas, semicolons or tabs; with any line ending; with a title above the header, empty rows and
 * padded cells; and with its columns in any order, among others that nobody asked for. */

#include "lib/base/status.h"

#include <stdint.h>

#define SHEET_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

struct sheet_column {
    /* What the header may call it, best first. Letter case, spaces and punctuation do not count, so
     * "on_hand" finds "On Hand". NULL ends a table of columns. */
    const char *const *names;
    bool is_required;
};

/* Lasts until its visit returns. */
struct sheet_row {
    /* Where the row starts in the file, from 1. */
    size_t line;
    /* One for each column that was asked for: valid UTF-8, trimmed, and empty if absent. */
    const char *const *cells;
};

/* After false the reading stops, and the row's place goes in front of the message. */
typedef bool sheet_visit(void *context, const struct sheet_row *row, struct status *status);

/* Visits each row below the header, which is the first row that names every required column. The
 * path "-" is the standard input. Its own failures are INVALID_ARGUMENT, and name the file. */
bool sheet_read_file(const char *path, const struct sheet_column *columns, sheet_visit *visit,
                     void *context, struct status *status);

/* Reads a cell such as "12", "-3" or "12.0". "1,000" and "1.000" are refused as ambiguous. */
bool sheet_read_integer(const char *cell, int64_t *value);
