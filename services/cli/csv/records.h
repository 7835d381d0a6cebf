#pragma once

/* Splits CSV text into records, with libcsv. */

#include "lib/base/bytes.h"

/* Lasts until its visit returns. */
struct record {
    /* Where it starts, from 1. */
    size_t line;
    /* Trimmed. At least one is not empty. */
    const char *const *fields;
    size_t field_count;
    /* It spans lines and breaks the rules of quoting, so it has probably swallowed other rows. */
    bool has_stray_quote;
};

/* Returns whether to go on. */
typedef bool record_visit(void *context, const struct record *record);

/* Returns the line of a record whose quote is never closed, or 0. */
size_t records_split(struct bytes text, char delimiter, record_visit *visit, void *context);
