#pragma once

/* What the parts of a clean-up share. One that returns false has set the clean-up's `failure`. */

#include "services/load/cleanup/cleanup.h"
#include "services/load/levels.h"

/* A level that a run created. */
struct leftover {
    const char *sku;
    bool is_proven, has_limit;
    int64_t locked;
    /* Those of `locked` whose order has been found. */
    int64_t explained;
    /* An order that holds some of it and is not a run's, or NULL. */
    const char *stranger;
    const char *page_token;
};

/* One listing for each SKU. */
struct sku_listing {
    /* For an error: "read the history". */
    const char *job;
    /* For the progress, unless `read` shows its own. */
    const char *doing;
    size_t most_at_once;
    /* The request for the page at `page_token`, or NULL if no more is needed. */
    const ProtobufCMessage *(*ask)(struct arena *arena, const struct leftover *leftover);
    /* Returns whether the next page may matter. */
    bool (*read)(void *context, struct leftover *leftover, const json_t *page);
    void *context;
};

/* Also stops once a `read` has set the clean-up's `failure`. */
bool leftovers_read_each(struct cleanup *cleanup, const struct sku_listing *listing);
/* NULL if no run created this level. */
struct leftover *leftovers_find(const struct cleanup *cleanup, const char *sku,
                                const char *warehouse);
/* Fills the clean-up's `leftovers`. */
bool leftovers_survey(struct cleanup *cleanup);
/* Cancels the runs' orders that hold them, and notes the other holders. */
bool leftovers_cancel_holders(struct cleanup *cleanup);
void leftovers_show_progress(const struct cleanup *cleanup, const char *doing, int64_t count,
                             const char *things);
