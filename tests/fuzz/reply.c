/* A reply's envelope: any bytes give a sound status, which can be passed on unchanged. */

#include "lib/rpc/envelope.h"
#include "tests/fuzz/fuzz.h"

static bool read_status(struct bytes bytes, struct status *status)
{
    struct document document;
    if (!document_open(&document, bytes, DOCUMENT_MAX_VALUES, status)) {
        check_refusal(status);
        return false;
    }
    const msgpack_object *payload = NULL;
    bool is_reply = envelope_read_reply(&document.root, &payload, status);
    g_assert(is_reply || status->code == CODE_UNKNOWN);
    g_assert(status->code < CODE_COUNT && is_utf8(status->reason) && is_utf8(status->message));
    document_close(&document);
    return is_reply;
}

static void fuzz(struct arena *arena, struct bytes input)
{
    (void)arena;
    struct status status = {0};
    if (!read_status(input, &status))
        return;

    struct encoder encoder;
    encoder_open(&encoder);
    envelope_write_error(&encoder, &status, NULL);
    struct status again = {0};
    bool is_reply = read_status(encoder_bytes(&encoder), &again);
    g_assert(is_reply && again.code == status.code);
    g_assert(text_equal(again.reason, status.reason) && text_equal(again.message, status.message));
    encoder_close(&encoder);
}
