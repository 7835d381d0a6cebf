#pragma once

/* What Count and Adjust share: a `change_id` is applied once, and only with one content. */

#include "services/stock/store/levels.h"

struct change {
    const char *id;
    struct bytes fingerprint;
    /* The id is recorded already, with the same content. */
    bool is_repeat;
};

/* Loads `levels`, and looks the id up. Fails with ALREADY_EXISTS if the id has other content. */
bool change_begin(db *db, const char *id, const ProtobufCMessage *request, enum row_access access,
                  struct levels levels, struct change *change);
/* Writes the id, the levels and the list of `Ls__Movement`. */
bool change_record(db *db, const struct change *change, struct levels levels,
                   const GPtrArray *movements, int64_t now_ms);
