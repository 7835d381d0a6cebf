#pragma once

/* Closing a socket with unread input resets it, and a client that is still sending would lose our
 * answer. So its input is discarded for a while first. */

#include <poll.h>
#include <stddef.h>
#include <stdint.h>

enum { LINGER_MAX_SOCKETS = 64 };

/* Zeroed is empty. */
struct lingering {
    size_t count;
    struct {
        int socket;
        int64_t until_ms;
    } entries[LINGER_MAX_SOCKETS];
};

/* Keeps a duplicate of `socket`, if there is room. */
void linger_add(struct lingering *linger, int socket, int64_t now_ms);
/* Fills in an entry for each socket, and returns their number. */
size_t linger_watch(const struct lingering *linger, struct pollfd *watched);
/* Discards what has come, and closes the sockets that have ended or are overdue. */
void linger_drain(struct lingering *linger, int64_t now_ms);
