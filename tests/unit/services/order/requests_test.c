#include "services/order/requests.h"

#include "tests/unit/support/messages.h"

SUITE(order_requests);

#define LINE "{'sku':'s','quantity':1}"

static void expect_readings(request_reader *read, const ProtobufCMessageDescriptor *type,
                            const struct validation *rows, size_t count)
{
    for (const struct validation *row = rows; row < rows + count; row++) {
        struct status status = {0};
        struct command command;
        expect_fault(row->name, read(&scratch, message_from(type, row->json), &command, &status),
                     &status, row->fault);
    }
}

#define EXPECT_READINGS(method, rows)                                                              \
    expect_readings(read_##method, &ls__##method##_request__descriptor, rows, G_N_ELEMENTS(rows))

static const char *with_lines(const char *lines)
{
    return text_of("{'order_id':'o','lines':%s}", lines);
}

static const char *with_line(int64_t quantity, int64_t price)
{
    return with_lines(
        text_of("[{'sku':'s','quantity':%" PRId64 ",'unit_price':%" PRId64 "}]", quantity, price));
}

static const char *with(const char *field, const char *value)
{
    return text_of("{'order_id':'o','lines':[" LINE "],'%s':%s}", field, value);
}

Test(order_requests, submit)
{
    const int64_t too_much = INT64_C(1) << 53;
    const char *half = "{'sku':'s','quantity':1,'unit_price':4503599627370496}";
    const struct validation rows[] = {
        {"no id", "{'lines':[" LINE "]}", "order_id"},
        {"no lines", with_lines("[]"), "lines must have 1 to 2000"},
        {"2,000 lines", with_lines(list_of(LINE, 2000))},
        {"2,001 lines", with_lines(list_of(LINE, 2001)), "lines must have 1 to 2000"},
        {"no SKU", with_lines("[" LINE ",{'quantity':1}]"), "lines[1].sku"},
        {"a quantity of 0", with_line(0, 0), "lines[0].quantity"},
        {"a quantity of -1", with_line(-1, 0), "lines[0].quantity"},
        {"the largest quantity", with_line(1000000000, 0)},
        {"a unit more", with_line(1000000001, 0), "quantity must be from 1 to 1000000000"},
        {"a negative price", with_line(1, -1), "lines[0].unit_price"},
        {"the largest price and total", with_line(1, too_much - 1)},
        {"a price of 2^53", with_line(1, too_much), "lines[0].unit_price"},
        {"a product of 2^53", with_line(2, too_much / 2), "the total"},
        {"a sum of 2^53", with_lines(list_of(half, 2)), "the total"},
        {"a product that wraps to 0", with_line(4096, too_much / 2), "the total"},
        {"the longest customer", with("customer_id", string_of(64))},
        {"a longer customer", with("customer_id", string_of(65)), "customer_id"},
        {"a bad currency", with("currency", "'GBP '"), "currency"},
        {"the longest note", with("note", string_of(4096))},
        {"a longer note", with("note", string_of(4097)), "note"},
        {"a window of 99 ms", with("pay_window_ms", "99"), "pay_window_ms"},
        {"a window of 100 ms", with("pay_window_ms", "100")},
        {"a window of 30 days", with("pay_window_ms", "2592000000")},
        {"a longer window", with("pay_window_ms", "2592000001"), "pay_window_ms"},
        {"32 warehouses", with("warehouses", list_of("'w'", 32))},
        {"33 warehouses", with("warehouses", list_of("'w'", 33)), "warehouses must have 0 to 32"},
        {"an empty warehouse", with("warehouses", "['w','']"), "warehouses[1] must"},
    };
    EXPECT_READINGS(submit, rows);
}

Test(order_requests, pay)
{
    static const struct validation rows[] = {
        {"both ids", "{'order_id':'o','payment_id':'p'}"},
        {"no order", "{'payment_id':'p'}", "order_id"},
        {"no payment", "{'order_id':'o'}", "payment_id"},
    };
    EXPECT_READINGS(pay, rows);
}

Test(order_requests, extend)
{
    static const struct validation rows[] = {
        {"the earliest time", "{'order_id':'o','expires_at_ms':1}"},
        {"no time", "{'order_id':'o'}", "expires_at_ms"},
        {"no order", "{'expires_at_ms':1}", "order_id"},
    };
    EXPECT_READINGS(extend, rows);
}

Test(order_requests, cancel)
{
    const struct validation rows[] = {
        {"the longest reason", text_of("{'order_id':'o','reason':%s}", string_of(4096))},
        {"a longer one", text_of("{'order_id':'o','reason':%s}", string_of(4097)), "reason"},
        {"no order", "{}", "order_id"},
    };
    EXPECT_READINGS(cancel, rows);
}

Test(order_requests, ship)
{
    static const struct validation rows[] = {
        {"no time", "{'order_id':'o'}"},
        {"no order", "{}", "order_id"},
    };
    EXPECT_READINGS(ship, rows);
}
