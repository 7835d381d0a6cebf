#include "lib/http/client.h"

#include "lib/base/clock.h"
#include "lib/http/tls_dialer.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>

enum {
    MAX_HEADERS_SIZE = 64 * 1024,
    MAX_BODY_SIZE = 16 * 1024 * 1024,
    MAX_FOREIGN_BODY_SIZE = 64 * 1024,
    FOREIGN_BODY_WAIT_MS = 1000,
    /* "100 Continue", and the real one. */
    MAX_HEADS = 2,
    /* Shorter than a firewall's memory of a connection. */
    MAX_IDLE_MS = 30000,
};

struct http_client {
    struct arena *arena;
    struct http_target target;
    const char *host_header, *authorization;
    bool is_foreign;
    char **addresses;
    /* Which of them to dial. */
    unsigned choice;
    /* NULL for plain HTTP. */
    tls_dialer *tls;
    struct event_base *loop;
    struct event *alarm;
    /* Of `struct wire`. */
    GQueue idle, busy;
};

/* One connection, with at most one exchange on it. */
struct wire {
    http_client *client;
    char *address;
    struct event *timer;
    struct evhttp_connection *connection;
    GList link;
    bool has_answered, has_failed, is_closed;
    /* NULL while it is idle. */
    struct http_exchange *exchange;
    /* How often that has been sent to a new connection in vain. */
    unsigned dials;
    /* What a foreign server has answered to it so far. */
    int heads, http_status;
};

static void send_on(struct wire *wire, struct http_exchange *exchange);
static struct wire *new_wire(http_client *client);

static void free_wire(struct wire *wire)
{
    g_queue_unlink(wire->exchange ? &wire->client->busy : &wire->client->idle, &wire->link);
    evhttp_connection_free(wire->connection);
    event_free(wire->timer);
    g_free(wire->address);
    g_free(wire);
}

static void set_timer(struct event *timer, int64_t at_us)
{
    int64_t left_us = MAX(at_us - g_get_monotonic_time(), 0);
    event_add(timer, &(struct timeval){left_us / G_USEC_PER_SEC, left_us % G_USEC_PER_SEC});
}

static struct bufferevent *stream_of(const struct wire *wire)
{
    return evhttp_connection_get_bufferevent(wire->connection);
}

static void set_tcp_option(const struct wire *wire, int option)
{
    setsockopt(bufferevent_getfd(stream_of(wire)), IPPROTO_TCP, option, &(int){1}, sizeof(int));
}

static void end_without_body(struct wire *wire)
{
    struct http_exchange *exchange = wire->exchange;
    int http_status = wire->http_status;
    free_wire(wire);
    exchange->done(exchange->context, http_status, (struct bytes){0});
}

static void recover_or_fail(struct wire *wire)
{
    http_client *client = wire->client;
    struct http_exchange *exchange = wire->exchange;
    const char *tls_trouble = client->tls ? tls_dialer_trouble(stream_of(wire)) : NULL;
    unsigned address_count = g_strv_length(client->addresses);
    unsigned dials = wire->dials + !wire->has_answered;
    /* A name such as localhost has addresses on which nothing listens. */
    if (!wire->has_answered && text_equal(wire->address, client->addresses[client->choice]))
        client->choice = (client->choice + 1) % address_count;
    if (client->is_foreign && wire->has_failed && wire->heads == 0 &&
        (wire->has_answered || (dials < address_count && !tls_trouble))) {
        free_wire(wire);
        wire = new_wire(client);
        wire->dials = dials;
        send_on(wire, exchange);
        return;
    }
    const char *trouble =
        tls_trouble ? tls_trouble : "the connection failed, or the answer was not HTTP";
    status_set(exchange->failure, wire->has_failed ? CODE_UNAVAILABLE : CODE_DEADLINE_EXCEEDED,
               "no answer from %s: %s", client->target.authority,
               wire->has_failed ? trouble : "the time is up");
    end_without_body(wire);
}

/* Also just after a failure, since a connection cannot be freed in its own callback. */
static void on_time_up(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct wire *wire = context;
    if (!wire->exchange)
        free_wire(wire);
    else if (wire->http_status != 0)
        end_without_body(wire);
    else
        recover_or_fail(wire);
}

static int on_foreign_head(struct evhttp_request *request, void *context)
{
    struct wire *wire = context;
    if (++wire->heads > MAX_HEADS)
        return -1;
    if (evhttp_request_get_response_code(request) < HTTP_OK)
        return 0;
    wire->http_status = evhttp_request_get_response_code(request);
    set_timer(wire->timer,
              MIN(wire->exchange->deadline_ms, clock_now_ms() + FOREIGN_BODY_WAIT_MS) * 1000);
    /* A server that writes its body apart would wait 40 ms for this acknowledgement. */
    set_tcp_option(wire, TCP_QUICKACK);
    return 0;
}

