#include "lib/batch/lane.h"

#include "lib/base/clock.h"
#include "lib/base/metrics.h"
#include "lib/base/thread.h"
#include "lib/codec/document.h"
#include "lib/db/query.h"
#include "lib/rpc/server.h"

/* Keeps a batch's statements, and any call that it makes, far below the size of a message. */
enum { MAX_BATCH_SIZE = 1024 * 1024 };
/* The longest that a free thread leaves calls to gather while another is busy. */
enum { GATHER_MS = 30 };

static const struct metric batch_size = {
    "lockstock_batch_size",
    METRIC_HISTOGRAM,
    "Orders, or other keys, in one batch.",
    {"lane"},
    (const double[]){1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 0}};

struct job {
    GList link;
    struct rpc_call *call;
    batch_step *step;
    size_t units;
};

struct lane {
    struct lane_config config;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    GQueue jobs;
    /* The calls in the batches that are running. */
    size_t busy_count;
    bool is_stopped;
    pthread_t threads[];
};

struct attempt {
    struct batch batch;
    batch_step *step;
    int64_t reply_room;
};

static bool ping(struct batch *batch)
{
    int64_t now_ms = 0;
    if (!db_now(batch->db, &now_ms))
        return false;
    for (size_t i = 0; i < batch->count; i++)
        rpc_prepare_health(batch->calls[i], NULL);
    return true;
}

static void fail_call(struct rpc_call *call, batch_step *step, const struct status *status)
{
    if (step == ping)
        rpc_prepare_health(call, status->message);
    else
        rpc_prepare_error(call, status);
    rpc_finish(call);
}

static void fail_waiting(lane *lane, const struct status *status)
{
    pthread_mutex_lock(&lane->mutex);
    GQueue jobs = lane->jobs;
    g_queue_init(&lane->jobs);
    pthread_mutex_unlock(&lane->mutex);
    for (GList *link = NULL; (link = g_queue_pop_head_link(&jobs));) {
        const struct job *job = link->data;
        fail_call(job->call, job->step, status);
    }
}

/* A transaction has a fixed cost, so it is not worth starting a small batch beside a large one. */
static bool is_worth_a_batch(const lane *lane)
{
    return lane->jobs.length > 0 && lane->jobs.length >= lane->busy_count;
}

static void await_calls(lane *lane)
{
    while (!lane->is_stopped && !is_worth_a_batch(lane)) {
        if (lane->jobs.length == 0)
            pthread_cond_wait(&lane->changed, &lane->mutex);
        else if (!condition_wait_until(&lane->changed, &lane->mutex, clock_now_ms() + GATHER_MS) &&
                 lane->jobs.length > 0)
            return;
    }
}

/* Replaces the calls of the thread's last batch. Returns their step; or NULL once stopped. */
static batch_step *gather(lane *lane, GPtrArray *calls)
{
    batch_step *step = NULL;
    size_t units = 0;
    size_t size = 0;
    size_t key_count = 0;
    pthread_mutex_lock(&lane->mutex);
    lane->busy_count -= calls->len;
    g_ptr_array_set_size(calls, 0);
    await_calls(lane);
    while (!lane->is_stopped && lane->jobs.length > 0) {
        const struct job *job = lane->jobs.head->data;
        units += MAX(job->units, 1);
        size += job->call->size;
        if (step && (job->step != step || units > lane->config.max_units || size > MAX_BATCH_SIZE))
            break;
        step = job->step;
        key_count = job->units == LANE_ALONE ? 1 : units;
        g_ptr_array_add(calls, job->call);
        g_queue_pop_head_link(&lane->jobs);
    }
    lane->busy_count += calls->len;
    if (lane->jobs.length > 0)
        pthread_cond_signal(&lane->changed);
    pthread_mutex_unlock(&lane->mutex);
    if (step)
        metric_observe(&batch_size, LABELS(lane->config.name), (double)key_count);
    return step;
}

static void drop_expired(struct batch *batch)
{
    int64_t now_ms = clock_now_ms();
    size_t kept = 0;
    for (size_t i = 0; i < batch->count; i++) {
        struct rpc_call *call = batch->calls[i];
        if (call->deadline_ms > now_ms) {
            batch->deadline_ms = MAX(batch->deadline_ms, call->deadline_ms);
            batch->calls[kept++] = call;
            continue;
        }
        struct status status;
        status_set(&status, CODE_DEADLINE_EXCEEDED, "the time ran out while the call waited");
        rpc_fail(call, &status);
    }
    batch->count = kept;
}

