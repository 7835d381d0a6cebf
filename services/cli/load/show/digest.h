#pragma once

/* A result in words and tables, for the terminal and the report alike. */

#include "services/cli/load/result.h"
#include "services/cli/view/cell.h"

struct digest {
    const char *title, *headline, *check;
    /* Sentences about what went wrong or was cut short. */
    GPtrArray *notes;
    /* Rows for the columns below. Only a search has trials. */
    json_t *calls, *trials;
};

extern const struct column digest_call_columns[];
extern const struct column digest_trial_columns[];

struct digest digest_of(struct arena *arena, const struct load_result *result);
void digest_print(struct arena *arena, const struct digest *digest);
