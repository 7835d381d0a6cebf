#include "lib/codec/decode.h"

#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"
#include "tests/unit/support/messages.h"

SUITE(decode);

#define SUBMIT (&ls__submit_request__descriptor)
#define LIST (&ls__list_orders_request__descriptor)
#define COUNT (&ls__count_request__descriptor)

static void expect_decoding(const char *name, const ProtobufCMessageDescriptor *type,
                            struct bytes bytes, enum decode_mode mode, const char *fault)
{
    struct status status;
    expect_fault(name, decode_bytes(&scratch, type, bytes, mode, &status), &status, fault);
}

Test(decode, names_the_field_that_has_the_wrong_type_in_either_mode)
{
    const struct {
        const char *name;
        const ProtobufCMessageDescriptor *type;
        struct bytes bytes;
        const char *fault;
    } rows[] = {
        {"no fields", SUBMIT, packed_from("{}")},
        {"not a map", SUBMIT, packed_from("[]"), "the body must be a map, not a list"},
        {"a fraction", SUBMIT, packed_from("{'lines':[{},{'quantity':1.5}]}"),
         "lines[1].quantity must be an integer, not a floating"},
        {"a quoted number", SUBMIT, packed_from("{'lines':[{'quantity':'1'}]}"),
         "lines[0].quantity must be an integer, not a string"},
        {"a number for a text", SUBMIT, packed_from("{'note':1}"), "note must be a string"},
        {"a map for a list", SUBMIT, packed_from("{'lines':{}}"), "lines must be a list"},
        {"null in a list", SUBMIT, packed_from("{'lines':[null]}"), "lines[0] must be a map"},
        {"a number for a boolean", COUNT, packed_from("{'dry_run':1}"), "dry_run must be a bool"},
        {"a number for an enum", LIST, packed_from("{'state':1}"), "state must be a string"},
        {"the most in 32 bits", LIST, packed_from("{'page_size':2147483647}")},
        {"one more", LIST, packed_from("{'page_size':2147483648}"), "page_size does not fit in 32"},
        {"the least in 32 bits", LIST, packed_from("{'page_size':-2147483648}")},
        {"one less", LIST, packed_from("{'page_size':-2147483649}"), "does not fit in 32"},
        {"the most in 64 bits", COUNT, packed_from("{'counted_at_ms':9223372036854775807}")},
        {"past 64 bits", SUBMIT, BYTES("\x81\xadpay_window_ms\xcf\x80\0\0\0\0\0\0\0"),
         "pay_window_ms does not fit in 64"},
        {"binary for a text", SUBMIT, BYTES("\x81\xa4note\xc4\1x"), "not binary data"},
        {"not UTF-8", SUBMIT, BYTES("\x81\xa4note\xa1\xff"), "note must be UTF-8"},
        {"a NUL", SUBMIT, BYTES("\x81\xa4note\xa2x\0"), "note must be UTF-8"},
        {"a field twice", SUBMIT, BYTES("\x82\xa4note\xa0\xa4note\xa0"), "note is given twice"},
        {"a number for a key", SUBMIT, BYTES("\x81\1\1"), "a key that is not a string"},
    };
    EACH (row, rows) {
        expect_decoding(row->name, row->type, row->bytes, DECODE_STRICT, row->fault);
        expect_decoding(row->name, row->type, row->bytes, DECODE_TOLERANT, row->fault);
    }
}

Test(decode, skips_what_it_does_not_know_only_when_tolerant)
{
    static const struct validation rows[] = {
        {"a typo", "{'stat':{'a':[1]},'page_size':7}", "stat is not a field of ListOrdersRequest"},
        {"a new state", "{'state':'HELD','page_size':7}",
         "cannot be \"HELD\"; it is one of UNPAID,"},
        {"null", "{'state':null,'page_size':7}", "state must be a string, not null"},
    };
    EACH (row, rows) {
        struct bytes bytes = packed_from(row->json);
        expect_decoding(row->name, LIST, bytes, DECODE_STRICT, row->fault);
        struct status status;
        const Ls__ListOrdersRequest *list =
            decode_bytes(&scratch, LIST, bytes, DECODE_TOLERANT, &status);
        cr_expect(list && list->state == 0 && list->page_size == 7, "%s", row->name);
    }
}

Test(decode, takes_fields_in_any_order_and_defaults_the_rest)
{
    const Ls__SubmitRequest *request =
        message_from(SUBMIT, "{'note':'é','lines':[{'quantity':-3}],'order_id':'o'}");
    expect_text("order_id", request->order_id, "o");
    expect_text("note", request->note, "é");
    expect_text("currency", request->currency, "");
    cr_expect(request->n_lines == 1 && request->lines[0]->quantity == -3);

    struct status status;
    request = decode_object(&scratch, SUBMIT, NULL, DECODE_STRICT, &status);
    cr_expect(request && !*request->order_id && request->n_lines == 0, "an absent body");
}
