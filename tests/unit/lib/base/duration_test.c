#include "lib/base/duration.h"

#include "tests/unit/support/check.h"

SUITE(duration);

Test(duration, reads_a_whole_number_and_a_unit)
{
    static const struct {
        const char *name, *text;
        int64_t ms;
        const char *fault;
    } rows[] = {
        {"zero", "0s", 0},
        {"milliseconds", "500ms", 500},
        {"seconds", "2s", 2000},
        {"minutes", "30m", 1800000},
        {"hours", "48h", 172800000},
        {"not octal", "010s", 10000},
        {"the most milliseconds", "9223372036854775807ms", INT64_MAX},
        {"a millisecond more", "9223372036854775808ms", .fault = "too long"},
        {"the most days", "106751991167d", INT64_C(106751991167) * 86400000},
        {"a day more", "106751991168d", .fault = "too long"},
        {"past 64 bits", "18446744073709551617ms", .fault = "too long"},
        {"empty", "", .fault = "a unit"},
        {"no unit", "5", .fault = "a unit"},
        {"no number", "s", .fault = "a unit"},
        {"negative", "-1s", .fault = "a unit"},
        {"a fraction", "1.5s", .fault = "a unit"},
        {"a space", "1 s", .fault = "a unit"},
        {"two units", "1m30s", .fault = "a unit"},
        {"a capital", "1M", .fault = "a unit"},
    };
    EACH (row, rows) {
        struct status status;
        int64_t ms = -1;
        if (expect_fault(row->name, duration_parse(row->text, &ms, &status), &status, row->fault))
            expect_number(row->name, ms, row->ms);
    }
}

Test(duration, writes_the_largest_unit_that_divides)
{
    static const struct {
        int64_t ms;
        const char *text;
    } rows[] = {{0, "0ms"},     {999, "999ms"}, {1000, "1s"},    {1001, "1001ms"},
                {90000, "90s"}, {120000, "2m"}, {3600000, "1h"}, {172800000, "2d"}};
    EACH (row, rows)
        expect_text(row->text, duration_format(&scratch, row->ms), row->text);
}
