#include "lib/base/duration.h"

#include "lib/base/clock.h"

#include <inttypes.h>

static const struct unit {
    const char *suffix;
    int64_t ms;
} units[] = {{"d", DAY_MS}, {"h", HOUR_MS}, {"m", MINUTE_MS}, {"s", SECOND_MS}, {"ms", 1}};

bool duration_parse(const char *text, int64_t *duration_ms, struct status *status)
{
    const char *suffix = text + strspn(text, "0123456789");
    for (size_t i = 0; suffix != text && i < G_N_ELEMENTS(units); i++) {
        if (!text_equal(suffix, units[i].suffix))
            continue;
        uint64_t count = g_ascii_strtoull(text, NULL, 10);
        if (count > (uint64_t)(INT64_MAX / units[i].ms))
            return status_invalid(status, "is too long a time");
        *duration_ms = (int64_t)count * units[i].ms;
        return true;
    }
    return status_invalid(status, "must be a whole number and a unit, like 500ms, 2s, 30m or 48h");
}

const char *duration_format(struct arena *arena, int64_t duration_ms)
{
    const struct unit *unit = units;
    while (unit->ms > 1 && (duration_ms == 0 || duration_ms % unit->ms != 0))
        unit++;
    return arena_printf(arena, "%" PRId64 "%s", duration_ms / unit->ms, unit->suffix);
}
