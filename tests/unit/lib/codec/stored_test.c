#include "lib/codec/stored.h"

#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stored.pb-c.h"
#include "tests/unit/support/messages.h"

SUITE(stored);

/* Rows in the field hold these bytes, and a repeated Submit must equal them. */
Test(stored, keeps_the_bytes_of_a_submit_and_leaves_out_defaults)
{
    static const struct {
        const char *name, *json, *packed;
    } rows[] = {
        {"every field",
         "{'order_id':'o','lines':[{'sku':'s','quantity':2,'unit_price':3}],'customer_id':'u','"
         "currency':'G','note':'n','pay_window_ms':100,'warehouses':['w']}",
         "\x0a\1o\x12\7\x0a\1s\x10\2\x18\3\x1a\1u\x22\1G\x2a\1n\x30\x64\x3a\1w"},
        {"defaults spelled out", "{'note':'','pay_window_ms':0,'order_id':'o'}", "\x0a\1o"},
    };
    EACH (row, rows)
        expect_bytes(
            row->name,
            stored_pack(&scratch, message_from(&ls__submit_request__descriptor, row->json)),
            bytes_of(row->packed));
}

Test(stored, reads_a_text_only_in_the_spelling_that_it_writes)
{
    static const struct {
        const char *name, *text;
        bool is_read;
    } rows[] = {
        {"as written", "CAE", true},
        {"URL-safe signs", "Egd4fn5-Pz8_", true},
        {"the usual signs", "Egd4fn5+Pz8/", false},
        {"padded", "CAE=", false},
        {"with a space", "CA E", false},
        {"spare bits set", "CAF", false},
        {"cut short", "CA", false},
        {"one character", "C", false},
        {"not base64", "!!!", false},
    };
    EACH (row, rows)
        expect_number(row->name,
                      stored_unpack_text(&scratch, &ls__page_position__descriptor, row->text) !=
                          NULL,
                      row->is_read);
}
