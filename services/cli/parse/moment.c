#include "services/cli/parse/moment.h"

#include "lib/base/clock.h"
#include "lib/base/duration.h"

#include <inttypes.h>
#include <time.h>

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

/* Takes `time`, which may be NULL. */
static int64_t to_ms(GDateTime *time)
{
    g_autoptr(GDateTime) owned = time;
    return owned
               ? g_date_time_to_unix(owned) * SECOND_MS + g_date_time_get_microsecond(owned) / 1000
               : 0;
}

static bool read_moment(const char *text, int64_t *time_ms)
{
    g_autofree char *whole = with_seconds(text);
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    if (!g_ascii_string_to_signed(text, 10, 0, INT64_MAX, time_ms, NULL))
        *time_ms = to_ms(g_date_time_new_from_iso8601(whole, zone));
    return *time_ms >= EARLIEST_MS;
}

bool parse_moment(const char *name, const char *text, int64_t *time_ms, struct status *status)
{
    *time_ms = 0;
    /* Taken as midnight, a count would have that day's movements added a second time. */
    if (is_day(text))
        return status_invalid(status, "%s needs a time of day, as in %sT17:00", name, text);
    return !*text || text_equal(text, "now") || read_moment(text, time_ms) ||
           status_invalid(status, "%s must be " MOMENT_FORMS ", not '%s'", name, text);
}

bool parse_cell_moment(const char *text, bool is_utc, int64_t *time_ms, struct status *status)
{
    static const char *const forms[] = {"%Y-%m-%d %T", "%Y/%m/%d %T", "%d.%m.%Y %T", "%d-%m-%Y %T",
                                        "%d/%m/%Y %T", "%m/%d/%Y %T", "%d/%m/%Y %r", "%m/%d/%Y %r"};
    g_autoptr(GTimeZone) zone = is_utc ? g_time_zone_new_utc() : g_time_zone_new_local();
    *time_ms = to_ms(g_date_time_new_from_iso8601(text, zone));
    char *end = NULL;
    /* A workbook counts days, of which 1970 begins the 25,569th. */
    double days = g_ascii_strtod(text, &end) - 25569;
    if (!*end && strchr(text, '.') && days > 0 && days < 100000) {
        int64_t clock_ms = (int64_t)(days * (double)DAY_MS + 0.5);
        gint64 second = clock_ms / SECOND_MS;
        int interval = g_time_zone_adjust_time(zone, G_TIME_TYPE_STANDARD, &second);
        *time_ms = clock_ms - g_time_zone_get_offset(zone, interval) * SECOND_MS;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        struct tm parts = {0};
        end = strptime(text, forms[i], &parts);
        if (!end || *end || parts.tm_year < 70)
            continue;
        int64_t form_ms =
            to_ms(g_date_time_new(zone, parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
                                  parts.tm_hour, parts.tm_min, parts.tm_sec));
        if (*time_ms && form_ms != *time_ms)
            return status_invalid(
                status,
                "the time \"%s\" may have the day or the month first; write it as "
                "2030-01-31 14:00:00, or overrule it with --counted-at",
                text);
        *time_ms = form_ms;
    }
    return *time_ms >= EARLIEST_MS ||
           status_invalid(status,
                          "the time \"%.40s\" is not a date with hours, minutes and seconds; write "
                          "it as 2030-01-31 14:00:00, or overrule it with --counted-at",
                          text);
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

bool parse_bound(const char *name, const char *text, int64_t *time_ms, struct status *status)
{
    return read_moment(text, time_ms) ||
           status_invalid(status, "%s must be a day such as 2030-01-31, " MOMENT_FORMS ", not '%s'",
                          name, text);
}

/* Takes `time`, which is NULL if no date can show `time_ms`. */
static const char *format(struct arena *arena, GDateTime *time, const char *form, int64_t time_ms)
{
    g_autoptr(GDateTime) owned = time;
    return owned ? arena_adopt(arena, g_date_time_format(owned, form), g_free)
                 : arena_printf(arena, "%" PRId64, time_ms);
}

const char *moment_format(struct arena *arena, int64_t time_ms)
{
    const char *form = arena_printf(arena, "%%FT%%T.%03" PRId64 "Z", time_ms % SECOND_MS);
    return format(arena, g_date_time_new_from_unix_utc(time_ms / SECOND_MS), form, time_ms);
}

const char *moment_format_local(struct arena *arena, int64_t time_ms)
{
    return format(arena, g_date_time_new_from_unix_local(time_ms / SECOND_MS), "%F %T%:z", time_ms);
}
