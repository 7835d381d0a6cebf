#include "lib/rpc/listener.h"

#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/ticker.h"

#include <netinet/in.h>
#include <nng/protocol/reqrep0/rep.h>
#include <unistd.h>

enum {
    BUSY_TICK_MS = 20,
    IDLE_TICK_MS = 200,
    /* How long a reply may wait for its client to read: usually, and while others suffer for it. */
    SEND_PATIENCE_MS = 5000,
    PRESSED_SEND_PATIENCE_MS = 500,
    MAX_UNSENT_SIZE = 24 * 1024 * 1024,
    SMALL_REPLY_SIZE = 4096,
    /* Beyond what large replies can reach. */
    OVERFULL_UNSENT_SIZE = 32 * 1024 * 1024,
    /* Closing a socket drops what its pipes have not written yet. */
    LINGER_MS = 100,
    MAX_FLUSH_MS = 1000,
    SELF_CONNECT_US = 100000,
};

/* Receives a request, waits for its answer, sends that, and starts again. NNG's own timeouts can
 * strike the next operation of a reused aio, so a watchdog keeps all the time. */
struct slot {
    listener *listener;
    nng_ctx context;
    nng_aio *aio;
    uint64_t request_count;
    /* The ticket that may still answer, or 0. Whoever clears it sends. */
    _Atomic uint64_t open_ticket;
    _Atomic int64_t deadline_ms;
    _Atomic uint32_t pipe_id;
    /* 0 unless a reply is on its way. */
    _Atomic int64_t sending_since_ms;
    size_t sending_size;
};

struct listener {
    nng_socket socket;
    nng_listener port;
    secure *tls;
    unsigned tls_edition;
    listener_receive *receive;
    listener_tend *tend;
    void *context;
    ticker *watchdog;
    _Atomic size_t busy_count, unsent_size;
    size_t capacity;
    _Atomic size_t slot_count;
    /* Those beyond `slot_count` are untouched, and so take no memory. */
    struct slot slots[];
};

static void end_send(struct slot *slot)
{
    nng_msg_free(transport_take(slot->aio));
    slot->sending_since_ms = 0;
    slot->listener->unsent_size -= slot->sending_size;
    slot->listener->busy_count--;
}

static void begin_request(struct slot *slot)
{
    listener *listener = slot->listener;
    nng_msg *request = transport_take(slot->aio);
    struct ticket ticket = {slot, ++slot->request_count};
    listener->busy_count++;
    slot->pipe_id = nng_msg_get_pipe(request).id;
    slot->deadline_ms = INT64_MAX;
    slot->open_ticket = ticket.number;
    listener->receive(listener->context, ticket, transport_bytes(request));
    nng_msg_free(request);
}

static void on_progress(void *context)
{
    struct slot *slot = context;
    int error = nng_aio_result(slot->aio);
    if (slot->sending_since_ms != 0) {
        end_send(slot);
    } else if (error == 0) {
        begin_request(slot);
        return;
    }
    if (error != NNG_ECLOSED && error != NNG_ECANCELED)
        nng_ctx_recv(slot->context, slot->aio);
}

static void add_slot(listener *listener)
{
    struct slot *slot = &listener->slots[listener->slot_count];
    slot->listener = listener;
    transport_must(nng_ctx_open(&slot->context, listener->socket));
    transport_must(nng_aio_alloc(&slot->aio, on_progress, slot));
    listener->slot_count++;
    nng_ctx_recv(slot->context, slot->aio);
}

void listener_add_slot(struct ticket ticket, size_t extra_count)
{
    listener *listener = ticket.slot->listener;
    size_t busy_count = listener->busy_count;
    if (listener->slot_count >= listener->capacity && /* Or else it is still opening. */
        listener->slot_count <
            listener->capacity + MIN(MIN(extra_count, busy_count), LISTENER_MAX_EXTRA_SLOTS))
        add_slot(listener);
}

