#include "lib/codec/encode.h"

#include "lockstock/v1/stock.pb-c.h"
#include "tests/unit/support/messages.h"

SUITE(encode);

Test(encode, writes_a_map_by_name_with_its_zeros)
{
    Ls__Line line = LS__LINE__INIT;
    line.sku = "s";
    line.quantity = 300;
    expect_bytes("a line", encode_to_arena(&scratch, &line.base),
                 BYTES("\x85\xa3sku\xa1s\xa8quantity\xcd\x01\x2c\xaaunit_price\0"
                       "\xa8no_stock\xc2\xa9reference\xa0"));
}

Test(encode, writes_enums_as_names_and_an_absent_message_as_empty)
{
    static const struct {
        int outcome;
        const char *name;
    } rows[] = {{3, "STALE"}, {0, "OUTCOME_UNSPECIFIED"}, {99, "OUTCOME_UNSPECIFIED"}};
    EACH (row, rows) {
        Ls__CountResult result = LS__COUNT_RESULT__INIT;
        result.outcome = (Ls__CountResult__Outcome)row->outcome;
        expect_text(row->name, packed_to_text(encode_to_arena(&scratch, &result.base)),
                    text_of("{'outcome':'%s','level':{},'previous_on_hand':0}", row->name));
    }
}

static const char *as_request(const ProtobufCMessage *message)
{
    return packed_to_text(encode_request_to_arena(&scratch, message));
}

Test(encode, leaves_defaults_out_of_a_request_but_not_a_zero_that_was_given)
{
    Ls__CountRow row = LS__COUNT_ROW__INIT;
    Ls__CountRequest request = LS__COUNT_REQUEST__INIT;
    expect_text("nothing set", as_request(&request.base), "{}");
    request.counts = (Ls__CountRow *[]){&row};
    request.n_counts = 1;
    request.dry_run = true;
    row.sku = "s";
    expect_text("no count", as_request(&request.base), "{'counts':[{'sku':'s'}],'dry_run':true}");
    row.on_hand = 5;
    expect_text("a count", as_request(&row.base), "{'sku':'s','on_hand':5}");
    row.on_hand = 0;
    row.given_case = LS__COUNT_ROW__GIVEN_ON_HAND;
    expect_text("a count of none", as_request(&row.base), "{'sku':'s','on_hand':0}");
}

Test(encode, keeps_a_false_that_was_given)
{
    static const char *const rows[] = {"{}", "{'not_for_sale':false}", "{'not_for_sale':true}"};
    EACH (json, rows)
        expect_text(*json, as_request(message_from(&ls__set_warehouse_request__descriptor, *json)),
                    *json);
}
