/* The input as a bundle's request, and as its reply: what is accepted reads the same once written.
 */

#include "lib/rpc/bundle.h"
#include "tests/fuzz/fuzz.h"

static bool read_request(struct bytes bytes, struct bundle_request *request)
{
    struct status status = {0};
    struct document document;
    if (!document_open(&document, bytes, DOCUMENT_MAX_REQUEST_VALUES, &status))
        return false;
    bool is_bundle = bundle_is_request(&document.root);
    bool is_read = is_bundle && bundle_read_request(&document.root, request, &status);
    if (is_bundle && !is_read)
        check_refusal(&status);
    document_close(&document);
    return is_read;
}

static void check_request(struct bytes input)
{
    struct bundle_request request;
    struct bundle_request again;
    if (!read_request(input, &request))
        return;
    struct encoder encoder;
    encoder_open(&encoder);
    bundle_write_request(&encoder, &request);
    bool is_read = read_request(encoder_bytes(&encoder), &again);
    g_assert(is_read && again.count == request.count && again.rest == request.rest);
    for (size_t i = 0; i < request.count; i++)
        g_assert(bytes_equal(again.calls[i], request.calls[i]));
    encoder_close(&encoder);
}

static void check_reply(struct bytes input)
{
    struct status status = {0};
    struct bundle_reply reply;
    struct bundle_reply again;
    if (!bundle_read_reply(input, &reply, &status)) {
        g_assert(status.code != CODE_OK && is_utf8(status.message));
        return;
    }
    struct encoder encoder;
    encoder_open(&encoder);
    bundle_write_reply(&encoder, &reply);
    bool is_read = bundle_read_reply(encoder_bytes(&encoder), &again, &status);
    g_assert(is_read && again.count == reply.count && again.rest == reply.rest);
    for (size_t i = 0; i < reply.count; i++)
        g_assert(again.answers[i].index == reply.answers[i].index &&
                 bytes_equal(again.answers[i].reply, reply.answers[i].reply));
    encoder_close(&encoder);
}

static void fuzz(G_GNUC_UNUSED struct arena *arena, struct bytes input)
{
    check_request(input);
    check_reply(input);
}
