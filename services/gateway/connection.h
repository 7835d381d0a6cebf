#pragma once

/* One client's connection, and the deadline of whatever it is doing. The deadlines are our own,
 * because each byte that arrives restarts libmicrohttpd's. */

#include "services/gateway/gateway.h"
#include "services/gateway/reply.h"

/* A body up to this size needs no room in the buffers, so large ones cannot starve a checkout. */
enum { SMALL_BODY_SIZE = 16 * 1024 };
/* The same for a request's target and headers, once they are parsed. */
enum { SMALL_HEAD_SIZE = 8 * 1024 };

enum phase {
    /* No request has begun. */
    PHASE_IDLE,
    PHASE_READING,
    /* Suspended until its call ends, which has a deadline of its own. */
    PHASE_CALLING,
    PHASE_WRITING,
    /* Its input is discarded for a while: closing now would reset it, and lose the refusal. */
    PHASE_REFUSED,
    /* We have shut it down, and libmicrohttpd has yet to notice. */
    PHASE_CUT,
};

struct connection {
    GList link;
    struct gateway *gateway;
    struct MHD_Connection *http;
    enum phase phase;
    int64_t since_ms, probed_ms;
    bool is_reused;
    /* Its part of the gateway's `buffered_size`. */
    size_t held_size;
    /* What the parsed target and headers of the request in hand take. */
    size_t head_size;
    /* The request in hand, or NULL. */
    struct request *request;
};

struct connection *connection_open(struct gateway *gateway, struct MHD_Connection *http);
void connection_free(struct connection *connection);
void connection_enter(struct connection *connection, enum phase phase);

/* Declares how many bytes it buffers from now on, besides `head_size`. Refuses if the gateway has
 * no room for them. */
bool connection_hold(struct connection *connection, size_t size, struct status *status);
/* Answers a request that has not been read to its end, and takes no other. */
void connection_refuse(struct connection *connection, const struct status *status);
/* libmicrohttpd does not watch a connection that is suspended. */
bool connection_has_hung_up(const struct connection *connection);
/* Ends the connection if it is overdue. */
void connection_watch(struct connection *connection, int64_t now_ms);
