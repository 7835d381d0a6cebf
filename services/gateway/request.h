#pragma once

/* One request, from its first line to its reply: route it, read it, have it called, answer. */

#include "services/gateway/connection.h"
#include "services/gateway/headers.h"
#include "services/gateway/long_poll.h"

/* For a path and its query. It fits an Availability of 48 SKUs in 32 warehouses, however long
 * their names are and with every byte escaped. */
enum { MAX_TARGET_SIZE = 28 * 1024 };

struct request {
    struct connection *connection;
    struct arena arena;
    int64_t begun_us;
    const char *raw_target;
    bool has_headers;
    struct headers headers;
    struct target target;
    struct route_match match;
    /* NULL until a piece of it is kept. */
    GByteArray *body;
    size_t body_size;
    /* Its status is 0 until it is known. */
    struct reply reply;

    /* Holds the body until it is msgpack, then the service's answer, and then that as JSON. */
    struct arena call_arena;
    struct rpc_outcall call;
    struct long_poll poll;
    GList link;
    void (*next_step)(struct request *request);
};

/* `target` is the request line's, undecoded. One that is too long is refused at once. */
struct request *request_begin(struct connection *connection, const char *target);
/* libmicrohttpd's handler: called for the headers, for each piece of the body, at the body's end,
 * and once more after a suspension. False closes the connection. */
bool request_advance(struct request *request, const char *verb, const char *version,
                     struct bytes piece);
/* For a request that is refused. It empties both arenas. */
void request_drop_buffers(struct request *request);
/* Frees the request in hand, if there is one. */
void request_end(struct connection *connection);

/* Suspends the connection until the request has its reply. After false the gateway is too busy, and
 * the reply says so already. */
bool call_begin(struct request *request);
void call_resume_answered(struct gateway *gateway);
/* Sends each listing whose turn has come, or turns it away if that took too long. */
void call_send_listings(struct gateway *gateway, int64_t now_ms);
void call_end_penalties(struct gateway *gateway, int64_t now_ms);
/* The thread "json". Its context is the gateway. */
void *call_work_on_large(void *context);
