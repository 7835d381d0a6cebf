#include "lib/codec/json.h"

#include "lib/codec/document.h"
#include "lib/codec/json_text.h"
#include "tests/unit/support/messages.h"

SUITE(json);

static const char *nested(size_t depth)
{
    return text_of("%s%s", repeat("[", depth), repeat("]", depth));
}

Test(json, becomes_msgpack_or_says_why_not)
{
    const struct {
        const char *name, *text;
        struct bytes packed;
        const char *fault;
    } rows[] = {
        {"each kind", "{\"k\":[null,true,false,-1,\"é\"]}",
         BYTES("\x81\xa1k\x95\xc0\xc3\xc2\xff\xa2é")},
        {"a whole float stays one", "[1.0]", BYTES("\x91\xcb\x3f\xf0\0\0\0\0\0\0")},
        {"past 2^53", "[9007199254740993]", BYTES("\x91\xcf\0\x20\0\0\0\0\0\1")},
        {"past 64 bits", "[9223372036854775808]", .fault = "bad JSON"},
        {"16 deep", nested(16), bytes_of(text_of("%s\x90", repeat("\x91", 15)))},
        {"17 deep", nested(17), .fault = "16 deep"},
        {"empty", "", .fault = "bad JSON"},
        {"broken", "{\n\"a\":}", .fault = "line 2, column 5"},
        {"a key twice", "{\"a\":1,\"a\":2}", .fault = "duplicate"},
        {"two values", "{}{}", .fault = "bad JSON"},
        {"a NUL", "[\"\\u0000\"]", .fault = "bad JSON"},
    };
    EACH (row, rows) {
        struct status status;
        struct bytes packed = {0};
        json_t *value = json_parse(&scratch, bytes_of(row->text), &status);
        if (expect_fault(row->name, value && json_to_msgpack(&scratch, value, &packed, &status),
                         &status, row->fault))
            expect_bytes(row->name, packed, row->packed);
    }
}

Test(json, refuses_msgpack_that_it_cannot_express)
{
    const struct {
        const char *name;
        struct bytes packed;
        const char *fault;
    } rows[] = {
        {"the largest integer", BYTES("\xcf\x7f\xff\xff\xff\xff\xff\xff\xff")},
        {"one more", BYTES("\xcf\x80\0\0\0\0\0\0\0"), "cannot express"},
        {"binary", BYTES("\x91\xc4\0"), "cannot express"},
        {"NaN", BYTES("\x81\xa1k\xca\x7f\xc0\0\0"), "cannot express"},
        {"a number for a key", BYTES("\x81\1\1"), "cannot express"},
        {"a key that is not UTF-8", BYTES("\x81\xa1\xff\1"), "cannot express"},
        {"cut short", BYTES("\x92\1"), "cut short"},
    };
    EACH (row, rows) {
        struct status status;
        expect_fault(row->name, json_from_msgpack(&scratch, row->packed, &status), &status,
                     row->fault);
    }
}

Test(json, writes_the_same_text_without_a_tree)
{
    const struct {
        struct bytes packed;
        const char *text;
    } rows[] = {
        {BYTES("\x82\xa1k\x95\xc0\xc3\xc2\xff\0\xa0\x80"),
         "{\"k\":[null,true,false,-1,0],\"\":{}}"},
        {BYTES("\x94\xa1\"\xa1\\\xa2\n\0\xa2é"), "[\"\\\"\",\"\\\\\",\"\\n\\u0000\",\"é\"]"},
        {BYTES("\xcf\x7f\xff\xff\xff\xff\xff\xff\xff"), "9223372036854775807"},
        {BYTES("\xcf\x80\0\0\0\0\0\0\0"), ""},
        {BYTES("\x91\xa1\xff"), ""},
        {BYTES("\x81\1\1"), ""},
    };
    EACH (row, rows) {
        struct status status;
        struct document document;
        cr_assert(document_open(&document, row->packed, DOCUMENT_MAX_VALUES, &status));
        expect_bytes(row->text, json_text_of(&scratch, &document.root), bytes_of(row->text));
        document_close(&document);
    }
}

Test(json, gives_a_status_the_shape_of_an_error_reply)
{
    struct status status;
    struct bytes packed = {0};
    status_refuse(&status, "NOT_PAID", "wait");
    cr_assert(json_to_msgpack(&scratch, json_from_status(&scratch, &status), &packed, &status));
    expect_text("error", packed_to_text(packed),
                "{'code':'FAILED_PRECONDITION','reason':'NOT_PAID','message':'wait','details':{}}");
}

/* Cut at its NUL, a text that the decoder refuses would become another that it takes. */
Test(json, does_not_cut_a_key_or_a_text_at_a_nul)
{
    struct bytes packed = BYTES("\x81\xa3k\0k\xa3v\0v");
    struct status status;
    struct bytes again = {0};
    json_t *value = json_from_msgpack(&scratch, packed, &status);
    cr_assert(value && json_to_msgpack(&scratch, value, &again, &status));
    expect_bytes("there and back", again, packed);
}
