#include "lib/rpc/envelope.h"

#include "lockstock/v1/common.pb-c.h"
#include "tests/unit/support/messages.h"

SUITE(envelope);

static const msgpack_object *root_of(const char *json)
{
    struct status status;
    struct document *document = ARENA_NEW(&scratch, struct document);
    cr_assert(document_open(document, packed_from(json), 100, &status));
    arena_adopt(&scratch, document, (GDestroyNotify)document_close);
    return &document->root;
}

Test(envelope, checks_a_request_and_bounds_its_timeout)
{
    static const struct {
        const char *name, *json;
        int64_t timeout_ms;
        const char *fault;
    } rows[] = {
        {"only a method", "{'method':'m'}", 5000},
        {"nulls and news", "{'method':'m','body':null,'metadata':null,'new':1}", 5000},
        {"a timeout of 0", "{'method':'m','timeout_ms':0}", 5000},
        {"the shortest", "{'method':'m','timeout_ms':1}", 1},
        {"the longest", "{'method':'m','timeout_ms':600000}", 600000},
        {"longer", "{'method':'m','timeout_ms':600001}", 600000},
        {"negative", "{'method':'m','timeout_ms':-1}", .fault = "timeout_ms must"},
        {"a fraction", "{'method':'m','timeout_ms':1.5}", .fault = "timeout_ms must"},
        {"a list", "[]", .fault = "a request must be a map"},
        {"no method", "{}", .fault = "no method"},
        {"a number for a method", "{'method':1}", .fault = "method must be a string"},
        {"a list for a body", "{'method':'m','body':[]}", .fault = "body must be a map"},
        {"a text for metadata", "{'method':'m','metadata':''}", .fault = "metadata must be a map"},
        {"a number for a token", "{'method':'m','metadata':{'token':1}}", .fault = "token must be"},
    };
    EACH (row, rows) {
        struct status status;
        struct request_envelope request;
        if (expect_fault(row->name, envelope_read_request(root_of(row->json), &request, &status),
                         &status, row->fault))
            expect_number(row->name, request.timeout_ms, row->timeout_ms);
    }
}

Test(envelope, writes_the_request_that_it_read)
{
    static const char *const requests[] = {
        "{'method':'m','timeout_ms':7,'metadata':{},'body':{}}",
        "{'method':'m','timeout_ms':7,'metadata':{'traceparent':'p'},'body':{}}",
        "{'method':'m','timeout_ms':7,'metadata':{'token':'t','traceparent':'p'},'body':{}}",
    };
    EACH (json, requests) {
        struct status status;
        struct request_envelope request;
        cr_assert(envelope_read_request(root_of(*json), &request, &status) && request.body);
        struct encoder encoder;
        encoder_open(&encoder);
        envelope_begin_request(&encoder, &request);
        encode_message(&encoder, NULL);
        expect_text("request", packed_to_text(encoder_bytes(&encoder)), *json);
        encoder_close(&encoder);
    }
}

Test(envelope, reads_a_reply_as_a_status_and_a_payload)
{
    const struct {
        const char *name, *json;
        bool is_reply;
        const char *status;
        uint64_t payload;
    } rows[] = {
        {"OK", "{'code':'OK','message':'m','body':1,'details':2}", true, "OK//", 1},
        {"an error", "{'code':'ABORTED','reason':'R','message':'m','body':1,'details':2}", true,
         "ABORTED/R/m", 2},
        {"a new code", "{'code':'NEW','message':'m'}", true, "UNKNOWN//m"},
        {"no code is not OK", "{'body':1}", true, "UNKNOWN//"},
        {"a long reason", text_of("{'code':'ABORTED','reason':%s}", string_of(44)), true,
         text_of("ABORTED/%s/", repeat("x", 43))},
        {"a number for a code", "{'code':0}", false,
         "UNKNOWN//cannot read the reply: code must be a string, not an integer"},
        {"a list", "[]", false,
         "UNKNOWN//cannot read the reply: a reply must be a map, not a list"},
    };
    EACH (row, rows) {
        struct status status = {CODE_INTERNAL, "OLD", "old"};
        const msgpack_object *payload = NULL;
        expect_number(row->name, envelope_read_reply(root_of(row->json), &payload, &status),
                      row->is_reply);
        expect_text(row->name,
                    text_of("%s/%s/%s", code_name(status.code), status.reason, status.message),
                    row->status);
        cr_expect((payload ? payload->via.u64 : 0) == row->payload, "%s", row->name);
    }
}

Test(envelope, writes_replies_and_errors_as_the_contract_shows)
{
    const ProtobufCMessage *body = message_from(&ls__stock_refusal__descriptor, "{}");
    struct encoder encoder;
    encoder_open(&encoder);
    msgpack_pack_array(&encoder.packer, 2);
    envelope_write_reply(&encoder, body);
    envelope_write_error(&encoder, &(struct status){CODE_ABORTED, "R", "m"}, body);
    expect_text("both", packed_to_text(encoder_bytes(&encoder)),
                "[{'code':'OK','body':{'shortages':[],'unknown_skus':[]}},{'code':'ABORTED',"
                "'reason':'R','message':'m','details':{'shortages':[],'unknown_skus':[]}}]");
    encoder_close(&encoder);
}
