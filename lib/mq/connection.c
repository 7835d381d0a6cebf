#include "lib/mq/connection.h"

#include "lib/base/clock.h"
#include "lib/base/random.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/time.h>

enum {
    FRAME_MAX = 131072,
    HEARTBEAT_S = 5,
    CONNECT_TIMEOUT_S = 3,
    CALL_TIMEOUT_S = 10,
    GOODBYE_TIMEOUT_S = 1,
    SEND_TIMEOUT_MS = 10000,
};

static const struct url_form url_form = {
    "amqp",  5672, "amqp://user:password@host:port/vhost",
    "amqps", 5671, "give a whole URL for each, with commas between them"};

const struct metric mq_broker_up = {"lockstock_broker_up", METRIC_GAUGE,
                                    "Whether the broker is connected, and under no alarm."};

GPtrArray *mq_parse_urls(struct arena *arena, const char *text, struct status *status)
{
    GPtrArray *nodes = arena_list(arena);
    for (char **part = url_split_list(arena, text); *part; part++) {
        struct url *url = ARENA_NEW(arena, struct url);
        if (!url_parse(arena, *part, &url_form, url, status))
            return NULL;
        if (!*url->user)
            url->user = url->password = "guest";
        if (!*url->path)
            url->path = "/";
        g_ptr_array_add(nodes, url);
        /* Or the services would reach different queues, depending on the node. */
        if (!text_equal(url->path, ((const struct url *)nodes->pdata[0])->path)) {
            status_invalid(status, "must name the same vhost in each of its URLs");
            return NULL;
        }
    }
    if (nodes->len > 0)
        return nodes;
    status_invalid(status, "is empty; write it as %s", url_form.example);
    return NULL;
}

static bool fail(mq *mq, const char *doing, struct bytes cause, struct status *status)
{
    mq->is_sound = false;
    return status_set(status, CODE_UNAVAILABLE, "the broker failed while %s: %.*s", doing,
                      (int)cause.size, cause.data);
}

bool mq_require_result(mq *mq, int result, const char *doing, struct status *status)
{
    return result == AMQP_STATUS_OK ||
           fail(mq, doing, bytes_of(amqp_error_string2(result)), status);
}

static struct bytes closing_text(const amqp_method_t *method)
{
    amqp_bytes_t text = amqp_cstring_bytes("it sent an unexpected method");
    if (method->id == AMQP_CHANNEL_CLOSE_METHOD)
        text = ((const amqp_channel_close_t *)method->decoded)->reply_text;
    else if (method->id == AMQP_CONNECTION_CLOSE_METHOD)
        text = ((const amqp_connection_close_t *)method->decoded)->reply_text;
    return (struct bytes){text.bytes, text.len};
}

bool mq_require_reply(mq *mq, amqp_rpc_reply_t reply, const char *doing, struct status *status)
{
    if (reply.reply_type == AMQP_RESPONSE_NORMAL)
        return true;
    return fail(mq, doing,
                reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION
                    ? closing_text(&reply.reply)
                    : bytes_of(amqp_error_string2(reply.library_error)),
                status);
}

bool mq_require_call(mq *mq, const char *doing, struct status *status)
{
    return mq_require_reply(mq, amqp_get_rpc_reply(mq->connection), doing, status);
}

static amqp_socket_t *new_socket(mq *mq, const struct url *url, const struct tls_files *tls,
                                 struct status *status)
{
    amqp_socket_t *socket =
        (url->is_secure ? amqp_ssl_socket_new : amqp_tcp_socket_new)(mq->connection);
    if (!socket)
        g_error("out of memory");
    if (!url->is_secure)
        return socket;
    amqp_ssl_socket_set_verify_peer(socket, true);
    amqp_ssl_socket_set_verify_hostname(socket, true);
    if (amqp_ssl_socket_set_cacert(socket, tls_ca(tls)) == AMQP_STATUS_OK)
        return socket;
    status_set(status, CODE_UNAVAILABLE, "cannot read the authorities in %s", tls_ca(tls));
    return NULL;
}

static bool open_socket(mq *mq, const struct url *url, const struct tls_files *tls,
                        struct status *status)
{
    struct timeval timeout = {.tv_sec = CONNECT_TIMEOUT_S};
    amqp_socket_t *socket = new_socket(mq, url, tls, status);
    if (!socket)
        return false;
    int result = amqp_socket_open_noblock(socket, url->host, url->port, &timeout);
    if (result != AMQP_STATUS_OK)
        return status_set(status, CODE_UNAVAILABLE, "cannot connect to the broker at %s:%d: %s",
                          url->host, url->port, amqp_error_string2(result));
    /* Nothing else ends a publish to a broker that has stopped reading. */
    setsockopt(amqp_get_sockfd(mq->connection), IPPROTO_TCP, TCP_USER_TIMEOUT,
               &(unsigned){SEND_TIMEOUT_MS}, sizeof(unsigned));
    amqp_set_handshake_timeout(mq->connection, &timeout);
    amqp_set_rpc_timeout(mq->connection, &(struct timeval){.tv_sec = CALL_TIMEOUT_S});
    return true;
}

