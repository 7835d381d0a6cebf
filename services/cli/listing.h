#pragma once

/* Follows the pages of a method that lists. */

#include "services/cli/cli.h"
#include "services/cli/view/cell.h"

struct listing {
    const char *method;
    /* The request, and its two paging fields, which change from page to page. */
    const ProtobufCMessage *request;
    int32_t *page_size;
    const char **page_token;
    /* The reply's list, such as "orders". */
    const char *key;
    /* The most rows to fetch, or 0 for all. */
    int64_t limit;
    /* `listing_run` prints CSV, even with --json. */
    bool is_csv;
};

/* The row for --limit in a table of flags. */
/* clang-format off */
#define LISTING_LIMIT_FLAG(target) {"limit", SETTING_NUMBER, target, "N", \
    "stop after this many rows (default all)", .is_flag_only = true, .least = 1, .most = INT32_MAX}
/* clang-format on */

/* `row` lasts only for the call. */
typedef void listing_visitor(void *context, const json_t *row);

/* Holds one page at a time. Afterwards `*page_token` is empty, unless the limit stopped it. */
bool listing_visit(struct cli *cli, const struct listing *listing, listing_visitor *visit,
                   void *context);
/* Prints all pages as one table, CSV file or reply; after a failure, none of them. */
enum exit_status listing_run(struct cli *cli, const struct listing *listing,
                             const struct column *columns);
