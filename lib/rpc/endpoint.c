#include "lib/rpc/endpoint.h"

#include "lib/base/burst.h"
#include "lib/base/clock.h"
#include "lib/base/thread.h"

#include <nng/protocol/reqrep0/req.h>
#include <stdatomic.h>

enum {
    RECONNECT_FIRST_MS = 50,
    RECONNECT_CAP_MS = 400,
    /* A dialer can stop for good after a reset in its handshake. */
    DIALER_PATIENCE_MS = 3000,
    SHUN_MS = 3000,
    /* It may answer probes while its database hangs, and each try then costs a whole timeout. */
    LATE_MS = 10000,
};

/* Carries one exchange at a time. It is interrupted by closing its context, which ends the
 * operation in progress and any that follows. An abort or a timeout on its aio could instead strike
 * the next exchange. */
struct slot {
    GList link;
    endpoint *endpoint;
    nng_ctx context;
    nng_aio *aio;
    struct exchange *exchange;
    bool is_sending;
    /* Not CODE_OK once the context has been closed. */
    enum code interruption;
};

struct endpoint {
    char *url;
    secure *tls;
    unsigned tls_edition;
    ticker *watcher;
    nng_socket socket;
    nng_dialer dialer;
    _Atomic uint32_t pipe_id;
    _Atomic int64_t shunned_until_ms, late_until_ms;
    int64_t dialer_due_ms;

    pthread_mutex_t mutex;
    pthread_cond_t all_idle;
    GQueue busy, idle;
    int64_t silent_since_ms;
    bool has_missed_deadline;
};

static void on_pipe(nng_pipe pipe, nng_pipe_ev event, void *context)
{
    endpoint *endpoint = context;
    if (event == NNG_PIPE_EV_REM_POST) {
        atomic_compare_exchange_strong(&endpoint->pipe_id, &pipe.id, 0);
        return;
    }
    endpoint->pipe_id = pipe.id;
    ticker_wake(endpoint->watcher);
}

static int equip(endpoint *endpoint)
{
    endpoint->tls_edition = tls_texts_edition();
    return secure_equip_dialer(endpoint->tls, endpoint->dialer);
}

static void dial(endpoint *endpoint)
{
    /* If even this fails, the watch tries again. */
    if (nng_dialer_create(&endpoint->dialer, endpoint->socket, endpoint->url) == 0) {
        if (endpoint->tls)
            transport_must(equip(endpoint));
        (void)nng_dialer_start(endpoint->dialer, NNG_FLAG_NONBLOCK);
    }
    endpoint->dialer_due_ms = clock_now_ms() + DIALER_PATIENCE_MS;
}

endpoint *endpoint_open(const char *url, secure *tls, ticker *watcher)
{
    endpoint *endpoint = g_new0(struct endpoint, 1);
    endpoint->url = g_strdup(url);
    endpoint->tls = tls;
    endpoint->watcher = watcher;
    pthread_mutex_init(&endpoint->mutex, NULL);
    condition_init(&endpoint->all_idle);

    transport_prepare();
    transport_must(nng_req0_open(&endpoint->socket));
    nng_socket socket = endpoint->socket;
    transport_configure(socket);
    /* Whether to send again is the caller's decision. */
    transport_must(nng_socket_set_ms(socket, NNG_OPT_REQ_RESENDTIME, NNG_DURATION_INFINITE));
    transport_must(nng_socket_set_ms(socket, NNG_OPT_RECONNMINT, RECONNECT_FIRST_MS));
    transport_must(nng_socket_set_ms(socket, NNG_OPT_RECONNMAXT, RECONNECT_CAP_MS));
    transport_must(nng_pipe_notify(socket, NNG_PIPE_EV_ADD_POST, on_pipe, endpoint));
    transport_must(nng_pipe_notify(socket, NNG_PIPE_EV_REM_POST, on_pipe, endpoint));
    dial(endpoint);
    return endpoint;
}

const char *endpoint_url(const endpoint *endpoint)
{
    return endpoint->url;
}

