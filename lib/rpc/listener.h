#pragma once

/* A REP socket with many requests open at once. Each request gets exactly one reply: its owner's,
 * or DEADLINE_EXCEEDED. A client that does not read its replies is disconnected. */

#include "lib/rpc/secure.h"

typedef struct listener listener;

/* The right to answer one request. */
struct ticket {
    struct slot *slot;
    uint64_t number;
};

/* Runs on an NNG thread, and must not block. `request` lasts until it returns. */
typedef void listener_receive(void *context, struct ticket ticket, struct bytes request);

/* Requests beyond `capacity` wait unseen in TCP. Borrows `tls`, which is NULL for plain TCP. */
listener *listener_open(const char *url, secure *tls, size_t capacity, listener_receive *receive,
                        void *context, struct status *status);
void listener_set_deadline(struct ticket ticket, int64_t deadline_ms);
/* Takes `reply`, and drops it if the deadline has answered already. Any thread may call it. */
void listener_answer(struct ticket ticket, nng_msg *reply);
/* No ticket may be used after this. Accepts NULL. */
void listener_close(listener *listener);
