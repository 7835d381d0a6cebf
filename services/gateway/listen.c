#include "services/gateway/listen.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

static const struct url_form http_form = {"http", 80, "http://host:port"};

bool listen_parse(struct arena *arena, const char *text, struct url *url, struct status *status)
{
    if (!url_parse(arena, text, &http_form, url, status))
        return false;
    return (!*url->user && !*url->password && !*url->path) ||
           status_invalid(status, "must name only a host and a port, as in %s", http_form.example);
}

static int bind_to(const struct addrinfo *address, struct status *status)
{
    const int on = 1;
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
        bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    status_set(status, CODE_UNAVAILABLE, "%s", g_strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

int listen_open(const char *text, struct status *status)
{
    struct arena arena = {0};
    struct url url;
    int listener = -1;
    if (listen_parse(&arena, text, &url, status)) {
        struct addrinfo *found = NULL;
        int error = getaddrinfo(url.host, arena_printf(&arena, "%d", url.port),
                                &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
        if (error == 0) {
            listener = bind_to(found, status);
            freeaddrinfo(found);
        } else {
            status_set(status, CODE_UNAVAILABLE, "%s", gai_strerror(error));
        }
    }
    if (listener < 0)
        status_prefix(status, "cannot listen on %s: ", text);
    arena_clear(&arena);
    return listener;
}
