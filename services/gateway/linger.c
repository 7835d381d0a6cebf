#include "services/gateway/linger.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LINGER_MS = 5000, DISCARD_SIZE = 64 * 1024 };

void linger_add(struct lingering *linger, int socket, int64_t now_ms)
{
    int copy = linger->count < LINGER_MAX_SOCKETS ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (copy < 0)
        return;
    linger->entries[linger->count].socket = copy;
    linger->entries[linger->count++].until_ms = now_ms + LINGER_MS;
}

size_t linger_watch(const struct lingering *linger, struct pollfd *watched)
{
    for (size_t i = 0; i < linger->count; i++)
        watched[i] = (struct pollfd){linger->entries[i].socket, POLLIN};
    return linger->count;
}

static bool has_ended(int socket)
{
    char discarded[DISCARD_SIZE];
    ssize_t size = recv(socket, discarded, sizeof discarded, MSG_DONTWAIT);
    return size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR);
}

void linger_drain(struct lingering *linger, int64_t now_ms)
{
    for (size_t i = linger->count; i-- > 0;) {
        if (now_ms >= linger->entries[i].until_ms || has_ended(linger->entries[i].socket)) {
            close(linger->entries[i].socket);
            linger->entries[i] = linger->entries[--linger->count];
        }
    }
}
