/* A request's envelope: what is accepted is within bounds, and reads the same once written. The
 * body of one to the stock service goes through its validator. */

#include "lib/rpc/envelope.h"
#include "lib/rpc/tokens.h"
#include "lib/rpc/trace.h"
#include "services/stock/validate.h"
#include "tests/fuzz/fuzz.h"

static void check_round_trip(const struct request_envelope *request)
{
    struct encoder encoder;
    encoder_open(&encoder);
    envelope_begin_request(&encoder, request);
    encode_message(&encoder, NULL);

    struct status status;
    struct document document;
    struct request_envelope again;
    bool is_read = document_open(&document, encoder_bytes(&encoder), 100, &status) &&
                   envelope_read_request(&document.root, &again, &status);
    g_assert(is_read);
    g_assert(bytes_equal(again.method, request->method));
    g_assert(bytes_equal(again.token, request->token));
    g_assert(bytes_equal(again.traceparent, request->traceparent));
    g_assert(again.timeout_ms == request->timeout_ms);
    document_close(&document);
    encoder_close(&encoder);
}

static bool is_valid_for_stock(const char *method, const void *body, struct status *status)
{
    return (!text_equal(method, "Availability") || validate_availability(body, status)) &&
           (!text_equal(method, "Count") || validate_count(body, status)) &&
           (!text_equal(method, "Adjust") || validate_adjust(body, status)) &&
           (!text_equal(method, "Receive") || validate_receive(body, status)) &&
           (!text_equal(method, "Transfer") || validate_transfer(body, status)) &&
           (!text_equal(method, "Remove") || validate_remove(body, status)) &&
           (!text_equal(method, "SetRules") || validate_set_rules(body, status)) &&
           (!text_equal(method, "SetLimit") || validate_set_limit(body, status)) &&
           (!text_equal(method, "SetWarehouse") || validate_set_warehouse(body, status)) &&
           (!text_equal(method, "Lock") || validate_lock(body, status));
}

static void check_stock_body(struct arena *arena, const struct request_envelope *request)
{
    const ProtobufCServiceDescriptor *service = &ls__stock_service__descriptor;
    for (unsigned i = 0; request->body && i < service->n_methods; i++) {
        const ProtobufCMethodDescriptor *method = &service->methods[i];
        if (!bytes_equal(request->method,
                         bytes_of(arena_printf(arena, "%s/%s", service->name, method->name))))
            continue;
        struct status status = {0};
        const void *body =
            decode_object(arena, method->input, request->body, DECODE_STRICT, &status);
        if (!body || !is_valid_for_stock(method->name, body, &status))
            check_refusal(&status);
    }
}

static void check_request(struct arena *arena, const struct request_envelope *request)
{
    g_assert(request->method.size > 0);
    g_assert(request->timeout_ms > 0 && request->timeout_ms <= ENVELOPE_MAX_TIMEOUT_MS);
    g_assert(!request->body || request->body->type == MSGPACK_OBJECT_MAP);

    size_t id_size = strlen(trace_id(arena, trace_accept(arena, request->traceparent)));
    g_assert(id_size == 0 || id_size == 32);
    bool is_known = bytes_equal(request->token, bytes_of("new")) ||
                    bytes_equal(request->token, bytes_of("older"));
    g_assert(tokens_contain("new,older", request->token) == is_known);
    check_round_trip(request);
    check_stock_body(arena, request);
}

static void fuzz(struct arena *arena, struct bytes input)
{
    struct status status = {0};
    struct document document;
    if (!document_open(&document, input, DOCUMENT_MAX_REQUEST_VALUES, &status)) {
        check_refusal(&status);
        return;
    }
    struct request_envelope request;
    if (envelope_read_request(&document.root, &request, &status))
        check_request(arena, &request);
    else
        check_refusal(&status);
    document_close(&document);
}
