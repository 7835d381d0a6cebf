#pragma once

/* Paging by key, the same for every list. */

#include "lib/base/arena.h"
#include "lib/base/status.h"
#include "lockstock/v1/stored.pb-c.h"

/* A page of several rows stores no more than this, so that it always fits in a reply. Short lines
 * are eight times as large there. */
enum { PAGE_MAX_STORED_SIZE = 448 * 1024 };

struct page {
    size_t size;
    /* The last row of the page before, or NULL. */
    const Ls__PagePosition *after;

    /* A store fills these in: what it has found, and the ids of the rows that cannot be read. */
    GPtrArray *items, *damaged_ids;
    /* Empty after the last page. */
    const char *next_token;
};

/* Reads a request's `page_size` and `page_token`. */
bool page_read(struct arena *arena, int32_t size, const char *token, struct page *page,
               struct status *status);
/* For lists that run by a number: the last one seen, or else one before all others. */
int64_t page_number(const struct page *page, bool is_rising);
/* The keys of the last row seen, or empty texts. */
const char *page_key(const struct page *page);
const char *page_subkey(const struct page *page);
const char *page_token(struct arena *arena, int64_t number, const char *key, const char *subkey);

/* For lists that run by a key alone: how many rows to select. The token remembers about how many
 * fit, so that where rows are large, few are fetched in vain. */
size_t page_row_limit(const struct page *page);
/* Sets the next token of such a list, given the rows that were kept, and whether more came. */
void page_end_at_key(struct arena *arena, struct page *page, size_t count, bool is_cut,
                     const char *last_key);
