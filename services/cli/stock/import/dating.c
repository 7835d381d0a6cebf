/* Decides when a file's counts were made. */

#include "proto/contract/limits.h"
#include "services/cli/parse/moment.h"
#include "services/cli/stock/import/import.h"

const struct time_origin_words time_origins[] = {
    [TIME_FLAG] = {"flag", "--counted-at"},
    [TIME_COLUMN] = {"column", "the file's column of times"},
    [TIME_FILE] = {"modified", "the file's modification time"},
    [TIME_NOW] = {"now", "now"},
};

struct dating {
    enum time_origin origin;
    int64_t at_ms;
};

/* For the rows that have no time of their own. */
static struct dating choose_fallback(const json_t *flag, int64_t modified_at_ms, int64_t now_ms)
{
    if (json_integer_value(flag) != 0)
        return (struct dating){TIME_FLAG, json_integer_value(flag)};
    if (!flag && modified_at_ms != 0)
        return (struct dating){TIME_FILE, modified_at_ms};
    return (struct dating){TIME_NOW, now_ms};
}

static int compare_times(const void *left, const void *right)
{
    const struct count *a = left;
    const struct count *b = right;
    return (a->at_ms > b->at_ms) - (a->at_ms < b->at_ms);
}

bool import_date(struct cli *cli, struct import *import, int64_t modified_at_ms)
{
    int64_t now_ms = 0;
    if (!request_stock_time(cli, &now_ms))
        return false;
    struct dating fallback =
        choose_fallback(json_object_get(cli->given, "counted_at_ms"), modified_at_ms, now_ms);
    import->origin = fallback.origin;
    import->earliest_ms = INT64_MAX;
    GArray *items = import->counts.items;
    unsigned kept = 0;
    for (size_t i = 0; i < items->len; i++) {
        struct count count = *COUNT_AT(items, i);
        if (count.kind == COUNT_SKIPPED)
            continue;
        enum time_origin origin = count.at_ms ? TIME_COLUMN : fallback.origin;
        /* What a complete file leaves out comes last, and was missing from the start. */
        if (!count.at_ms)
            count.at_ms = count.row.line > 0 ? fallback.at_ms : import->earliest_ms;
        if (count.at_ms < now_ms - LIMIT_PAST_MS || count.at_ms > now_ms + LIMIT_AHEAD_MS)
            return status_invalid(&cli->status,
                                  "%s is %s, which is %s; say when the stock was counted with "
                                  "--counted-at, which may be now",
                                  time_origins[origin].explanation,
                                  moment_format(&cli->arena, count.at_ms),
                                  count.at_ms < now_ms ? "over 90 days ago" : "in the future");
        import->origin = MIN(import->origin, origin);
        import->earliest_ms = MIN(import->earliest_ms, count.at_ms);
        import->latest_ms = MAX(import->latest_ms, count.at_ms);
        *COUNT_AT(items, kept++) = count;
    }
    g_array_set_size(items, kept);
    if (import->latest_ms > import->earliest_ms)
        g_array_sort(items, compare_times);
    return true;
}
