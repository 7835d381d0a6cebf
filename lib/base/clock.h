#pragma once

#include <glib.h>
#include <stdint.h>

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)

/* The monotonic clock, for deadlines and pauses. Stored times come from the database's clock. */
static inline int64_t clock_now_ms(void)
{
    return g_get_monotonic_time() / 1000;
}

static inline void clock_sleep_ms(int64_t duration_ms)
{
    if (duration_ms > 0)
        g_usleep((gulong)duration_ms * 1000);
}
