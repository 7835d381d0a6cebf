#include "services/cli/stock/bulk/rerun.h"

#include "services/cli/parse/moment.h"
#include "tests/unit/support/check.h"

SUITE(rerun);

Test(rerun, replaces_flags_quotes_words_and_drops_secrets)
{
    static const struct rerun_flag flags[] = {{"at", "5"}, {"id", NULL}, {0}};
    static const struct {
        const char *name;
        char *arguments[5];
        const char *command;
        bool lacks_secret;
    } rows[] = {
        {"adds", {"a", "b.csv"}, "lockstock a b.csv --at 5"},
        {"replaces", {"--at", "1", "--id=2", "a"}, "lockstock a --at 5"},
        {"keeps a longer name", {"--attic", "1"}, "lockstock --attic 1 --at 5"},
        {"stays before --", {"a", "--", "--at"}, "lockstock a --at 5 -- --at"},
        {"quotes", {"$a b'", ""}, "lockstock '$a b'\\''' '' --at 5"},
        {"escapes", {"a\n"}, "lockstock $'\\x61\\x0a' --at 5"},
        {"a secret", {"--token", "s", "a"}, "lockstock a --at 5", true},
    };
    EACH (row, rows) {
        struct rerun rerun = rerun_build(&scratch, row->arguments, flags);
        expect_text(row->name, rerun.command, row->command);
        expect_number(row->name, rerun.lacks_secret, row->lacks_secret);
    }
}

/* GLib reads seconds as a double. One millisecond off would make a finished chunk a conflict. */
Test(rerun, a_printed_time_reads_back_to_the_millisecond)
{
    const int64_t minute_ms = INT64_C(1800000000000);
    for (int64_t time_ms = minute_ms; time_ms < minute_ms + 60000; time_ms += 7) {
        struct status status;
        int64_t read_ms = 0;
        const char *text = moment_format(&scratch, time_ms);
        if (!parse_moment("t", text, &read_ms, &status) || read_ms != time_ms)
            cr_assert_fail("%s reads as %" PRId64, text, read_ms);
    }
}
