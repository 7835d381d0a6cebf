#include "services/gateway/connection.h"

#include "lib/base/clock.h"

#include <gnutls/gnutls.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

enum {
    /* Longer than the minute for which most proxies keep a connection to reuse. */
    IDLE_MS = 75000,
    /* When the gateway is full or stopping. */
    SHORT_IDLE_MS = 1000,
    PROBE_PERIOD_MS = 1000,
    /* The kernel's clock is coarser than ours. */
    PROBE_SLACK_MS = 20,
    /* Any connection may buffer this much, so that large requests cannot starve a checkout. */
    FREE_SIZE = 16 * 1024,
};

struct connection *connection_open(struct gateway *gateway, struct MHD_Connection *http)
{
    struct connection *connection = g_new(struct connection, 1);
    *connection = (struct connection){{connection}, gateway, http};
    connection_enter(connection, PHASE_IDLE);
    g_queue_push_tail_link(&gateway->connections, &connection->link);
    return connection;
}

void connection_free(struct connection *connection)
{
    g_queue_unlink(&connection->gateway->connections, &connection->link);
    g_free(connection);
}

void connection_enter(struct connection *connection, enum phase phase)
{
    if (connection->phase == PHASE_CUT || (connection->phase == phase && phase == PHASE_READING))
        return;
    connection->phase = phase;
    connection->since_ms = connection->probed_ms = clock_now_ms();
}

bool connection_may_buffer(const struct gateway *gateway, size_t size, size_t others_size,
                           struct status *status)
{
    return size <= FREE_SIZE ||
           size + others_size <= (size_t)gateway->limits.max_buffered_mib * 1024 * 1024 ||
           status_set(status, CODE_RESOURCE_EXHAUSTED,
                      "the gateway's buffers are full; pause, and send the same request again");
}

bool connection_hold(struct connection *connection, size_t size, struct status *status)
{
    struct gateway *gateway = connection->gateway;
    size_t others_size = gateway->buffered_size - connection->held_size;
    if (!connection_may_buffer(gateway, size, others_size, status))
        return false;
    size_t counted = size > FREE_SIZE ? size : 0;
    gateway->buffered_size = others_size + counted;
    connection->held_size = counted;
    return true;
}

static int socket_of(const struct connection *connection)
{
    return MHD_get_connection_info(connection->http, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

/* libmicrohttpd cannot queue a response while it reads headers or a body. */
static void send_last_words(struct connection *connection, unsigned http_status,
                            const struct status *status)
{
    struct arena arena = {0};
    struct reply reply = reply_with_http_status(&arena, http_status, status);
    struct bytes text = reply_format(&arena, &reply);
    const union MHD_ConnectionInfo *tls =
        MHD_get_connection_info(connection->http, MHD_CONNECTION_INFO_GNUTLS_SESSION);
    if (!tls)
        (void)send(socket_of(connection), text.data, text.size, MSG_DONTWAIT | MSG_NOSIGNAL);
    else if (gnutls_record_send(tls->tls_session, text.data, text.size) > 0)
        (void)gnutls_bye(tls->tls_session, GNUTLS_SHUT_WR);
    reply_count(&reply, NULL);
    arena_clear(&arena);
}

static void cut(struct connection *connection, int how)
{
    shutdown(socket_of(connection), how);
    connection_enter(connection, PHASE_CUT);
}

void connection_refuse(struct connection *connection, unsigned http_status,
                       const struct status *status)
{
    send_last_words(connection, http_status, status);
    cut(connection, SHUT_WR);
    linger_add(&connection->gateway->linger, socket_of(connection), connection->since_ms);
}

/* libmicrohttpd says nothing of a request until its first line is whole, but the kernel knows. */
static bool has_begun_request(struct connection *connection, int64_t now_ms)
{
    bool may_be_handshake = connection->gateway->has_tls && !connection->is_reused;
    if (may_be_handshake || now_ms - connection->probed_ms < PROBE_PERIOD_MS)
        return false;
    connection->probed_ms = now_ms;
    struct tcp_info info;
    socklen_t size = sizeof info;
    return getsockopt(socket_of(connection), IPPROTO_TCP, TCP_INFO, &info, &size) == 0 &&
           now_ms - info.tcpi_last_data_recv > connection->since_ms + PROBE_SLACK_MS;
}

static int64_t idle_patience_ms(const struct connection *connection)
{
    const struct gateway *gateway = connection->gateway;
    if (gateway->is_draining || gateway->connections.length >= gateway->limits.max_connections)
        return SHORT_IDLE_MS;
    return connection->is_reused ? IDLE_MS : gateway->limits.request_timeout_ms;
}

void connection_watch(struct connection *connection, int64_t now_ms)
{
    int64_t timeout_ms = connection->gateway->limits.request_timeout_ms;
    int64_t spent_ms = now_ms - connection->since_ms;
    if (connection->phase == PHASE_IDLE) {
        if (has_begun_request(connection, now_ms))
            connection_enter(connection, PHASE_READING);
        else if (spent_ms > idle_patience_ms(connection))
            cut(connection, SHUT_RDWR);
    } else if (connection->phase == PHASE_READING && spent_ms > timeout_ms) {
        struct status status;
        status_set_reason(&status, CODE_DEADLINE_EXCEEDED, "SLOW_REQUEST",
                          "the whole request must arrive within %" G_GINT64_FORMAT " ms",
                          timeout_ms);
        send_last_words(connection, MHD_HTTP_REQUEST_TIMEOUT, &status);
        cut(connection, SHUT_RDWR);
    } else if (connection->phase == PHASE_WRITING && spent_ms > timeout_ms) {
        cut(connection, SHUT_RDWR);
    }
}