static bool log_in(mq *mq, const struct url *url, struct status *status)
{
    /* Without these, an alarm or a deleted queue would pass in silence. */
    const amqp_field_value_t yes = {.kind = AMQP_FIELD_KIND_BOOLEAN, .value.boolean = true};
    amqp_table_entry_t capabilities[] = {
        {amqp_cstring_bytes("connection.blocked"), yes},
        {amqp_cstring_bytes("consumer_cancel_notify"), yes},
    };
    amqp_table_entry_t properties[] = {
        mq_text_entry("connection_name", program_invocation_short_name),
        {amqp_cstring_bytes("capabilities"),
         {.kind = AMQP_FIELD_KIND_TABLE,
          .value.table = {G_N_ELEMENTS(capabilities), capabilities}}},
    };
    amqp_rpc_reply_t reply =
        amqp_login_with_properties(mq->connection, url->path, 0, FRAME_MAX, HEARTBEAT_S,
                                   &(amqp_table_t){G_N_ELEMENTS(properties), properties},
                                   AMQP_SASL_METHOD_PLAIN, url->user, url->password);
    if (!mq_require_reply(mq, reply, "logging in", status))
        return false;
    mq->is_sound = true;
    amqp_channel_open(mq->connection, MQ_CHANNEL);
    return mq_require_call(mq, "opening a channel", status);
}

mq *mq_connect(const struct url *url, const struct tls_files *tls, struct status *status)
{
    mq *mq = g_new0(struct mq, 1);
    mq->connection = amqp_new_connection();
    if (!mq->connection)
        g_error("out of memory");
    mq->id = random_name();
    if (open_socket(mq, url, tls, status) && log_in(mq, url, status))
        return mq;
    mq_close(mq);
    return NULL;
}

void mq_close(mq *mq)
{
    if (!mq)
        return;
    if (mq->is_sound && !mq->is_blocked) {
        /* The channel first: only its close waits for the acks that were sent on it. */
        amqp_set_rpc_timeout(mq->connection, &(struct timeval){.tv_sec = GOODBYE_TIMEOUT_S});
        if (amqp_channel_close(mq->connection, MQ_CHANNEL, AMQP_REPLY_SUCCESS).reply_type ==
            AMQP_RESPONSE_NORMAL)
            amqp_connection_close(mq->connection, AMQP_REPLY_SUCCESS);
    }
    amqp_destroy_connection(mq->connection);
    g_free(mq->id);
    g_free(mq);
}

bool mq_next_method(mq *mq, int64_t timeout_ms, amqp_method_t *method, struct status *status)
{
    int64_t deadline_ms = clock_now_ms() + timeout_ms;
    for (;;) {
        int64_t left_ms = MAX(deadline_ms - clock_now_ms(), 0);
        struct timeval timeout = {left_ms / SECOND_MS, left_ms % SECOND_MS * 1000};
        amqp_frame_t frame;
        amqp_maybe_release_buffers(mq->connection);
        int result = amqp_simple_wait_frame_noblock(mq->connection, &frame, &timeout);
        *method = (amqp_method_t){0};
        if (result != AMQP_STATUS_OK)
            return result == AMQP_STATUS_TIMEOUT ||
                   mq_require_result(mq, result, "reading", status);
        if (frame.frame_type != AMQP_FRAME_METHOD)
            continue;
        *method = frame.payload.method;
        switch (method->id) {
        case AMQP_CONNECTION_BLOCKED_METHOD:
            mq->is_blocked = true;
            return true;
        case AMQP_CONNECTION_UNBLOCKED_METHOD:
            mq->is_blocked = false;
            continue;
        case AMQP_CHANNEL_CLOSE_METHOD:
        case AMQP_CONNECTION_CLOSE_METHOD:
            return fail(mq, "reading", closing_text(method), status);
        case AMQP_BASIC_CANCEL_METHOD:
            return status_set(status, CODE_UNAVAILABLE, "the broker has lost the queue");
        default:
            return true;
        }
    }
}

bool mq_read_content(mq *mq, amqp_message_t *message, struct status *status)
{
    return mq_require_reply(mq, amqp_read_message(mq->connection, MQ_CHANNEL, message, 0),
                            "reading a message", status);
}