void listener_set_deadline(struct ticket ticket, int64_t deadline_ms)
{
    ticket.slot->deadline_ms = deadline_ms;
}

static nng_msg *error_reply(enum code code, const char *message)
{
    struct status status;
    status_set(&status, code, "%s", message);
    return transport_error(&status, NULL);
}

static nng_msg *fit_reply(const listener *listener, nng_msg *reply)
{
    size_t room = nng_msg_len(reply) <= SMALL_REPLY_SIZE ? OVERFULL_UNSENT_SIZE : MAX_UNSENT_SIZE;
    if (listener->unsent_size <= room)
        return reply;
    nng_msg_free(reply);
    return error_reply(CODE_RESOURCE_EXHAUSTED, "too many replies are waiting to be read; "
                                                "send the same request again");
}

nng_msg *listener_keep_reply(struct ticket ticket, nng_msg *reply)
{
    listener *listener = ticket.slot->listener;
    reply = fit_reply(listener, reply);
    listener->unsent_size += nng_msg_len(reply);
    return reply;
}

void listener_drop_reply(struct ticket ticket, nng_msg *kept_reply)
{
    ticket.slot->listener->unsent_size -= nng_msg_len(kept_reply);
    nng_msg_free(kept_reply);
}

bool listener_is_overfull(struct ticket ticket)
{
    return ticket.slot->listener->unsent_size > OVERFULL_UNSENT_SIZE;
}

uint32_t listener_pipe_id(struct ticket ticket)
{
    return ticket.slot->pipe_id;
}

void listener_send(struct ticket ticket, nng_msg *reply)
{
    struct slot *slot = ticket.slot;
    if (!atomic_compare_exchange_strong(&slot->open_ticket, &ticket.number, 0)) {
        nng_msg_free(reply);
        return;
    }
    slot->sending_size = nng_msg_len(reply);
    slot->listener->unsent_size += slot->sending_size;
    slot->sending_since_ms = clock_now_ms();
    nng_aio_set_msg(slot->aio, reply);
    nng_ctx_send(slot->context, slot->aio);
}

void listener_answer(struct ticket ticket, nng_msg *reply)
{
    listener_send(ticket, fit_reply(ticket.slot->listener, reply));
}

static void watch_slot(struct slot *slot, int64_t now_ms, int64_t patience_ms)
{
    struct ticket ticket = {slot, slot->open_ticket};
    if (ticket.number != 0 && slot->deadline_ms <= now_ms)
        listener_answer(ticket, error_reply(CODE_DEADLINE_EXCEEDED,
                                            "the time ran out, and the outcome is unknown; "
                                            "send the same request again"));

    int64_t since_ms = slot->sending_since_ms;
    if (since_ms == 0 || now_ms - since_ms < patience_ms)
        return;
    nng_pipe pipe = {slot->pipe_id};
    /* The slot may have moved on to another client between the two reads. */
    if (slot->sending_since_ms == since_ms && nng_pipe_close(pipe) == 0)
        log_warning("disconnected a client that does not read its replies");
}

/* The accept that NNG has waiting took its configuration when it began, perhaps months ago. A
 * connection of our own uses that one up, so that no caller meets it. */
static void spend_waiting_accept(nng_listener port)
{
    nng_sockaddr bound = {0};
    if (nng_listener_get_addr(port, NNG_OPT_LOCADDR, &bound) != 0)
        return;
    struct sockaddr_in four = {AF_INET, bound.s_in.sa_port, {bound.s_in.sa_addr}};
    struct sockaddr_in6 six = {AF_INET6, bound.s_in6.sa_port,
                               .sin6_scope_id = bound.s_in6.sa_scope};
    memcpy(&six.sin6_addr, bound.s_in6.sa_addr, sizeof six.sin6_addr);
    bool is_four = bound.s_family == NNG_AF_INET;
    int caller = socket(is_four ? AF_INET : AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (caller < 0)
        return;
    setsockopt(caller, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_usec = SELF_CONNECT_US},
               sizeof(struct timeval));
    (void)connect(caller, is_four ? (struct sockaddr *)&four : (struct sockaddr *)&six,
                  is_four ? sizeof four : sizeof six);
    close(caller);
}