static bool run_step(db *db, void *context)
{
    (void)db;
    struct attempt *attempt = context;
    struct batch *batch = &attempt->batch;
    /* Small requests can have large replies, and all of a batch's are held until its end. */
    attempt->reply_room = DOCUMENT_MAX_SIZE;
    for (size_t i = 0; i < batch->count; i++)
        batch->calls[i]->reply_room = &attempt->reply_room;
    bool is_done = attempt->step(batch);
    for (size_t i = 0; i < batch->count; i++)
        if (batch->calls[i])
            batch->calls[i]->reply_room = NULL;
    return is_done &&
           (attempt->reply_room >= 0 || status_too_large(batch->status, RPC_REPLY_TOO_LARGE));
}

static void run_batch(lane *lane, db *db, batch_step *step, struct rpc_call **calls, size_t count)
{
    struct attempt attempt = {
        {lane->config.context, db, db_arena(db), db_status(db), calls, count, 0}, step};
    struct batch *batch = &attempt.batch;
    drop_expired(batch);
    if (batch->count == 0)
        return;
    bool is_done =
        (lane->config.relay ? db_transact : db_read)(db, run_step, &attempt, batch->deadline_ms);

    if (!is_done && batch->count > 1 && status_may_pass_with_fewer(batch->status)) {
        size_t half = batch->count / 2;
        run_batch(lane, db, step, calls, half);
        run_batch(lane, db, step, calls + half, batch->count - half);
        return;
    }
    for (size_t i = 0; i < batch->count; i++) {
        if (!is_done)
            fail_call(calls[i], step, batch->status);
        else if (calls[i])
            rpc_finish(calls[i]);
    }
    if (is_done && lane->config.relay)
        relay_wake(lane->config.relay);
    /* Those that queued up meanwhile would only wait for the same news. */
    if (!is_done && db_is_unreachable(db))
        fail_waiting(lane, batch->status);
}

static void *work(void *context)
{
    lane *lane = context;
    db *db = db_new(lane->config.database);
    GPtrArray *calls = g_ptr_array_new();
    for (batch_step *step = NULL; (step = gather(lane, calls));) {
        run_batch(lane, db, step, (struct rpc_call **)calls->pdata, calls->len);
        arena_clear(db_arena(db));
    }
    g_ptr_array_unref(calls);
    db_free(db);
    return NULL;
}

lane *lane_start(const struct lane_config *config)
{
    lane *lane = g_malloc0(sizeof *lane + (size_t)config->threads * sizeof(pthread_t));
    lane->config = *config;
    pthread_mutex_init(&lane->mutex, NULL);
    condition_init(&lane->changed);
    for (int i = 0; i < config->threads; i++)
        lane->threads[i] = thread_start(config->name, work, lane);
    return lane;
}

static void fail_waiting_as_stopped(lane *lane)
{
    struct status status;
    status_set(&status, CODE_UNAVAILABLE, "the server is shutting down");
    fail_waiting(lane, &status);
}

void lane_submit(lane *lane, struct rpc_call *call, batch_step *step, size_t units)
{
    struct job *job = ARENA_NEW(&call->arena, struct job);
    *job = (struct job){{.data = job}, call, step, units};
    pthread_mutex_lock(&lane->mutex);
    bool is_stopped = lane->is_stopped;
    g_queue_push_tail_link(&lane->jobs, &job->link);
    bool is_news = lane->jobs.length == 1 || lane->jobs.length == lane->busy_count;
    pthread_mutex_unlock(&lane->mutex);
    if (is_stopped)
        fail_waiting_as_stopped(lane);
    else if (is_news)
        pthread_cond_signal(&lane->changed);
}

void lane_stop(lane *lane)
{
    if (!lane || lane->is_stopped)
        return;
    pthread_mutex_lock(&lane->mutex);
    lane->is_stopped = true;
    pthread_cond_broadcast(&lane->changed);
    pthread_mutex_unlock(&lane->mutex);
    fail_waiting_as_stopped(lane);
    for (int i = 0; i < lane->config.threads; i++)
        pthread_join(lane->threads[i], NULL);
}

void lane_free(lane *lane)
{
    if (!lane)
        return;
    lane_stop(lane);
    pthread_cond_destroy(&lane->changed);
    pthread_mutex_destroy(&lane->mutex);
    g_free(lane);
}

void lane_check_readiness(void *lane, struct rpc_call *call)
{
    lane_submit(lane, call, ping, 1);
}