struct endpoint_view endpoint_view(endpoint *endpoint, int64_t now_ms)
{
    pthread_mutex_lock(&endpoint->mutex);
    struct endpoint_view view = {
        .is_connected = endpoint->pipe_id != 0,
        .outstanding = endpoint->busy.length,
        .silent_ms = endpoint->silent_since_ms ? now_ms - endpoint->silent_since_ms : 0,
        .has_missed_deadline = endpoint->has_missed_deadline,
        .is_late = now_ms < endpoint->late_until_ms,
        .is_shunned = now_ms < endpoint->shunned_until_ms,
    };
    pthread_mutex_unlock(&endpoint->mutex);
    return view;
}

/* Needs the mutex. */
static void end_silence(endpoint *endpoint)
{
    endpoint->silent_since_ms = endpoint->busy.length > 0 ? clock_now_ms() : 0;
    endpoint->has_missed_deadline = false;
}

/* Returns why the slot was interrupted, if it was. */
static enum code release(struct slot *slot, bool is_answered)
{
    endpoint *endpoint = slot->endpoint;
    pthread_mutex_lock(&endpoint->mutex);
    enum code interruption = slot->interruption;
    g_queue_unlink(&endpoint->busy, &slot->link);
    g_queue_push_head_link(&endpoint->idle, &slot->link);
    if (is_answered || interruption != CODE_DEADLINE_EXCEEDED) {
        end_silence(endpoint);
    } else {
        endpoint->has_missed_deadline = true;
        endpoint_note_late(endpoint);
    }
    if (endpoint->busy.length == 0)
        pthread_cond_signal(&endpoint->all_idle);
    pthread_mutex_unlock(&endpoint->mutex);
    return interruption;
}

static void transmit(struct slot *slot, nng_msg *request)
{
    slot->is_sending = true;
    nng_aio_set_msg(slot->aio, request);
    nng_ctx_send(slot->context, slot->aio);
}

static void end_exchange(struct slot *slot, nng_msg *reply)
{
    struct exchange *exchange = slot->exchange;
    const char *url = slot->endpoint->url;
    enum code interruption = release(slot, reply != NULL);
    if (reply) {
        exchange->done(exchange, transport_bytes(reply), NULL);
        return;
    }
    struct status failure;
    if (interruption == CODE_DEADLINE_EXCEEDED)
        status_set(&failure, interruption, "%s did not answer in time", url);
    else
        status_set(&failure, CODE_UNAVAILABLE, "the connection to %s was lost", url);
    exchange->done(exchange, (struct bytes){0}, &failure);
}

/* Returns whether the exchange goes on. */
static bool follow_up(struct slot *slot, nng_msg *reply)
{
    struct exchange *exchange = slot->exchange;
    nng_msg *request =
        exchange->follow_up ? exchange->follow_up(exchange, transport_bytes(reply)) : NULL;
    if (!request)
        return false;
    pthread_mutex_lock(&slot->endpoint->mutex);
    end_silence(slot->endpoint);
    pthread_mutex_unlock(&slot->endpoint->mutex);
    transmit(slot, request);
    return true;
}

static void on_progress(void *context)
{
    struct slot *slot = context;
    int error = nng_aio_result(slot->aio);
    nng_msg *message = transport_take(slot->aio);
    if (error == 0 && slot->is_sending) {
        slot->is_sending = false;
        nng_ctx_recv(slot->context, slot->aio);
        return;
    }
    burst_begin();
    if (error != 0 || !follow_up(slot, message))
        end_exchange(slot, error == 0 ? message : NULL);
    burst_end();
    nng_msg_free(message);
}

static struct slot *take_slot(endpoint *endpoint)
{
    GList *link = g_queue_pop_head_link(&endpoint->idle);
    struct slot *slot = link ? link->data : g_new0(struct slot, 1);
    if (!link) {
        slot->link.data = slot;
        slot->endpoint = endpoint;
        transport_must(nng_aio_alloc(&slot->aio, on_progress, slot));
    }
    if (!link || slot->interruption != CODE_OK)
        transport_must(nng_ctx_open(&slot->context, endpoint->socket));
    slot->interruption = CODE_OK;
    g_queue_push_tail_link(&endpoint->busy, &slot->link);
    return slot;
}

