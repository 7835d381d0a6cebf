#include "lib/base/burst.h"
#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/http/listen.h"
#include "lib/runtime/process.h"
#include "services/gateway/request.h"

#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    TICK_MS = 100,
    MAX_DRAIN_MS = 10000,
    /* For a request's line and headers. Every connection takes all of it, so keep it small. */
    CONNECTION_MEMORY_SIZE = MAX_TARGET_SIZE + 4 * 1024,
    /* Descriptors for the services' replicas, and for the rest. */
    SPARE_FILES = 128,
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
    struct request *request = request_begin(connection_of(http), target ? target : "");
    /* The request has its own copy, so this hides the query in libmicrohttpd's buffer. It would
     * spend 64 bytes of the connection's memory on each parameter, and give no answer once that ran
     * out. */
    char *mark = target ? strchr(target, '?') : NULL;
    if (mark)
        mark[1] = '\0';
    return request;
}

static enum MHD_Result on_progress(void *gateway, struct MHD_Connection *http, const char *path,
                                   const char *verb, const char *version, const char *data,
                                   size_t *size, void **request)
{
    (void)http, (void)path;
    struct bytes piece = {data, *size};
    *size = 0;
    ((struct gateway *)gateway)->has_progressed = true;
    return request_advance(*request, verb, version, piece) ? MHD_YES : MHD_NO;
}

static void on_completion(void *unused, struct MHD_Connection *http, void **request,
                          enum MHD_RequestTerminationCode cause)
{
    (void)unused, (void)request, (void)cause;
    request_end(connection_of(http));
}

/* Waits for something to do, and does it. */
static void turn(struct gateway *gateway)
{
    struct pollfd watched[] = {
        {gateway->answered.signal, POLLIN},
        {MHD_get_daemon_info(gateway->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN},
    };
    MHD_UNSIGNED_LONG_LONG wait_ms = TICK_MS;
    MHD_get_timeout(gateway->daemon, &wait_ms);
    /* libmicrohttpd 0.9.75 asks for no wait at all while a handshake waits for its client. */
    if (gateway->has_tls && !gateway->has_progressed)
        wait_ms = MAX(wait_ms, 1);
    gateway->has_progressed = false;
    poll(watched, G_N_ELEMENTS(watched), (int)MIN(wait_ms, TICK_MS));

    burst_begin();
    if (watched[0].revents)
        call_resume_answered(gateway);
    MHD_run(gateway->daemon);
    burst_end();
    int64_t now_ms = clock_now_ms();
    call_send_listings(gateway, now_ms);
    call_end_penalties(gateway, now_ms);
    if (now_ms < gateway->next_tick_ms)
        return;
    gateway->next_tick_ms = now_ms + TICK_MS;
    for (GList *link = gateway->connections.head; link; link = link->next)
        connection_watch(link->data, now_ms);
}

static void *serve(void *context)
{
    struct gateway *gateway = context;
    while (!gateway->is_draining)
        turn(gateway);
    close(MHD_quiesce_daemon(gateway->daemon));
    for (int i = 0; i < BACKEND_COUNT; i++)
        rpc_client_stop(gateway->feeds[i]);
    int64_t deadline_ms = clock_now_ms() + MAX_DRAIN_MS;
    while (gateway->connections.length > 0 && clock_now_ms() < deadline_ms)
        turn(gateway);

    /* libmicrohttpd aborts if it is stopped with a connection suspended. */
    for (int i = 0; i < BACKEND_COUNT; i++)
        rpc_client_stop(gateway->backends[i]);
    gateway->max_calls = 0;
    do
        turn(gateway);
    while (gateway->calls_in_flight + gateway->polls_in_flight > 0);
    MHD_stop_daemon(gateway->daemon);
    gateway->has_drained = true;
    mailbox_wake(&gateway->large);
    return NULL;
}

/* Takes all the descriptors that the system allows, and lowers the limit to what fits in them. */
static void fit_connections(struct gateway *gateway)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return;
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) == 0)
        files.rlim_cur = files.rlim_max;
    if (files.rlim_cur >= (rlim_t)gateway->max_connections + SPARE_FILES)
        return;
    gateway->max_connections = MAX((int64_t)files.rlim_cur - SPARE_FILES, 1);
    log_warning("the limit on open files allows fewer connections",
                LOG_NUMBER("most", gateway->max_connections));
}

bool gateway_serve(struct gateway *gateway, struct status *status)
{
    fit_connections(gateway);
    const struct http_daemon_config config = {
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME,
        on_progress,
        gateway,
        {{MHD_OPTION_CONNECTION_LIMIT, gateway->max_connections},
         {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY_SIZE},
         {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, gateway},
         {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)on_request_line},
         {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_completion}}};
    gateway->daemon = http_listen(gateway->listen_url, &config, status);
    if (!gateway->daemon)
        return false;
    gateway->has_tls =
        MHD_get_daemon_info(gateway->daemon, MHD_DAEMON_INFO_FLAGS)->flags & MHD_USE_TLS;
    mailbox_open(&gateway->answered);
    mailbox_open(&gateway->large);
    pthread_t json = thread_start("json", call_work_on_large, gateway);
    pthread_t http = thread_start("http", serve, gateway);
    process_wait(gateway->listen_url);
    gateway->is_draining = true;
    mailbox_wake(&gateway->answered);
    pthread_join(http, NULL);
    pthread_join(json, NULL);
    mailbox_close(&gateway->answered);
    mailbox_close(&gateway->large);
    return true;
}
