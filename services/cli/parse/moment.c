#include "services/cli/parse/moment.h"

#include "lib/base/clock.h"
#include "lib/base/duration.h"

#include <inttypes.h>

#define MOMENT_FORMS "a date such as 2030-01-31T14:00 or 2030-01-31T14:00:00Z, or Unix milliseconds"

/* In 1973. A smaller number is a mistake: Unix seconds, 20300131, or a duration with no unit. */
#define EARLIEST_MS INT64_C(100000000000)

static bool is_day(const char *text)
{
    return g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\d$", text, G_REGEX_RAW, 0);
}

/* GLib insists on a time of day with seconds, which ISO 8601 does not. The caller frees. */
static char *with_seconds(const char *text)
{
    const int to_minutes = (int)strlen("2030-01-31T14:00");
    if (is_day(text))
        return g_strconcat(text, "T00:00:00", NULL);
    if (g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d($|[Z+-])", text, G_REGEX_RAW,
                             0))
        return g_strdup_printf("%.*s:00%s", to_minutes, text, text + to_minutes);
    return g_strdup(text);
}

static bool read_date(const char *text, int64_t *time_ms)
{
    char *whole = with_seconds(text);
    GTimeZone *zone = g_time_zone_new_local();
    GDateTime *time = g_date_time_new_from_iso8601(whole, zone);
    g_time_zone_unref(zone);
    g_free(whole);
    if (!time)
        return false;
    *time_ms = g_date_time_to_unix(time) * SECOND_MS + g_date_time_get_microsecond(time) / 1000;
    g_date_time_unref(time);
    return true;
}

static bool read_moment(const char *text, int64_t *time_ms)
{
    return (g_ascii_string_to_signed(text, 10, 0, INT64_MAX, time_ms, NULL) ||
            read_date(text, time_ms)) &&
           *time_ms >= EARLIEST_MS;
}

bool parse_moment(const char *name, const char *text, int64_t *time_ms, struct status *status)
{
    *time_ms = 0;
    /* Taken as midnight, a count would have that day's movements added a second time. */
    if (is_day(text))
        return status_invalid(status, "%s needs a time of day, as in %sT17:00", name, text);
    return !*text || read_moment(text, time_ms) ||
           status_invalid(status, "%s must be " MOMENT_FORMS ", not '%s'", name, text);
}

bool parse_deadline(const char *name, const char *text, int64_t now_ms, int64_t *time_ms,
                    struct status *status)
{
    int64_t duration_ms = 0;
    struct status not_a_duration;
    if (duration_parse(text, &duration_ms, &not_a_duration)) {
        *time_ms = now_ms + MIN(duration_ms, INT64_MAX - now_ms);
        return true;
    }
    return read_moment(text, time_ms) ||
           status_invalid(status, "%s must be a duration such as 30m, " MOMENT_FORMS ", not '%s'",
                          name, text);
}

const char *moment_format(struct arena *arena, int64_t time_ms)
{
    GDateTime *time = g_date_time_new_from_unix_utc(time_ms / SECOND_MS);
    if (!time)
        return arena_printf(arena, "%" PRId64, time_ms);
    const char *seconds = arena_adopt(arena, g_date_time_format(time, "%FT%T"), g_free);
    g_date_time_unref(time);
    return arena_printf(arena, "%s.%03" PRId64 "Z", seconds, time_ms % SECOND_MS);
}
