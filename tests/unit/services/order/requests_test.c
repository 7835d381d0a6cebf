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

static const char *with_reference(size_t size)
{
    return with_lines(text_of("[{'sku':'s','quantity':1,'reference':%s}]", string_of(size)));
}

static const char *change(const char *field, const char *value)
{
    return text_of("{'order_id':'o','change_id':'c','%s':%s}", field, value);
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
        {"a discount", with_lines("[{'sku':'s','quantity':1,'unit_price':5},{'sku':'d','quantity':"
                                  "1,'unit_price':-5,'no_stock':true}]")},
        {"a negative total",
         with_lines("[{'sku':'d','quantity':1,'unit_price':-1,'no_stock':true}]"),
         "must not be negative"},
        {"stocked and not", with_lines("[" LINE ",{'sku':'s','quantity':1,'no_stock':true}]"),
         "s must have no_stock on all"},
        {"the longest reference", with_reference(256)},
        {"a longer reference", with_reference(257), "lines[0].reference"},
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
    const struct validation rows[] = {
        {"no time", "{'order_id':'o'}"},
        {"lines with no id", with_lines("[" LINE "]"), "change_id is required"},
        {"2,000 lines", change("lines", list_of(LINE, 2000))},
        {"2,001 lines", change("lines", list_of(LINE, 2001)), "lines must have 0 to 2000"},
        {"no quantity", change("lines", "[" LINE ",{'sku':'s'}]"), "lines[1].quantity"},
        {"a bad warehouse", change("lines", "[{'sku':'s','quantity':1,'warehouse':' '}]"),
         "lines[0].warehouse"},
        {"the longest tracking", change("tracking", string_of(256))},
        {"a longer one", change("tracking", string_of(257)), "tracking"},
        {"no order", "{}", "order_id"},
    };
    EXPECT_READINGS(ship, rows);
}

Test(order_requests, confirm)
{
    static const struct validation rows[] = {{"an id", "{'order_id':'o'}"},
                                             {"no order", "{}", "order_id"}};
    EXPECT_READINGS(confirm, rows);
}

Test(order_requests, amend)
{
    const struct validation rows[] = {
        {"no order", "{'change_id':'c','add':[" LINE "]}", "order_id"},
        {"no id", "{'order_id':'o','add':[" LINE "]}", "change_id"},
        {"nothing to do", change("reason", "'r'"), "both empty"},
        {"2,000 to add", change("add", list_of(LINE, 2000))},
        {"2,001 to add", change("add", list_of(LINE, 2001)), "add must have 0 to 2000"},
        {"2,000 to remove", change("remove", list_of(LINE, 2000))},
        {"2,001 to remove", change("remove", list_of(LINE, 2001)), "remove must have 0 to 2000"},
        {"a discount alone",
         change("add", "[{'sku':'d','quantity':1,'unit_price':-1,'no_stock':true}]")},
        {"goods at a negative price", change("add", "[{'sku':'s','quantity':1,'unit_price':-1}]"),
         "add[0].unit_price"},
        {"a negative removal", change("remove", "[{'sku':'s','quantity':-1}]"),
         "remove[0].quantity"},
        {"no SKU", change("remove", "[" LINE ",{'quantity':1}]"), "remove[1].sku"},
        {"a negative version", change("if_version", "-1"), "if_version"},
        {"a long reason", change("reason", string_of(4097)), "reason"},
    };
    EXPECT_READINGS(amend, rows);
}

Test(order_requests, returns)
{
    const struct validation rows[] = {
        {"no id", with_lines("[" LINE "]"), "change_id"},
        {"no lines", change("lines", "[]"), "lines must have 1 to 2000"},
        {"all damaged", change("lines", "[{'sku':'s','quantity':2,'damaged':2}]")},
        {"more damaged", change("lines", "[{'sku':'s','quantity':2,'damaged':3}]"),
         "lines[0].damaged must be from 0 to 2"},
        {"fewer than none", change("lines", "[{'sku':'s','quantity':2,'damaged':-1}]"),
         "lines[0].damaged"},
        {"a long reason", change("reason", text_of("%s,'lines':[" LINE "]", string_of(4097))),
         "reason"},
    };
    EXPECT_READINGS(return, rows);
}

Test(order_requests, tell_a_repeat_from_other_content_and_from_another_method)
{
    const struct {
        request_reader *read;
        const ProtobufCMessageDescriptor *type;
        const char *json;
    } rows[] = {
        {read_amend, &ls__amend_request__descriptor, change("add", "[" LINE "]")},
        {read_amend, &ls__amend_request__descriptor, change("remove", "[" LINE "]")},
        {read_ship, &ls__ship_request__descriptor, change("lines", "[]")},
        {read_ship, &ls__ship_request__descriptor, change("lines", "[" LINE "]")},
        /* In protobuf's encoding, this is the first row. */
        {read_return, &ls__return_request__descriptor, change("lines", "[" LINE "]")},
    };
    EACH (left, rows) {
        EACH (right, rows) {
            struct command a;
            struct command b;
            struct status status;
            left->read(&scratch, message_from(left->type, left->json), &a, &status);
            right->read(&scratch, message_from(right->type, right->json), &b, &status);
            expect_number(text_of("%s and %s", left->json, right->json),
                          bytes_equal(a.fingerprint, b.fingerprint), left == right);
        }
    }
}

Test(order_requests, list)
{
    static const struct validation rows[] = {
        {"every filter",
         "{'warehouse':'w','owing':true,'created_from_ms':1,'created_before_ms':2}"},
        {"a bad warehouse", "{'warehouse':' '}", "warehouse"},
        {"a negative start", "{'created_from_ms':-1}", "created_from_ms"},
        {"a negative end", "{'created_before_ms':-1}", "created_before_ms"},
    };
    EXPECT_VALIDATIONS(validate_list, &ls__list_orders_request__descriptor, rows)
}

static const char *with_progress(const char *fields)
{
    return text_of("{'order_ids':['o'],'progress':[{'order_id':'o',%s}]}", fields);
}

Test(order_requests, resolve)
{
    const struct validation rows[] = {
        {"progress of no order", "{'progress':[{'order_id':'o'}]}", "progress must have 0 to 0"},
        {"a negative number", with_progress("'applied':-1"), "progress[0].applied"},
        {"a hold with no name", with_progress("'holds':[{}]"), "progress[0].holds[0].name"},
        {"a hold of the longest id",
         with_progress(text_of("'holds':[{'name':'revive:%s'}]", repeat("x", 64)))},
        {"all that stock may have",
         with_progress(text_of("'holds':%s", list_of("{'name':'h'}", 1001)))},
        {"more holds", with_progress(text_of("'holds':%s", list_of("{'name':'h'}", 1002))),
         "progress[0].holds"},
    };
    EXPECT_VALIDATIONS(validate_resolve, &ls__resolve_request__descriptor, rows)
}
