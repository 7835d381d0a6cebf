#pragma once

/* One connection to one address, with many exchanges on it. NNG's dialers take turns blindly, so
 * each address gets a socket of its own and the client chooses among them. */

#include "lib/base/ticker.h"
#include "lib/rpc/secure.h"

typedef struct endpoint endpoint;

/* A request on its way. It belongs to the endpoint until `done` runs. */
struct exchange {
    nng_msg *request;
    int64_t deadline_ms;
    /* Runs on an NNG thread, in a burst. `reply` lasts until it returns, and counts only if
     * `failure` is NULL. */
    void (*done)(struct exchange *exchange, struct bytes reply, const struct status *failure);
    /* Optional. It sees each reply first, and may return a further request for the same server. */
    nng_msg *(*follow_up)(struct exchange *exchange, struct bytes reply);
    /* Set when it is sent. */
    endpoint *carrier;
    /* For whoever has it waiting. */
    GList link;
};

struct endpoint_view {
    bool is_connected;
    size_t outstanding;
    /* How long it has owed a reply and given none. */
    int64_t silent_ms;
    /* Whether an exchange has run out of time in that silence. */
    bool has_missed_deadline;
    /* Whether it has lately answered UNAVAILABLE, or let an exchange run out of time. */
    bool is_shunned, is_late;
};

/* Connects in the background, again and again, and wakes `watcher` when that succeeds. Borrows
 * `tls`, which is NULL for plain TCP. */
endpoint *endpoint_open(const char *url, secure *tls, ticker *watcher);
const char *endpoint_url(const endpoint *endpoint);
struct endpoint_view endpoint_view(endpoint *endpoint, int64_t now_ms);

/* Never calls `done` before it returns on the same thread. */
void endpoint_send(endpoint *endpoint, struct exchange *exchange);

/* For a `done` whose reply says that the replica cannot work. It refuses quickly, so it would
 * otherwise look like the least busy. */
void endpoint_shun(endpoint *endpoint);
/* Likewise, for a reply which says that the time ran out. */
void endpoint_note_late(endpoint *endpoint);

/* These three are for one thread. */

/* Ends the exchanges that are overdue, revives a dialer that has stopped, and gives it renewed
 * certificates. */
void endpoint_watch(endpoint *endpoint, int64_t now_ms);
/* Drops the connection, which fails every exchange on it, and makes a new one. */
void endpoint_redial(endpoint *endpoint);
/* Fails every exchange, waits for their `done`, and frees the endpoint. */
void endpoint_close(endpoint *endpoint);
