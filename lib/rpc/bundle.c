#include "lib/rpc/bundle.h"

#include "lib/rpc/envelope.h"

/* The largest answer still fits, with what a bundle puts around it. */
enum { MAX_REPLY_SIZE = DOCUMENT_MAX_SIZE + 64 };

static struct bytes binary_of(const msgpack_object *value)
{
    return (struct bytes){value->via.bin.ptr, value->via.bin.size};
}

static uint64_t rest_of(const msgpack_object *root)
{
    const msgpack_object *rest = document_find_as(root, "rest", MSGPACK_OBJECT_POSITIVE_INTEGER);
    return rest ? rest->via.u64 : 0;
}

bool bundle_is_request(const msgpack_object *root)
{
    return root->type == MSGPACK_OBJECT_MAP && !document_find(root, "method") &&
           (document_find(root, "calls") || document_find(root, "rest"));
}

bool bundle_read_request(const msgpack_object *root, struct bundle_request *request,
                         struct status *status)
{
    const msgpack_object *calls = document_find_as(root, "calls", MSGPACK_OBJECT_ARRAY);
    request->count = calls ? calls->via.array.size : 0;
    request->rest = rest_of(root);
    if ((request->count > 0) == (request->rest > 0))
        return status_invalid(status,
                              "a bundle has either one or more calls, or the number of a rest");
    if (request->count > BUNDLE_MAX_CALLS)
        return status_too_large(status, "the bundle has %zu calls; the limit is %d", request->count,
                                BUNDLE_MAX_CALLS);
    for (size_t i = 0; calls && i < request->count; i++) {
        const msgpack_object *call = &calls->via.array.ptr[i];
        if (call->type != MSGPACK_OBJECT_BIN)
            return status_invalid(status, "calls[%zu] must be binary data, not %s", i,
                                  document_type_name(call));
        request->calls[i] = binary_of(call);
    }
    return true;
}

static bool read_answers(const msgpack_object *root, struct bundle_reply *reply)
{
    const msgpack_object *answers = document_find_as(root, "answers", MSGPACK_OBJECT_ARRAY);
    if (!answers || answers->via.array.size > BUNDLE_MAX_CALLS)
        return false;
    reply->count = answers->via.array.size;
    reply->rest = rest_of(root);
    for (size_t i = 0; i < reply->count; i++) {
        const msgpack_object *pair = &answers->via.array.ptr[i];
        if (pair->type != MSGPACK_OBJECT_ARRAY || pair->via.array.size != 2)
            return false;
        const msgpack_object *halves = pair->via.array.ptr;
        if (halves[0].type != MSGPACK_OBJECT_POSITIVE_INTEGER ||
            halves[1].type != MSGPACK_OBJECT_BIN)
            return false;
        reply->answers[i] = (struct bundle_answer){halves[0].via.u64, binary_of(&halves[1])};
    }
    return true;
}

bool bundle_read_reply(struct bytes message, struct bundle_reply *reply, struct status *status)
{
    struct document document;
    if (!document_open_within(&document, message, MAX_REPLY_SIZE, DOCUMENT_MAX_VALUES, status))
        return status_set(status, CODE_UNKNOWN, "cannot read the reply: %s", status->message);
    const msgpack_object *details = NULL;
    bool is_read = read_answers(&document.root, reply);
    if (!is_read && envelope_read_reply(&document.root, &details, status) &&
        status->code == CODE_OK)
        status_set(status, CODE_UNKNOWN, "the reply is not that of a bundle");
    document_close(&document);
    return is_read;
}

void bundle_write_request(struct encoder *encoder, const struct bundle_request *request)
{
    msgpack_pack_map(&encoder->packer, 1);
    if (request->rest) {
        encode_text(encoder, "rest");
        msgpack_pack_uint64(&encoder->packer, request->rest);
        return;
    }
    encode_text(encoder, "calls");
    msgpack_pack_array(&encoder->packer, request->count);
    for (size_t i = 0; i < request->count; i++)
        msgpack_pack_bin_with_body(&encoder->packer, request->calls[i].data,
                                   request->calls[i].size);
}

void bundle_write_reply(struct encoder *encoder, const struct bundle_reply *reply)
{
    msgpack_pack_map(&encoder->packer, 2);
    encode_text(encoder, "answers");
    msgpack_pack_array(&encoder->packer, reply->count);
    for (const struct bundle_answer *each = reply->answers; each < reply->answers + reply->count;
         each++) {
        msgpack_pack_array(&encoder->packer, 2);
        msgpack_pack_uint64(&encoder->packer, each->index);
        msgpack_pack_bin_with_body(&encoder->packer, each->reply.data, each->reply.size);
    }
    encode_text(encoder, "rest");
    msgpack_pack_uint64(&encoder->packer, reply->rest);
}