static void follow_certificates(listener *listener)
{
    if (!listener->tls || listener->tls_edition == tls_texts_edition())
        return;
    listener->tls_edition = tls_texts_edition();
    int error = secure_equip_listener(listener->tls, listener->port);
    if (error != 0) {
        log_error("RPC keeps its old certificates", LOG_TEXT("cause", nng_strerror(error)));
        return;
    }
    spend_waiting_accept(listener->port);
    log_debug("RPC listens with the new TLS files");
}

static struct pause watch(void *context)
{
    listener *listener = context;
    follow_certificates(listener);
    bool is_pressed =
        listener->busy_count >= listener->slot_count || listener->unsent_size > MAX_UNSENT_SIZE;
    int64_t now_ms = clock_now_ms();
    int64_t patience_ms = is_pressed ? PRESSED_SEND_PATIENCE_MS : SEND_PATIENCE_MS;
    listener->tend(listener->context, now_ms, now_ms - patience_ms);
    if (listener->busy_count == 0)
        return pause_for(IDLE_TICK_MS);
    for (size_t i = 0; i < listener->slot_count; i++)
        watch_slot(&listener->slots[i], now_ms, patience_ms);
    return pause_for(BUSY_TICK_MS);
}

listener *listener_open(const char *url, secure *tls, size_t capacity, listener_receive *receive,
                        listener_tend *tend, void *context, struct status *status)
{
    nng_socket socket = NNG_SOCKET_INITIALIZER;
    transport_prepare();
    transport_must(nng_rep0_open(&socket));
    transport_configure(socket);
    nng_listener port = NNG_LISTENER_INITIALIZER;
    unsigned tls_edition = tls_texts_edition();
    int error = nng_listener_create(&port, socket, url);
    if (error == 0 && tls)
        error = secure_equip_listener(tls, port);
    if (error == 0)
        error = nng_listener_start(port, 0);
    if (error != 0) {
        nng_close(socket);
        status_set(status, CODE_UNAVAILABLE, "cannot listen on %s: %s", url, nng_strerror(error));
        return NULL;
    }

    listener *listener =
        g_malloc0(sizeof *listener + (capacity + LISTENER_MAX_EXTRA_SLOTS) * sizeof(struct slot));
    listener->socket = socket;
    listener->port = port;
    listener->tls = tls;
    listener->tls_edition = tls_edition;
    listener->receive = receive;
    listener->tend = tend;
    listener->context = context;
    listener->capacity = capacity;
    for (size_t i = 0; i < capacity; i++)
        add_slot(listener);
    listener->watchdog = ticker_start("rpc-watchdog", watch, listener);
    return listener;
}

static void flush(listener *listener)
{
    int64_t deadline_ms = clock_now_ms() + MAX_FLUSH_MS;
    do
        clock_sleep_ms(LINGER_MS);
    while (listener->unsent_size > 0 && clock_now_ms() < deadline_ms);
}

void listener_close(listener *listener)
{
    if (!listener)
        return;
    flush(listener);
    ticker_free(listener->watchdog);
    /* NNG crashes if a socket closes under an active aio. */
    for (size_t i = 0; i < listener->slot_count; i++)
        nng_aio_stop(listener->slots[i].aio);
    listener->tend(listener->context, INT64_MAX, INT64_MAX);
    for (size_t i = 0; i < listener->slot_count; i++) {
        nng_ctx_close(listener->slots[i].context);
        nng_msg_free(transport_take(listener->slots[i].aio));
        nng_aio_free(listener->slots[i].aio);
    }
    nng_close(listener->socket);
    g_free(listener);
}
