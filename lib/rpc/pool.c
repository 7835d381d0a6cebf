#include "lib/rpc/pool.h"

#include "grpc/health/v1/health.pb-c.h"
#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/thread.h"
#include "lib/rpc/address.h"
#include "lib/rpc/builtin.h"
#include "lib/rpc/envelope.h"
#include "lib/rpc/secure.h"

enum {
    BUSY_TICK_MS = 20,
    IDLE_TICK_MS = 200,
    RESOLVE_PERIOD_MS = 5000,
    UNRESOLVED_PERIOD_MS = 1000,
    /* Longer than a reconnect's pause, so that a server which is up is never called unreachable. */
    CONNECT_PATIENCE_MS = 1000,
    /* A replica that is silent for this long gets a probe, and no more calls if others can. */
    SUSPICION_MS = 1000,
    /* Then its connection is dropped: soon if another replica can take over. */
    SILENCE_WITH_SPARE_MS = 3000,
    SILENCE_ALONE_MS = 10000,
    SILENCE_UNPROBED_MS = 30000,
};

struct replica {
    /* First, so that its `done` finds the replica. */
    struct exchange probe;
    atomic_bool is_probed;
    endpoint *endpoint;
    /* Its address has left the DNS. It is closed once its exchanges are done. */
    bool is_retired;
};

struct waiter {
    struct exchange *exchange;
    int64_t until_ms;
};

struct pool {
    struct arena arena;
    const char *urls_text;
    /* Of `struct url`, and of each one's `secure` or NULL. */
    GPtrArray *urls, *tls_configs;
    bool has_tls, may_probe;
    ticker *watcher, *resolver;

    pthread_mutex_t mutex;
    /* Only the watcher removes replicas. */
    GPtrArray *replicas;
    GArray *waiters;
    unsigned turn;
    bool is_stopped;
    struct status resolve_failure;
};

/* Needs the mutex. */
static endpoint *choose(pool *pool, int64_t now_ms)
{
    endpoint *best = NULL;
    size_t best_cost = SIZE_MAX;
    pool->turn++;
    for (unsigned i = 0; i < pool->replicas->len; i++) {
        struct replica *replica = pool->replicas->pdata[(pool->turn + i) % pool->replicas->len];
        struct endpoint_view view = endpoint_view(replica->endpoint, now_ms);
        size_t cost = view.outstanding + (view.silent_ms > SUSPICION_MS ? SIZE_MAX / 2 : 0) +
                      (view.is_shunned ? SIZE_MAX / 4 : 0) + (view.is_late ? SIZE_MAX / 8 : 0);
        if (view.is_connected && !replica->is_retired && cost < best_cost) {
            best = replica->endpoint;
            best_cost = cost;
        }
    }
    return best;
}

static void fail(struct exchange *exchange, const struct status *failure)
{
    nng_msg_free(exchange->request);
    exchange->done(exchange, (struct bytes){0}, failure);
}

static void fail_as_stopped(struct exchange *exchange)
{
    struct status failure;
    status_set(&failure, CODE_UNAVAILABLE, "this program is shutting down");
    fail(exchange, &failure);
}

void pool_send(pool *pool, struct exchange *exchange)
{
    int64_t now_ms = clock_now_ms();
    pthread_mutex_lock(&pool->mutex);
    bool is_stopped = pool->is_stopped;
    endpoint *endpoint = is_stopped ? NULL : choose(pool, now_ms);
    if (endpoint) {
        endpoint_send(endpoint, exchange);
    } else if (!is_stopped) {
        struct waiter waiter = {exchange, MIN(exchange->deadline_ms, now_ms + CONNECT_PATIENCE_MS)};
        g_array_append_val(pool->waiters, waiter);
    }
    pthread_mutex_unlock(&pool->mutex);
    if (is_stopped)
        fail_as_stopped(exchange);
}

/* Sends what can be sent, and moves to `overdue` what has waited long enough. Needs the mutex. */
static void serve_waiters(pool *pool, int64_t now_ms, GPtrArray *overdue)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < pool->waiters->len; i++) {
        struct waiter waiter = g_array_index(pool->waiters, struct waiter, i);
        endpoint *endpoint = choose(pool, now_ms);
        if (endpoint)
            endpoint_send(endpoint, waiter.exchange);
        else if (waiter.until_ms <= now_ms)
            g_ptr_array_add(overdue, waiter.exchange);
        else
            g_array_index(pool->waiters, struct waiter, kept++) = waiter;
    }
    g_array_set_size(pool->waiters, kept);
}

static bool says_not_serving(struct bytes reply)
{
    struct arena arena = {0};
    struct status status;
    const void *body = NULL;
    envelope_decode_reply(&arena, reply, &rpc__health_check_response__descriptor, &body, &status);
    const Rpc__HealthCheckResponse *health = body;
    bool is_unfit =
        health && health->status == RPC__HEALTH_CHECK_RESPONSE__SERVING_STATUS__NOT_SERVING;
    arena_clear(&arena);
    return is_unfit;
}

