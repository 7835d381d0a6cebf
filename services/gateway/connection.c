#include "services/gateway/connection.h"

#include "lib/base/clock.h"

#include <gnutls/gnutls.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

enum {
    /* Longer than the minute for which most proxies keep a connection to reuse. */
    IDLE_MS = 75000,
    /* When the gateway is full or stopping. */
    SHORT_IDLE_MS = 1000,
    PROBE_PERIOD_MS = 1000,
    /* The kernel's clock is coarser than ours. */
    PROBE_SLACK_MS = 20,
    LINGER_MS = 5000,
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

bool connection_hold(struct connection *connection, size_t size, struct status *status)
{
    struct gateway *gateway = connection->gateway;
    size_t head_size = connection->head_size > SMALL_HEAD_SIZE ? connection->head_size : 0;
    size_t counted = head_size + (size > SMALL_BODY_SIZE ? size : 0);
    gateway->buffered_size += counted - connection->held_size;
    size_t total = gateway->buffered_size;
    /* What is alone always fits, or the largest reply might never pass. */
    bool fits = counted <= connection->held_size || total == counted ||
                total <= (size_t)gateway->max_buffered_mib * 1024 * 1024;
    connection->held_size = fits ? counted : MIN(head_size, connection->held_size);
    gateway->buffered_size -= counted - connection->held_size;
    return fits ||
           status_set(status, CODE_RESOURCE_EXHAUSTED,
                      "the gateway's buffers are full; pause, and send the same request again");
}

static int socket_of(const struct connection *connection)
{
    return MHD_get_connection_info(connection->http, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

bool connection_has_hung_up(const struct connection *connection)
{
    return poll(&(struct pollfd){socket_of(connection), POLLRDHUP}, 1, 0) > 0;
}

/* libmicrohttpd cannot queue a response while it reads headers or a body. */
void connection_refuse(struct connection *connection, const struct status *status)
{
    struct arena arena = {0};
    struct reply reply = reply_from_status(&arena, status);
    struct bytes text = bytes_of(
        arena_printf(&arena,
                     "HTTP/1.1 %u %s\r\nConnection: close\r\n%sContent-Type: %s\r\nContent-Length: "
                     "%zu\r\n\r\n%s",
                     reply.http_status, MHD_get_reason_phrase_for(reply.http_status),
                     reply.http_status == MHD_HTTP_TOO_MANY_REQUESTS ? "Retry-After: 1\r\n" : "",
                     reply.content_type, reply.body.size, reply.body.data));
    const union MHD_ConnectionInfo *tls =
        MHD_get_connection_info(connection->http, MHD_CONNECTION_INFO_GNUTLS_SESSION);
    if (!tls)
        (void)send(socket_of(connection), text.data, text.size, MSG_DONTWAIT | MSG_NOSIGNAL);
    else if (gnutls_record_send(tls->tls_session, text.data, text.size) > 0)
        (void)gnutls_bye(tls->tls_session, GNUTLS_SHUT_WR);
    shutdown(socket_of(connection), SHUT_WR);
    connection_enter(connection, PHASE_REFUSED);
    reply_count(&reply, NULL);
    arena_clear(&arena);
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

static int64_t patience_ms(const struct connection *connection)
{
    const struct gateway *gateway = connection->gateway;
    bool is_needed =
        gateway->is_draining || gateway->connections.length >= gateway->max_connections;
    if (connection->phase == PHASE_REFUSED)
        return is_needed ? SHORT_IDLE_MS : LINGER_MS;
    if (connection->phase == PHASE_IDLE && (is_needed || connection->is_reused))
        return is_needed ? SHORT_IDLE_MS : IDLE_MS;
    return gateway->request_timeout_ms;
}

void connection_watch(struct connection *connection, int64_t now_ms)
{
    if (connection->phase == PHASE_IDLE && has_begun_request(connection, now_ms))
        connection_enter(connection, PHASE_READING);
    if (connection->phase == PHASE_CALLING || connection->phase == PHASE_CUT ||
        now_ms - connection->since_ms <= patience_ms(connection))
        return;
    if (connection->phase == PHASE_READING) {
        struct status status;
        status_set_reason(&status, CODE_DEADLINE_EXCEEDED, REASON_SLOW_REQUEST,
                          "the whole request must arrive within %" G_GINT64_FORMAT " ms",
                          connection->gateway->request_timeout_ms);
        connection_refuse(connection, &status);
    }
    shutdown(socket_of(connection), SHUT_RDWR);
    connection_enter(connection, PHASE_CUT);
}
