#pragma once

/* What the writes with a `change_id` share: the id is applied once, and only with one content; and
 * no warehouse comes about by a misspelling. */

#include "lib/batch/desk.h"
#include "services/stock/rules/changes.h"
#include "services/stock/store/levels.h"

/* Its step sets `batch` and `id`, and for a dry run `is_dry_run`. */
struct change {
    struct batch *batch;
    const char *id;
    bool is_dry_run;

    struct books books;
    /* The id is recorded already, with the same content. */
    bool is_repeat;
    /* 0 until it is. */
    int64_t recorded_at_ms;
    struct bytes fingerprint;
    struct names new_warehouses, new_likenesses;
};

static inline enum row_access change_access(const struct change *change)
{
    return change->is_dry_run ? ROWS_READ : ROWS_LOCK;
}

/* Loads the levels with these keys, looks the id up and reads the clock. Fails with ALREADY_EXISTS
 * if the id has other content. */
bool change_begin(struct change *change, const ProtobufCMessage *content, struct levels keys);
/* Fails with SIMILAR_WAREHOUSE if a new one of these is spelt like another. */
bool change_admit_warehouses(struct change *change, struct names names);
/* The same for the levels that do not exist yet, which it tells about their warehouses. */
bool change_admit_levels(struct change *change);
/* Answers the call with a refusal. Nothing has been written. */
bool change_refuse(const struct change *change, const struct refusal *refusal);
/* Writes it all, unless it is a repeat or a dry run. */
bool change_record(struct change *change);
/* Records it, and answers with ChangedLevels. */
bool change_finish(struct change *change);
