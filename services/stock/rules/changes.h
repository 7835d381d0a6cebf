#pragma once

/* What a warehouse's staff do to levels, besides counting them. The books must have each level that
 * a change names, stored or not. A change that is refused returns false, and leaves them alone. */

#include "lib/base/status.h"
#include "services/stock/rules/levels.h"

struct cause {
    const char *change_id, *reason;
    int64_t happened_at_ms;
};

/* It has all that is at fault, where its message may have room for only some. */
struct refusal {
    struct status status;
    struct shortages shortages;
    /* Of `struct level`, or NULL. */
    GPtrArray *levels;
};

#define RULE_LEFT_OUT INT64_C(-1)

struct rule_change {
    const char *sku, *warehouse;
    int64_t rules[RULE_COUNT];
};

extern const char *const rule_names[RULE_COUNT];

bool books_adjust(struct books *books, struct level *level, int64_t delta, struct cause cause,
                  struct refusal *refusal);
/* These two take a line for each SKU. */
bool books_receive(struct books *books, const char *warehouse, struct lines lines,
                   struct cause cause, struct refusal *refusal);
bool books_transfer(struct books *books, const char *source, const char *destination,
                    struct lines lines, struct cause cause, struct refusal *refusal);
/* These two are about all the levels of the books. */
bool books_remove(struct books *books, struct cause cause, struct refusal *refusal);
bool books_set_rules(struct books *books, const struct rule_change *changes, size_t count,
                     bool never_reopen, struct cause cause, struct refusal *refusal);
