#pragma once

/* The map around every request and reply. */

#include "lib/codec/decode.h"
#include "lib/codec/encode.h"

enum {
    ENVELOPE_DEFAULT_TIMEOUT_MS = 5000,
    /* Longer timeouts are cut to this, so that a lost call cannot hold memory for ever. */
    ENVELOPE_MAX_TIMEOUT_MS = 10 * 60 * 1000,
};

/* Everything is borrowed. What is absent is empty, and an absent body is NULL. */
struct request_envelope {
    struct bytes method, token, traceparent;
    int64_t timeout_ms;
    const msgpack_object *body;
};

bool envelope_read_request(const msgpack_object *root, struct request_envelope *request,
                           struct status *status);
/* Writes all but the body's value, which the caller appends. Ignores `request->body`. */
void envelope_begin_request(struct encoder *encoder, const struct request_envelope *request);

/* Sets `status` to the reply's own, and `*payload` to its body or details, or NULL. Returns false,
 * with CODE_UNKNOWN, if this is no reply. */
bool envelope_read_reply(const msgpack_object *root, const msgpack_object **payload,
                         struct status *status);
/* The same, from the reply's bytes. `*body` becomes a success's body, unless `type` is NULL. */
bool envelope_decode_reply(struct arena *arena, struct bytes reply,
                           const ProtobufCMessageDescriptor *type, const void **body,
                           struct status *status);
/* A glance, which knows a success only as our own servers write it. */
bool envelope_looks_ok(struct bytes reply);
void envelope_write_reply(struct encoder *encoder, const ProtobufCMessage *body);
/* `details` may be NULL. */
void envelope_write_error(struct encoder *encoder, const struct status *status,
                          const ProtobufCMessage *details);
