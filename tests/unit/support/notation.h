#pragma once

/* Goods as words, so that a table's case fits in a row. A SKU is a small letter, and a warehouse a
 * capital:
 *
 *     a2          2 units of a, at a price of 10
 *     a2$-5!      at a price of -5, and `no_stock`
 *     a2@X>Y      in X, though they left from Y, or came back there
 *     a5@X/s2/r1  of which 2 have shipped and 1 is returned; /b is backordered, /d damaged
 *     a5@X/c2/t9  of which 2 count against P's limit that began at 9; only `counted_text` says so
 *
 * All results are in `scratch`. */

#include "proto/contract/journal.h"
#include "tests/unit/support/check.h"

#include <protobuf-c/protobuf-c.h>

struct goods {
    struct line line;
    struct allocation allocation;
    /* Its kind is not set. */
    struct move move;
};

/* The list ends with NULL. */
const char *const *split(const char *text, const char *separator);
const char *joined(const char *text, const char *separator, const char *more);
/* What follows `prefix` in a word, or NULL. */
const char *after(const char *word, const char *prefix);
/* Whether the word has the prefix. If so, sets the number that follows. */
bool read_number(const char *word, const char *prefix, int64_t *number);
#define APPEND(list, item)                                                                         \
    ((list).items = arena_append(&scratch, (list).items, (list).count++, &(item), sizeof(item)))

struct goods goods_from(const char *word);
struct lines lines_from(const char *words);
struct allocations allocations_from(const char *words);
/* As in "2 join=h free a1@X ship a2@X a1@Y deduct at=150". */
struct journal_entry entry_from(const char *words);

/* The mark and the number, or nothing if that is the usual one. */
const char *unless(int64_t usual, const char *mark, int64_t number);
const char *enum_name(const ProtobufCEnumDescriptor *type, unsigned value);
const char *lines_text(struct lines lines);
const char *allocations_text(struct allocations allocations);
/* As in "P/c2/t9", or empty. */
const char *counted_text(struct counted counted);
const char *entry_text(const struct journal_entry *entry);
/* As in "a4>3": 4 requested, and 3 available. */
const char *shortages_text(struct shortages shortages);
