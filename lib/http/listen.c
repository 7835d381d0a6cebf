#include "lib/http/listen.h"

#include "lib/http/certificate.h"
#include "lib/rpc/address.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

bool http_parse_listen(struct arena *arena, const char *text, struct url *url,
                       struct status *status)
{
    static const struct url_form form = {"http", 80, "http://host:port or https://host:port",
                                         "https", 443};
    if (!url_parse(arena, text, &form, url, status))
        return false;
    return (!*url->user && !*url->password && !*url->path) ||
           status_invalid(status, "must name only a host and a port, as in %s", form.example);
}

bool http_is_loopback(const char *url)
{
    struct arena arena = {0};
    struct url parsed;
    struct status ignored;
    bool is_loopback =
        http_parse_listen(&arena, url, &parsed, &ignored) && address_is_loopback(&parsed);
    arena_clear(&arena);
    return is_loopback;
}

static int open_socket(struct arena *arena, const struct url *url, struct status *status)
{
    struct addrinfo *address = NULL;
    int error = getaddrinfo(url->host, arena_printf(arena, "%d", url->port),
                            &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &address);
    if (error != 0) {
        status_set(status, CODE_UNAVAILABLE, "%s", gai_strerror(error));
        return -1;
    }
    arena_adopt(arena, address, (GDestroyNotify)freeaddrinfo);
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

struct MHD_Daemon *http_listen(const char *url, const struct http_daemon_config *config,
                               struct status *status)
{
    struct arena arena = {0};
    struct url parsed;
    gnutls_certificate_retrieve_function3 *certificate = NULL;
    struct MHD_Daemon *daemon = NULL;
    bool is_usable = http_parse_listen(&arena, url, &parsed, status);
    if (is_usable && parsed.is_secure) {
        certificate = http_certificate_source(status);
        is_usable = certificate != NULL;
    }
    int socket = is_usable ? open_socket(&arena, &parsed, status) : -1;
    if (socket >= 0) {
        daemon = MHD_start_daemon(
            config->flags | (parsed.is_secure ? MHD_USE_TLS : 0), 0, NULL, NULL, config->handler,
            config->context, MHD_OPTION_LISTEN_SOCKET, socket, MHD_OPTION_ARRAY, config->options,
            parsed.is_secure ? MHD_OPTION_HTTPS_CERT_CALLBACK2 : MHD_OPTION_END, certificate,
            MHD_OPTION_HTTPS_PRIORITIES, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1", MHD_OPTION_END);
        if (!daemon)
            status_set(status, CODE_INTERNAL, "libmicrohttpd does not start");
    }
    if (!daemon)
        status_prefix(status, "cannot listen on %s: ", url);
    arena_clear(&arena);
    return daemon;
}

bool http_validate_local(struct MHD_Connection *connection, struct status *status)
{
    const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
    const char *origin = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Origin");
    bool has_tls = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION) != NULL;
    /* Only a program that is no browser leaves out the Host. */
    g_autofree char *own = g_strconcat(has_tls ? "https://" : "http://", host, NULL);
    if (host && !http_is_loopback(own))
        return status_set_reason(status, CODE_PERMISSION_DENIED, "FOREIGN_HOST",
                                 "the Host must be localhost or a loopback address");
    return !origin || text_equal(origin, own) ||
           status_set_reason(status, CODE_PERMISSION_DENIED, "FOREIGN_ORIGIN",
                             "a page from another Origin may not call this port");
}
