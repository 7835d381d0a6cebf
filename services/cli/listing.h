#pragma once

/* Follows the pages of a method that lists. */

#include "services/cli/request.h"

struct listing {
    /* The caller sets these. `key` names the reply's rows. The numbers are 0 for the most. */
    const char *method, *key;
    json_t *request;
    int64_t limit, page_size;
    /* Whether to set `read_at_ms` before each page, since the pages are not one snapshot. */
    bool is_dated;

    /* The latest page and its rows, which last as long as `arena`: until the next is asked for. */
    struct arena *arena;
    json_t *page, *rows;
    int64_t read_at_ms;
    size_t next_row;
    /* The rows so far, and whether they are all that were wanted. */
    int64_t count;
    bool is_complete;
};

/* clang-format off */
#define LIMIT_FIELD {"--limit", "limit", FIELD_NUMBER, "N", \
    "stop after this many rows (default all)", .least = 1, .most = INT32_MAX}
/* clang-format on */

/* False or NULL at the end, and after a failure, which is left in `cli`. */
bool listing_next_page(struct cli *cli, struct listing *listing);
json_t *listing_next_row(struct cli *cli, struct listing *listing);
/* The rows of all pages as one list, or NULL after a failure. */
json_t *listing_all_rows(struct cli *cli, struct listing listing);
json_t *listing_warehouses(struct cli *cli);
/* Says which rows the latest page leaves out. */
void listing_note_damaged(const struct listing *listing);
/* Sends `cli->given`, less its `limit` and `csv`, to the command's method. Prints all pages as one
 * table, CSV file or reply; after a failure, none of them. */
enum exit_status listing_run(struct cli *cli);