/* Any reply at all ends the endpoint's silence. */
static void end_probe(struct exchange *probe, struct bytes reply, const struct status *failure)
{
    struct replica *replica = (struct replica *)probe;
    if (!failure && says_not_serving(reply))
        endpoint_shun(replica->endpoint);
    replica->is_probed = false;
}

static void send_probe(struct replica *replica, const char *subject, int64_t now_ms)
{
    struct encoder encoder;
    encoder_open(&encoder);
    envelope_begin_request(&encoder,
                           &(struct request_envelope){bytes_of("grpc.health.v1.Health/Check"),
                                                      .timeout_ms = SILENCE_ALONE_MS});
    msgpack_pack_map(&encoder.packer, 1);
    encode_text(&encoder, "service");
    encode_text(&encoder, subject);
    replica->is_probed = true;
    replica->probe =
        (struct exchange){transport_message(&encoder), now_ms + SILENCE_ALONE_MS, end_probe};
    endpoint_send(replica->endpoint, &replica->probe);
}

static bool is_probe_recent(const struct replica *replica, int64_t now_ms)
{
    return now_ms < replica->probe.deadline_ms - SILENCE_ALONE_MS + SUSPICION_MS;
}

static bool is_dead(pool *pool, struct replica *replica, struct endpoint_view view, int64_t now_ms)
{
    if (!pool->may_probe)
        return view.silent_ms > SILENCE_UNPROBED_MS && view.has_missed_deadline;
    /* Without a probe out, the silence may be our own: this process may have been frozen. */
    if (!replica->is_probed || view.silent_ms <= SILENCE_WITH_SPARE_MS ||
        is_probe_recent(replica, now_ms))
        return false;
    pthread_mutex_lock(&pool->mutex);
    bool has_spare = choose(pool, now_ms) != replica->endpoint;
    pthread_mutex_unlock(&pool->mutex);
    return has_spare || view.silent_ms > SILENCE_ALONE_MS;
}

/* Returns whether the replica has work in hand. */
static bool watch_replica(pool *pool, struct replica *replica, bool has_others, int64_t now_ms)
{
    endpoint_watch(replica->endpoint, now_ms);
    struct endpoint_view view = endpoint_view(replica->endpoint, now_ms);
    if (is_dead(pool, replica, view, now_ms)) {
        log_warning("a peer has gone silent", LOG_TEXT("peer", endpoint_url(replica->endpoint)));
        endpoint_redial(replica->endpoint);
    } else if (pool->may_probe && view.silent_ms > SUSPICION_MS && !replica->is_probed) {
        send_probe(replica, HEALTH_LIVENESS, now_ms);
        return true;
    } else if (pool->may_probe && has_others && (view.is_shunned || view.is_late) &&
               view.is_connected && !replica->is_probed && !is_probe_recent(replica, now_ms)) {
        /* So that no call has to find out whether it is still without its database. */
        send_probe(replica, "", now_ms);
    }
    return view.outstanding > 0;
}

static void close_replica(struct replica *replica)
{
    endpoint_close(replica->endpoint);
    g_free(replica);
}

static void drop_if_retired(pool *pool, struct replica *replica, int64_t now_ms)
{
    pthread_mutex_lock(&pool->mutex);
    bool is_done = replica->is_retired && endpoint_view(replica->endpoint, now_ms).outstanding == 0;
    if (is_done)
        g_ptr_array_remove(pool->replicas, replica);
    pthread_mutex_unlock(&pool->mutex);
    if (is_done)
        close_replica(replica);
}

static struct pause watch(void *context)
{
    pool *pool = context;
    GPtrArray *overdue = g_ptr_array_new();
    int64_t now_ms = clock_now_ms();

    pthread_mutex_lock(&pool->mutex);
    bool is_busy = pool->waiters->len > 0;
    serve_waiters(pool, now_ms, overdue);
    GPtrArray *replicas = g_ptr_array_copy(pool->replicas, NULL, NULL);
    struct status failure = pool->resolve_failure;
    pthread_mutex_unlock(&pool->mutex);

    /* Outside the mutex: a `done` may send again, and closing a dialer waits for NNG's threads. */
    if (overdue->len > 0 && failure.code == CODE_OK) {
        status_set(&failure, CODE_UNAVAILABLE, "cannot connect to %s", pool->urls_text);
        if (pool->has_tls)
            secure_explain(&failure);
    }
    for (unsigned i = 0; i < overdue->len; i++)
        fail(overdue->pdata[i], &failure);
    for (unsigned i = 0; i < replicas->len; i++) {
        is_busy |= watch_replica(pool, replicas->pdata[i], replicas->len > 1, now_ms);
        drop_if_retired(pool, replicas->pdata[i], now_ms);
    }
    g_ptr_array_unref(overdue);
    g_ptr_array_unref(replicas);
    return (struct pause){0, is_busy ? BUSY_TICK_MS : IDLE_TICK_MS};
}

