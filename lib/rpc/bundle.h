#pragma once

/* The messages that carry many calls at once. Each call is a whole request, and has a whole reply.
 * So that no call waits for a slower one, a server sends the answers that it has, with a name for
 * the rest, and the client asks for that. */

#include "lib/codec/document.h"
#include "lib/codec/encode.h"

enum {
    BUNDLE_MAX_CALLS = 256,
    /* Of the calls, or answers, that share a message. A larger one has a message to itself. */
    BUNDLE_MAX_SIZE = 256 * 1024,
};

/* It has either `calls` or `rest`. */
struct bundle_request {
    struct bytes calls[BUNDLE_MAX_CALLS];
    size_t count;
    uint64_t rest;
};

struct bundle_reply {
    struct bundle_answer {
        /* The call's position in the first request. */
        size_t index;
        struct bytes reply;
    } answers[BUNDLE_MAX_CALLS];
    size_t count;
    /* 0 once every call has had its answer. */
    uint64_t rest;
};

bool bundle_is_request(const msgpack_object *root);
/* What these two read borrows from the message. The second fails with the status of a reply that
 * refuses the whole bundle. */
bool bundle_read_request(const msgpack_object *root, struct bundle_request *request,
                         struct status *status);
bool bundle_read_reply(struct bytes message, struct bundle_reply *reply, struct status *status);

void bundle_write_request(struct encoder *encoder, const struct bundle_request *request);
void bundle_write_reply(struct encoder *encoder, const struct bundle_reply *reply);
