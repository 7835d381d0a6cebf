#include "lib/rpc/envelope.h"

static bool read_text(const msgpack_object *map, const char *key, struct bytes *text,
                      struct status *status)
{
    const msgpack_object *value = map ? document_find(map, key) : NULL;
    if (value && value->type != MSGPACK_OBJECT_STR)
        return status_invalid(status, "%s must be a string, not %s", key,
                              document_type_name(value));
    *text = value ? document_bytes(value) : bytes_of("");
    return true;
}

static bool validate_map(const msgpack_object *value, const char *name, struct status *status)
{
    return !value || value->type == MSGPACK_OBJECT_MAP ||
           status_invalid(status, "%s must be a map, not %s", name, document_type_name(value));
}

static bool read_timeout(const msgpack_object *value, int64_t *timeout_ms, struct status *status)
{
    if (value && value->type != MSGPACK_OBJECT_POSITIVE_INTEGER)
        return status_invalid(status, "timeout_ms must be an integer that is not negative");
    *timeout_ms = value && value->via.u64 > 0
                      ? (int64_t)MIN(value->via.u64, ENVELOPE_MAX_TIMEOUT_MS)
                      : ENVELOPE_DEFAULT_TIMEOUT_MS;
    return true;
}

bool envelope_read_request(const msgpack_object *root, struct request_envelope *request,
                           struct status *status)
{
    if (!validate_map(root, "a request", status))
        return false;
    const msgpack_object *metadata = document_find(root, "metadata");
    request->body = document_find(root, "body");
    return validate_map(metadata, "metadata", status) &&
           validate_map(request->body, "body", status) &&
           read_text(root, "method", &request->method, status) &&
           (request->method.size > 0 || status_invalid(status, "the request names no method")) &&
           read_text(metadata, "token", &request->token, status) &&
           read_text(metadata, "traceparent", &request->traceparent, status) &&
           read_timeout(document_find(root, "timeout_ms"), &request->timeout_ms, status);
}

static void write_entry(struct encoder *encoder, const char *key, struct bytes text)
{
    encode_text(encoder, key);
    msgpack_pack_str_with_body(&encoder->packer, text.data, text.size);
}

void envelope_begin_request(struct encoder *encoder, const struct request_envelope *request)
{
    msgpack_pack_map(&encoder->packer, 4);
    write_entry(encoder, "method", request->method);
    encode_text(encoder, "timeout_ms");
    msgpack_pack_int64(&encoder->packer, request->timeout_ms);
    encode_text(encoder, "metadata");
    msgpack_pack_map(&encoder->packer,
                     (size_t)(request->token.size > 0) + (request->traceparent.size > 0));
    if (request->token.size > 0)
        write_entry(encoder, "token", request->token);
    if (request->traceparent.size > 0)
        write_entry(encoder, "traceparent", request->traceparent);
    encode_text(encoder, "body");
}

static bool refuse_reply(struct status *status)
{
    return status_set(status, CODE_UNKNOWN, "cannot read the reply: %s", status->message);
}

bool envelope_read_reply(const msgpack_object *root, const msgpack_object **payload,
                         struct status *status)
{
    struct bytes code = {0};
    struct bytes reason = {0};
    struct bytes message = {0};
    if (!validate_map(root, "a reply", status) || !read_text(root, "code", &code, status) ||
        !read_text(root, "reason", &reason, status) ||
        !read_text(root, "message", &message, status))
        return refuse_reply(status);

    status->code = code_from_name(code);
    *payload = document_find(root, status->code == CODE_OK ? "body" : "details");
    if (status->code == CODE_OK) {
        status->reason[0] = status->message[0] = '\0';
        return true;
    }
    char reason_text[sizeof status->reason];
    g_snprintf(reason_text, sizeof reason_text, "%.*s", (int)reason.size, reason.data);
    status_set_reason(status, status->code, reason_text, "%.*s", (int)message.size, message.data);
    return true;
}

bool envelope_decode_reply(struct arena *arena, struct bytes reply,
                           const ProtobufCMessageDescriptor *type, const void **body,
                           struct status *status)
{
    *body = NULL;
    struct document document;
    if (!document_open(&document, reply, DOCUMENT_MAX_VALUES, status))
        return refuse_reply(status);
    const msgpack_object *payload = NULL;
    bool is_read = envelope_read_reply(&document.root, &payload, status);
    if (status->code == CODE_OK && type) {
        *body = decode_object(arena, type, payload, DECODE_TOLERANT, status);
        is_read = *body || refuse_reply(status);
    }
    document_close(&document);
    return is_read;
}

bool envelope_looks_ok(struct bytes reply)
{
    static const char start[] = "\202\244code\242OK\244body";
    return reply.size >= sizeof start && memcmp(reply.data, start, sizeof start - 1) == 0;
}

void envelope_write_reply(struct encoder *encoder, const ProtobufCMessage *body)
{
    msgpack_pack_map(&encoder->packer, 2);
    write_entry(encoder, "code", bytes_of(code_name(CODE_OK)));
    encode_text(encoder, "body");
    encode_message(encoder, body);
}

void envelope_write_error(struct encoder *encoder, const struct status *status,
                          const ProtobufCMessage *details)
{
    msgpack_pack_map(&encoder->packer, 4);
    write_entry(encoder, "code", bytes_of(code_name(status->code)));
    write_entry(encoder, "reason", bytes_of(status->reason));
    write_entry(encoder, "message", bytes_of(status->message));
    encode_text(encoder, "details");
    encode_message(encoder, details);
}
