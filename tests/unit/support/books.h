#pragma once

/* Books for the stock rules, in `scratch`. Levels are written with ", " between them:
 *
 *     a@X 10                             10 of a are on hand in X
 *     locked=3 counted=200               and so on, if they are not 0
 *     keep=2 back=5 incoming=9 low=1     its rules
 *     priority=5 unsold                  its warehouse's
 *     arrived                            its `incoming` has fallen
 *     missed=N                           its count missed so many units; after counted=
 *     absent, removed                    it is not stored, or no longer exists */

#include "services/stock/rules/changes.h"
#include "tests/unit/support/notation.h"

struct books books_of(struct level *levels, size_t count, int64_t now_ms);
struct books books_from(const char *levels, int64_t now_ms);
/* As in "a@X keep=2 low=0"; the other rules are left out. */
struct rule_change rule_change_from(const char *words);

const char *levels_text(struct levels levels);
/* As in "TRANSFER a@X -2 delta=0 with=Y"; `delta` only if it is not the quantity. */
const char *movements_text(const struct books *books);