static void on_response(struct evhttp_request *request, void *context)
{
    struct wire *wire = context;
    int http_status = request ? evhttp_request_get_response_code(request) : 0;
    /* libevent takes an interim answer for the last. The real one would go to the next request. */
    if (http_status < HTTP_OK) {
        wire->has_failed = true;
        event_active(wire->timer, EV_TIMEOUT, 0);
        return;
    }
    struct http_exchange *exchange = g_steal_pointer(&wire->exchange);
    wire->has_answered = true;
    /* Whatever follows the answer must not pass for the next one. */
    wire->is_closed |= evbuffer_get_length(bufferevent_get_input(stream_of(wire))) > 0;
    g_queue_unlink(&wire->client->busy, &wire->link);
    g_queue_push_head_link(&wire->client->idle, &wire->link);
    event_add(wire->timer, &(struct timeval){MAX_IDLE_MS / SECOND_MS});
    struct evbuffer *body = evhttp_request_get_input_buffer(request);
    struct bytes reply = {(const char *)evbuffer_pullup(body, -1), evbuffer_get_length(body)};
    exchange->done(exchange->context, http_status, reply);
}

static void on_close(struct evhttp_connection *unused, void *wire)
{
    (void)unused;
    ((struct wire *)wire)->is_closed = true;
}

static struct wire *new_wire(http_client *client)
{
    struct wire *wire = g_new(struct wire, 1);
    *wire = (struct wire){client, g_strdup(client->addresses[client->choice]),
                          evtimer_new(client->loop, on_time_up, wire), .link = {wire}};
    g_queue_push_head_link(&client->idle, &wire->link);
    wire->connection = evhttp_connection_base_bufferevent_new(
        client->loop, NULL, client->tls ? tls_dialer_open(client->tls, client->loop) : NULL,
        wire->address, (uint16_t)client->target.url.port);
    if (!wire->connection)
        g_error("cannot make an HTTP connection");
    /* Each exchange has its own deadline, which libevent's default would cut short. */
    evhttp_connection_set_timeout(wire->connection, DAY_MS / SECOND_MS);
    evhttp_connection_set_max_headers_size(wire->connection, MAX_HEADERS_SIZE);
    evhttp_connection_set_max_body_size(wire->connection,
                                        client->is_foreign ? MAX_FOREIGN_BODY_SIZE : MAX_BODY_SIZE);
    /* Neither of those limits the line that gives a chunk's size. */
    if (client->is_foreign)
        bufferevent_setwatermark(stream_of(wire), EV_READ, 0,
                                 MAX_HEADERS_SIZE + MAX_FOREIGN_BODY_SIZE);
    evhttp_connection_set_closecb(wire->connection, on_close, wire);
    return wire;
}

static struct wire *find_wire(http_client *client)
{
    while (client->idle.head) {
        struct wire *wire = g_queue_peek_head(&client->idle);
        /* libevent would dial a closed one again, but with the old TLS session. */
        if (!wire->is_closed &&
            g_strv_contains((const char *const *)client->addresses, wire->address))
            return wire;
        free_wire(wire);
    }
    return new_wire(client);
}

static void send_on(struct wire *wire, struct http_exchange *exchange)
{
    http_client *client = wire->client;
    g_queue_unlink(&client->idle, &wire->link);
    g_queue_push_head_link(&client->busy, &wire->link);
    wire->exchange = exchange;
    wire->heads = wire->http_status = 0;
    set_timer(wire->timer, exchange->deadline_ms * 1000);
    struct evhttp_request *request = evhttp_request_new(on_response, wire);
    if (client->is_foreign)
        evhttp_request_set_header_cb(request, on_foreign_head);
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    evhttp_add_header(headers, "Host", client->host_header);
    if (client->authorization)
        evhttp_add_header(headers, "Authorization", client->authorization);
    for (const char *const *pair = exchange->headers; pair && *pair; pair += 2)
        evhttp_add_header(headers, pair[0], pair[1]);
    if (exchange->body) {
        evhttp_add_header(headers, "Content-Type", "application/json");
        evbuffer_add(evhttp_request_get_output_buffer(request), exchange->body,
                     strlen(exchange->body));
    }
    g_autofree char *target = g_strconcat(client->target.path, exchange->target, NULL);
    if (evhttp_make_request(wire->connection, request,
                            exchange->body ? EVHTTP_REQ_POST : EVHTTP_REQ_GET, target) != 0)
        on_response(NULL, wire);
    else if (!wire->has_answered)
        set_tcp_option(wire, TCP_NODELAY);
}

