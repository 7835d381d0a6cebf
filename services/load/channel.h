#pragma once

/* How a run's calls reach a deployment. Nothing else in the load tester knows the transport. */

#include "lib/base/mailbox.h"
#include "lib/http/client.h"
#include "lib/rpc/client.h"

#include <jansson.h>

struct channel {
    /* The gateway, or else the two services. */
    http_client *gateway;
    rpc_client *orders, *stock;
    struct mailbox answered;
};

/* It and its arena are in use until `channel_wait` has returned it. */
struct channel_call {
    struct arena *arena;
    int64_t deadline_ms;
    /* Most calls need only the status, which saves parsing. */
    bool wants_reply;

    /* The channel sets these. */
    struct channel *channel;
    GList link;
    struct status status;
    json_t *reply;
    /* `retry_after_ms` is what an overloaded service has asked for, or 0. */
    int64_t answered_us, retry_after_ms;
};

struct questions {
    const ProtobufCMessage *const *requests;
    size_t count;
    bool wants_replies;
};

/* It lives in `arena`. The caller sets its clients. */
struct channel *channel_open(struct arena *arena);
/* The request's type says which method it is for. */
void channel_send(struct channel *channel, const ProtobufCMessage *request,
                  struct channel_call *call);
/* Returns the calls that have been answered, at the latest at this time on the monotonic clock. */
GQueue channel_wait(struct channel *channel, int64_t until_us);
/* Sends the requests together, each again after a retryable code, and returns their calls. Its
 * patience begins anew whenever one gets a final answer. No other call may be in flight. */
struct channel_call *channel_ask_all(struct channel *channel, struct arena *arena,
                                     const struct questions *questions, int64_t patience_ms);
/* The same for one. Returns its reply, or NULL. */
json_t *channel_ask(struct channel *channel, struct arena *arena, const ProtobufCMessage *request,
                    int64_t patience_ms, struct status *status);

/* For the two transports. In a `route`, {NAME} stands for that field of the request. */
void channel_send_http(struct channel_call *call, const char *route,
                       const ProtobufCMessage *request);
void channel_finish(struct channel_call *call);
