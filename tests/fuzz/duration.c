/* Durations: what is accepted is not negative, and reads the same once written. */

#include "lib/base/duration.h"
#include "tests/fuzz/fuzz.h"

static void fuzz(struct arena *arena, struct bytes input)
{
    struct status status = {0};
    int64_t duration_ms = -1;
    if (!duration_parse(arena_bytes(arena, input).data, &duration_ms, &status)) {
        check_refusal(&status);
        return;
    }
    int64_t again_ms = -1;
    bool is_read = duration_parse(duration_format(arena, duration_ms), &again_ms, &status);
    g_assert(is_read && duration_ms >= 0 && again_ms == duration_ms);
}
