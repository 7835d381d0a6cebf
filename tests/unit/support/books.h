#pragma once

/* Books for the stock rules, in `scratch`. */

#include "services/stock/rules/levels.h"
#include "tests/unit/support/notation.h"

struct books books_of(struct level *levels, size_t count, int64_t now_ms);