void endpoint_send(endpoint *endpoint, struct exchange *exchange)
{
    pthread_mutex_lock(&endpoint->mutex);
    struct slot *slot = take_slot(endpoint);
    slot->exchange = exchange;
    exchange->carrier = endpoint;
    if (endpoint->silent_since_ms == 0)
        endpoint->silent_since_ms = clock_now_ms();
    pthread_mutex_unlock(&endpoint->mutex);
    transmit(slot, g_steal_pointer(&exchange->request));
}

void endpoint_shun(endpoint *endpoint)
{
    endpoint->shunned_until_ms = clock_now_ms() + SHUN_MS;
}

void endpoint_note_late(endpoint *endpoint)
{
    endpoint->late_until_ms = clock_now_ms() + LATE_MS;
}

/* Interrupts the slots whose deadline is `due_ms` or earlier. */
static void interrupt(endpoint *endpoint, int64_t due_ms, enum code cause)
{
    pthread_mutex_lock(&endpoint->mutex);
    for (GList *link = endpoint->busy.head; link; link = link->next) {
        struct slot *slot = link->data;
        if (slot->interruption == CODE_OK && slot->exchange->deadline_ms <= due_ms) {
            slot->interruption = cause;
            nng_ctx_close(slot->context);
        }
    }
    pthread_mutex_unlock(&endpoint->mutex);
}

static void forget_silence(endpoint *endpoint)
{
    pthread_mutex_lock(&endpoint->mutex);
    endpoint->silent_since_ms = 0;
    endpoint->has_missed_deadline = false;
    pthread_mutex_unlock(&endpoint->mutex);
}

void endpoint_redial(endpoint *endpoint)
{
    nng_dialer_close(endpoint->dialer);
    endpoint->pipe_id = 0;
    interrupt(endpoint, INT64_MAX, CODE_UNAVAILABLE);
    forget_silence(endpoint);
    dial(endpoint);
}

void endpoint_watch(endpoint *endpoint, int64_t now_ms)
{
    /* It fails only for a dialer that was never made, and the next one is equipped anyway. */
    if (endpoint->tls && endpoint->tls_edition != tls_texts_edition())
        (void)equip(endpoint);
    if (endpoint->pipe_id != 0) {
        endpoint->dialer_due_ms = now_ms + DIALER_PATIENCE_MS;
        interrupt(endpoint, now_ms, CODE_DEADLINE_EXCEEDED);
    } else if (now_ms >= endpoint->dialer_due_ms) {
        endpoint_redial(endpoint);
    } else {
        /* NNG would keep the requests that it had not sent yet until a peer comes. */
        interrupt(endpoint, INT64_MAX, CODE_UNAVAILABLE);
        forget_silence(endpoint);
    }
}

void endpoint_close(endpoint *endpoint)
{
    interrupt(endpoint, INT64_MAX, CODE_UNAVAILABLE);
    pthread_mutex_lock(&endpoint->mutex);
    while (endpoint->busy.length > 0)
        pthread_cond_wait(&endpoint->all_idle, &endpoint->mutex);
    pthread_mutex_unlock(&endpoint->mutex);

    for (GList *link = NULL; (link = g_queue_pop_head_link(&endpoint->idle));) {
        struct slot *slot = link->data;
        /* This also waits for a `done` that is still running. */
        nng_aio_stop(slot->aio);
        nng_aio_free(slot->aio);
        nng_ctx_close(slot->context);
        g_free(slot);
    }
    nng_close(endpoint->socket);
    pthread_cond_destroy(&endpoint->all_idle);
    pthread_mutex_destroy(&endpoint->mutex);
    g_free(endpoint->url);
    g_free(endpoint);
}