void http_client_send(http_client *client, struct http_exchange *exchange)
{
    struct wire *wire = find_wire(client);
    wire->dials = 0;
    send_on(wire, exchange);
}

unsigned http_client_load(const http_client *client)
{
    return client->busy.length;
}

void http_client_cancel(http_client *client, const struct status *cause)
{
    while (client->busy.head) {
        struct wire *wire = g_queue_peek_head(&client->busy);
        *wire->exchange->failure = *cause;
        end_without_body(wire);
    }
}

void http_client_run(http_client *client, int64_t until_us)
{
    set_timer(client->alarm, until_us);
    event_base_loop(client->loop, EVLOOP_ONCE);
}

static void on_alarm(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events, (void)context;
}

void http_client_watch(http_client *client, int descriptor)
{
    struct event *watch = event_new(client->loop, descriptor, EV_READ | EV_PERSIST, on_alarm, NULL);
    event_add(arena_adopt(client->arena, watch, (GDestroyNotify)event_free), NULL);
}

static void forget_server(void *context)
{
    http_client *client = context;
    while (client->idle.head)
        free_wire(g_queue_peek_head(&client->idle));
    g_strfreev(client->addresses);
}

static void open_loop(struct arena *arena, http_client *client)
{
    /* libevent writes without MSG_NOSIGNAL. */
    (void)signal(SIGPIPE, SIG_IGN);
    struct event_config *config =
        arena_adopt(arena, event_config_new(), (GDestroyNotify)event_config_free);
    /* A request turns reading and writing on and off. The list spares most such system calls. */
    event_config_set_flag(config,
                          EVENT_BASE_FLAG_EPOLL_USE_CHANGELIST | EVENT_BASE_FLAG_PRECISE_TIMER);
    client->loop = event_base_new_with_config(config);
    if (!client->loop)
        g_error("cannot make an event loop");
    arena_adopt(arena, client->loop, (GDestroyNotify)event_base_free);
    client->alarm =
        arena_adopt(arena, evtimer_new(client->loop, on_alarm, NULL), (GDestroyNotify)event_free);
    arena_adopt(arena, client, forget_server);
}

http_client *http_client_new(struct arena *arena, const struct http_client_config *config,
                             struct status *status)
{
    const struct url *url = &config->target.url;
    const char *authority = config->target.authority;
    http_client *client = ARENA_NEW(arena, http_client);
    *client = (http_client){arena, config->target, authority, .is_foreign = config->is_foreign};
    if (url->port == (url->is_secure ? 443 : 80))
        client->host_header =
            arena_printf(arena, "%.*s", (int)(strrchr(authority, ':') - authority), authority);
    if (config->token.size > 0)
        client->authorization =
            arena_printf(arena, "Bearer %.*s", (int)config->token.size, config->token.data);
    if (url->is_secure) {
        client->tls = tls_dialer_new(arena, url->host, config->tls, status);
        if (!client->tls)
            return NULL;
        if (client->is_foreign)
            tls_dialer_allow_hanging_up(client->tls);
    }
    open_loop(arena, client);
    return client;
}

void http_client_set_addresses(http_client *client, char **addresses)
{
    /* It stays with the one that works. */
    unsigned choice = 0;
    for (unsigned i = 0; client->addresses && addresses[i]; i++)
        if (text_equal(addresses[i], client->addresses[client->choice]))
            choice = i;
    g_strfreev(client->addresses);
    client->addresses = addresses;
    client->choice = choice;
}

http_client *http_client_open(struct arena *arena, const char *url, struct bytes token,
                              const struct tls_files *tls, struct status *status)
{
    struct http_client_config config = {.token = token, .tls = tls};
    struct http_target *target = &config.target;
    if (!http_target_parse(arena, url, target, status))
        return NULL;
    if (strchr(target->path, '?')) {
        status_invalid(status, "has a part after ?, which is not understood");
        return NULL;
    }
    if (!g_str_has_suffix(target->path, "/"))
        target->path = arena_printf(arena, "%s/", target->path);
    http_client *client = http_client_new(arena, &config, status);
    char **addresses = client ? url_look_up(&target->url, status) : NULL;
    if (!addresses)
        return NULL;
    http_client_set_addresses(client, addresses);
    return client;
}
