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

/* Runs at each tick, and last with INT64_MAX for both times. It sends the replies that are due, and
 * drops those that nobody has asked for since `stale_ms`. */
typedef void listener_tend(void *context, int64_t now_ms, int64_t stale_ms);

enum { LISTENER_MAX_EXTRA_SLOTS = 16 * 1024 };

/* Requests beyond `capacity` wait unseen in TCP. Borrows `tls`, which is NULL for plain TCP. */
listener *listener_open(const char *url, secure *tls, size_t capacity, listener_receive *receive,
                        listener_tend *tend, void *context, struct status *status);
/* For a request that stays open and is not counted in `capacity`: adds a slot, unless there are
 * `extra_count` beyond that already, or as many as are busy. It is for one thread at a time. */
void listener_add_slot(struct ticket ticket, size_t extra_count);
void listener_set_deadline(struct ticket ticket, int64_t deadline_ms);
/* Takes `reply`, and drops it if the deadline has answered already. Any thread may call it. */
void listener_answer(struct ticket ticket, nng_msg *reply);

/* For a reply that cannot be sent yet. Any ticket of the listener will do, even a spent one. */

/* Counts it as unsent, and returns it; or a refusal in its place, if there is no room. */
nng_msg *listener_keep_reply(struct ticket ticket, nng_msg *reply);
void listener_drop_reply(struct ticket ticket, nng_msg *kept_reply);
/* Like `listener_answer`, for what is made of replies that were kept. */
void listener_send(struct ticket ticket, nng_msg *reply);
/* Whether even small replies have piled up. */
bool listener_is_overfull(struct ticket ticket);
/* Names the connection of an open ticket. */
uint32_t listener_pipe_id(struct ticket ticket);

/* No ticket may be used after this. Accepts NULL. */
void listener_close(listener *listener);
