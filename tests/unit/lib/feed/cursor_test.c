#include "lib/feed/cursor.h"

#include "tests/unit/support/check.h"

SUITE(cursor);

Test(cursor, reads_what_it_wrote)
{
    static const struct cursor rows[] = {{0, ""}, {7, ""}, {7, "x1"}, {INT64_MAX / 2, "a.b"}};
    EACH (row, rows) {
        const char *text = cursor_format(&scratch, "order", *row);
        struct status status;
        struct cursor cursor;
        if (!expect_fault(text, cursor_parse(&scratch, "order", text, &cursor, &status), &status,
                          NULL))
            continue;
        expect_number(text, cursor.place, row->place);
        expect_text(text, cursor.parcel, row->parcel);
    }
}

Test(cursor, refuses_any_other_text)
{
    const char *const rows[] = {"",
                                "7",
                                "order",
                                "order.",
                                "order..x",
                                "stock.7.x",
                                "orders.7",
                                "order.-1",
                                "order.7x",
                                "order. 7",
                                "order.9223372036854775807",
                                "order.99999999999999999999",
                                text_of("order.7.%s", repeat("x", CURSOR_MAX_SIZE))};
    EACH (row, rows) {
        struct status status;
        struct cursor cursor;
        expect_fault(*row, cursor_parse(&scratch, "order", *row, &cursor, &status), &status,
                     "from the order feed");
    }
}
