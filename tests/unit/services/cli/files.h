#pragma once

/* Reads the text of a stock file of any kind, in a shop that has the warehouses "north-yard",
 * "twin" and "Twin". */

#include "services/cli/stock/files/reader.h"
#include "tests/unit/support/check.h"

struct file {
    const char *name, *content;
    /* The items as "SKU/warehouse=VALUE " and the lines of notes as "#N ", or a part of the
     * refusal. */
    const char *expected;
    struct file_flags flags;
    const char *encoding;
    /* For content with NULs. */
    size_t size;
};

struct file_kind {
    file_parser *parse;
    unsigned item_size;
    /* An item's VALUE, or NULL to leave it out. */
    const char *(*show)(const void *item);
};

void expect_file(const struct file_kind *kind, const struct file *file);
void expect_file_refused(const struct file_kind *kind, const struct file *file);
