#include "services/gateway/server.h"

#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/http/listen.h"
#include "services/gateway/request.h"

#include <sys/resource.h>
#include <unistd.h>

enum {
    TICK_MS = 100,
    MAX_DRAIN_MS = 10000,
    /* For a request's line and headers. */
    CONNECTION_MEMORY_SIZE = 32 * 1024,
    /* Descriptors for the services' replicas, for lingering, and for the rest. */
    SPARE_FILES = 128 + LINGER_MAX_SOCKETS,
};

struct http_server {
    struct gateway *gateway;
    struct MHD_Daemon *daemon;
    pthread_t thread;
    atomic_bool is_stopping;
    int64_t next_tick_ms;
    uint64_t seen_progress;
};

static struct connection *connection_of(struct MHD_Connection *http)
{
    return MHD_get_connection_info(http, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void on_connection(void *gateway, struct MHD_Connection *http, void **connection,
                          enum MHD_ConnectionNotificationCode event)
{
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *connection = connection_open(gateway, http);
    } else {
        request_end(*connection);
        connection_free(*connection);
    }
}

/* Only this callback sees the target before it is decoded. */
static void *on_request_line(void *unused, const char *target, struct MHD_Connection *http)
{
    (void)unused;
    struct connection *connection = connection_of(http);
    request_begin(connection, target ? target : "");
    return connection;
}

static enum MHD_Result on_progress(void *unused, struct MHD_Connection *http, const char *path,
                                   const char *verb, const char *version, const char *data,
                                   size_t *size, void **connection)
{
    (void)unused, (void)http, (void)path;
    struct bytes piece = {data, *size};
    *size = 0;
    ((struct connection *)*connection)->gateway->progress++;
    return request_advance(*connection, verb, version, piece) ? MHD_YES : MHD_NO;
}

static void on_completion(void *unused, struct MHD_Connection *http, void **context,
                          enum MHD_RequestTerminationCode cause)
{
    (void)unused, (void)context, (void)cause;
    request_end(connection_of(http));
}

static void resume_answered(struct gateway *gateway)
{
    GQueue answered = mailbox_take(&gateway->answered);
    for (GList *link = NULL; (link = g_queue_pop_head_link(&answered));)
        request_resume(link->data);
}

/* Waits for something to do, and does it. */
static void turn(http_server *server)
{
    struct gateway *gateway = server->gateway;
    struct pollfd watched[2 + LINGER_MAX_SOCKETS] = {
        {gateway->answered.signal, POLLIN},
        {MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN},
    };
    size_t count = 2 + linger_watch(&gateway->linger, watched + 2);
    MHD_UNSIGNED_LONG_LONG wait_ms = 0;
    if (MHD_get_timeout(server->daemon, &wait_ms) == MHD_NO)
        wait_ms = TICK_MS;
    /* libmicrohttpd 0.9.75 asks for no wait at all while a handshake waits for its client. */
    if (gateway->has_tls && gateway->progress == server->seen_progress)
        wait_ms = MAX(wait_ms, 1);
    server->seen_progress = gateway->progress;
    poll(watched, count, (int)MIN(wait_ms, TICK_MS));

    if (watched[0].revents)
        resume_answered(gateway);
    MHD_run(server->daemon);
    int64_t now_ms = clock_now_ms();
    linger_drain(&gateway->linger, now_ms);
    if (now_ms < server->next_tick_ms)
        return;
    server->next_tick_ms = now_ms + TICK_MS;
    for (GList *link = gateway->connections.head; link; link = link->next)
        connection_watch(link->data, now_ms);
}

static void drain(http_server *server)
{
    struct gateway *gateway = server->gateway;
    gateway->is_draining = true;
    close(MHD_quiesce_daemon(server->daemon));
    int64_t deadline_ms = clock_now_ms() + MAX_DRAIN_MS;
    while (gateway->connections.length > 0 && clock_now_ms() < deadline_ms)
        turn(server);

    /* libmicrohttpd aborts if it is stopped with a connection suspended. */
    for (int i = 0; i < BACKEND_COUNT; i++)
        rpc_client_stop(gateway->backends[i]);
    gateway->limits.max_calls = 0;
    do
        turn(server);
    while (gateway->calls_in_flight > 0);
    MHD_stop_daemon(server->daemon);
    linger_drain(&gateway->linger, INT64_MAX);
}

static void *serve(void *context)
{
    http_server *server = context;
    while (!server->is_stopping)
        turn(server);
    drain(server);
    return NULL;
}

/* Takes all the descriptors that the system allows, and returns how many connections fit. */
static int64_t fit_connections(int64_t wanted)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return wanted;
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) == 0)
        files.rlim_cur = files.rlim_max;
    if (files.rlim_cur >= (rlim_t)wanted + SPARE_FILES)
        return wanted;
    int64_t fitting = MAX((int64_t)files.rlim_cur - SPARE_FILES, 1);
    log_warning("the limit on open files allows fewer connections", LOG_NUMBER("most", fitting));
    return fitting;
}

static struct MHD_Daemon *start_daemon(struct http_listener *listener, struct gateway *gateway)
{
    gateway->has_tls = listener->flags & MHD_USE_TLS;
    /* clang-format off */
    return MHD_start_daemon(
        listener->flags | MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_progress, NULL,
        MHD_OPTION_ARRAY, listener->options,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)gateway->limits.max_connections,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY_SIZE,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, gateway,
        MHD_OPTION_URI_LOG_CALLBACK, on_request_line, NULL,
        MHD_OPTION_NOTIFY_COMPLETED, on_completion, NULL,
        MHD_OPTION_END);
    /* clang-format on */
}

http_server *http_server_start(const char *url, const struct tls_files *tls,
                               struct gateway *gateway, struct status *status)
{
    gateway->limits.max_connections = fit_connections(gateway->limits.max_connections);
    struct arena arena = {0};
    struct http_listener listener;
    bool is_listening = http_listen(&arena, url, tls, &listener, status);
    struct MHD_Daemon *daemon = is_listening ? start_daemon(&listener, gateway) : NULL;
    if (is_listening && !daemon)
        status_set(status, CODE_INTERNAL, "libmicrohttpd cannot start on %s", url);
    arena_clear(&arena);
    if (!daemon)
        return NULL;
    http_server *server = g_new(http_server, 1);
    *server = (http_server){gateway, daemon};
    mailbox_open(&gateway->answered);
    server->thread = thread_start("http", serve, server);
    return server;
}

void http_server_free(http_server *server)
{
    if (!server)
        return;
    server->is_stopping = true;
    mailbox_wake(&server->gateway->answered);
    pthread_join(server->thread, NULL);
    mailbox_close(&server->gateway->answered);
    g_free(server);
}
