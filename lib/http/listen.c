#include "lib/http/listen.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

static const struct url_form http_form = {"http", 80, "http://host:port or https://host:port",
                                          "https", 443};

bool http_parse_listen(struct arena *arena, const char *text, struct url *url,
                       struct status *status)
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

static int open_socket(struct arena *arena, const struct url *url, struct status *status)
{
    struct addrinfo *found = NULL;
    int error = getaddrinfo(url->host, arena_printf(arena, "%d", url->port),
                            &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (error != 0) {
        status_set(status, CODE_UNAVAILABLE, "%s", gai_strerror(error));
        return -1;
    }
    int listener = bind_to(found, status);
    freeaddrinfo(found);
    return listener;
}

bool http_listen(struct arena *arena, const char *text, const struct tls_files *tls,
                 struct http_listener *listener, struct status *status)
{
    struct url url;
    struct tls_identity identity = {0};
    bool is_usable = http_parse_listen(arena, text, &url, status) &&
                     (!url.is_secure || tls_read_identity(arena, tls, &identity, status));
    int socket = is_usable ? open_socket(arena, &url, status) : -1;
    if (socket < 0)
        return status_prefix(status, "cannot listen on %s: ", text);

    struct MHD_OptionItem socket_option = {MHD_OPTION_LISTEN_SOCKET, socket};
    if (url.is_secure)
        *listener = (struct http_listener){
            MHD_USE_TLS,
            {socket_option,
             {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)identity.cert},
             {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)identity.key},
             {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"}}};
    else
        *listener = (struct http_listener){0, {socket_option}};
    return true;
}
