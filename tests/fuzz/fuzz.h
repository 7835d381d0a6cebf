#pragma once

/* The entry point that every target shares. A target defines `fuzz`, and fails by aborting. */

#include "lib/base/arena.h"
#include "lib/base/status.h"

#include <stdint.h>

static void fuzz(struct arena *arena, struct bytes input);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    fuzz(&arena, (struct bytes){(const char *)data, size});
    arena_clear(&arena);
    return 0;
}

static inline bool is_utf8(const char *text)
{
    return g_utf8_validate(text, -1, NULL);
}

/* A refusal goes on the wire or to a person, so it must be readable. */
static inline void check_refusal(const struct status *status)
{
    g_assert(status->code == CODE_INVALID_ARGUMENT);
    g_assert(*status->message && is_utf8(status->message));
}