/* Each address has its place in `tls_configs`. Needs the mutex. */
static void follow(pool *pool, GPtrArray *addresses, GPtrArray *tls_configs, bool is_complete)
{
    GHashTable *unknown = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < addresses->len; i++)
        g_hash_table_add(unknown, addresses->pdata[i]);
    for (unsigned i = 0; i < pool->replicas->len; i++) {
        struct replica *replica = pool->replicas->pdata[i];
        bool is_listed = g_hash_table_remove(unknown, endpoint_url(replica->endpoint));
        /* A failed lookup says nothing about the addresses that we have. */
        if (is_listed || is_complete)
            replica->is_retired = !is_listed;
    }
    for (unsigned i = 0; i < addresses->len; i++) {
        if (!g_hash_table_remove(unknown, addresses->pdata[i]))
            continue;
        struct replica *replica = g_new0(struct replica, 1);
        replica->endpoint =
            endpoint_open(addresses->pdata[i], tls_configs->pdata[i], pool->watcher);
        g_ptr_array_add(pool->replicas, replica);
    }
    g_hash_table_unref(unknown);
}

static struct pause resolve(void *context)
{
    pool *pool = context;
    struct arena arena = {0};
    struct status failure = {0};
    GPtrArray *addresses = arena_list(&arena);
    GPtrArray *tls_configs = arena_list(&arena);
    for (unsigned i = 0; i < pool->urls->len; i++) {
        address_resolve(&arena, pool->urls->pdata[i], addresses, &failure);
        while (tls_configs->len < addresses->len)
            g_ptr_array_add(tls_configs, pool->tls_configs->pdata[i]);
    }

    pthread_mutex_lock(&pool->mutex);
    pool->resolve_failure = failure;
    follow(pool, addresses, tls_configs, failure.code == CODE_OK);
    bool is_connected = choose(pool, clock_now_ms()) != NULL;
    pthread_mutex_unlock(&pool->mutex);
    arena_clear(&arena);
    return pause_for(is_connected ? RESOLVE_PERIOD_MS : UNRESOLVED_PERIOD_MS);
}

static bool prepare_tls(pool *pool, const struct tls_files *files, struct status *status)
{
    pool->tls_configs = arena_list(&pool->arena);
    for (unsigned i = 0; i < pool->urls->len; i++) {
        const struct url *url = pool->urls->pdata[i];
        secure *config =
            url->is_secure ? secure_client(&pool->arena, files, url->host, status) : NULL;
        if (url->is_secure && !config)
            return false;
        pool->has_tls |= url->is_secure;
        g_ptr_array_add(pool->tls_configs, config);
    }
    return true;
}

pool *pool_open(const char *urls, const struct tls_files *tls, bool may_probe,
                struct status *status)
{
    pool *pool = g_new0(struct pool, 1);
    pool->urls = address_parse_list(&pool->arena, urls, status);
    if (!pool->urls || !prepare_tls(pool, tls, status)) {
        arena_clear(&pool->arena);
        g_free(pool);
        return NULL;
    }
    pool->urls_text = arena_text(&pool->arena, urls);
    pool->may_probe = may_probe;
    pool->replicas = g_ptr_array_new();
    pool->waiters = g_array_new(false, false, sizeof(struct waiter));
    pthread_mutex_init(&pool->mutex, NULL);
    pool->watcher = ticker_start("rpc-watcher", watch, pool);
    pool->resolver = ticker_start("rpc-resolver", resolve, pool);
    return pool;
}

void pool_stop(pool *pool)
{
    ticker_stop(pool->resolver);
    ticker_stop(pool->watcher);
    pthread_mutex_lock(&pool->mutex);
    pool->is_stopped = true;
    pthread_mutex_unlock(&pool->mutex);

    /* Nobody else touches the lists from here on. */
    for (unsigned i = 0; i < pool->waiters->len; i++)
        fail_as_stopped(g_array_index(pool->waiters, struct waiter, i).exchange);
    g_array_set_size(pool->waiters, 0);
    while (pool->replicas->len > 0)
        close_replica(g_ptr_array_remove_index(pool->replicas, 0));
}

void pool_free(pool *pool)
{
    pool_stop(pool);
    ticker_free(pool->resolver);
    ticker_free(pool->watcher);
    g_array_unref(pool->waiters);
    g_ptr_array_unref(pool->replicas);
    pthread_mutex_destroy(&pool->mutex);
    arena_clear(&pool->arena);
    g_free(pool);
}
