#include "lib/batch/desk.h"

#include "lib/base/burst.h"
#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/metrics.h"
#include "lib/codec/document.h"

enum {
    LEAST_PAUSE_MS = 5,
    MOST_PAUSE_MS = 100,
    /* A slow commit makes many calls wait for a moment, and that is no reason to refuse them. */
    WAITING_GRACE_MS = 500,
    /* Outlasts a commit that is under way. */
    BLIND_PATIENCE_MS = 30,
    /* So that the limit on waiting units bounds their memory too. */
    BYTES_PER_UNIT = 4096,
};

static const struct metric batch_size = {
    "lockstock_batch_size",
    METRIC_HISTOGRAM,
    "Orders, or other keys, in one batch.",
    {"lane"},
    (const double[]){1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 0}};

struct desk {
    struct desk_config config;
    lane *lane;
    /* Of the tasks that have had to wait aside, and are not answered yet. */
    _Atomic size_t waiting_units;
    /* When a task last had to, and since when that has gone on without a break. */
    _Atomic int64_t last_wait_ms, waits_since_ms;
    db *connections[];
};

static const struct step *step_of(const struct task *task)
{
    return task->job.kind;
}

static size_t units_of(const struct task *task)
{
    return step_of(task)->is_alone ? 1 : MAX(task->job.units, 1);
}

static size_t weight_of(const struct task *task)
{
    return MAX(units_of(task), task->job.size / BYTES_PER_UNIT);
}

static void end_wait(desk *desk, struct task *task)
{
    if (task->waits_since_ms > 0)
        desk->waiting_units -= weight_of(task);
    task->waits_since_ms = 0;
}

static void fail_task(desk *desk, struct task *task, const struct status *status)
{
    end_wait(desk, task);
    rpc_fail(task->call, status);
}

static void fail_jobs(desk *desk, GQueue jobs, const struct status *status)
{
    for (GList *link = NULL; (link = g_queue_pop_head_link(&jobs));)
        fail_task(desk, CONTAINER_OF(link->data, struct task, job), status);
}

static void fail_queue(desk *desk, const struct status *status)
{
    fail_jobs(desk, lane_take_waiting(desk->lane), status);
}

static const struct status shutting_down = {CODE_UNAVAILABLE, "", "the server is shutting down"};

static void enqueue_after(desk *desk, GQueue jobs, int64_t pause_ms)
{
    if (!lane_submit(desk->lane, jobs, pause_ms))
        fail_jobs(desk, jobs, &shutting_down);
}

static void enqueue(void *desk, GQueue jobs)
{
    enqueue_after(desk, jobs, 0);
}

/* Without a limit, the calls for one row could fill the server and shut out all the others. */
static void set_aside(desk *desk, struct task *task)
{
    static const struct status too_many = {
        CODE_RESOURCE_EXHAUSTED, "",
        "too many calls wait for a row that is held; pause, and send the same request again"};
    int64_t now_ms = clock_now_ms();
    if (task->waits_since_ms == 0) {
        task->waits_since_ms = now_ms;
        desk->waiting_units += weight_of(task);
    }
    if (now_ms - atomic_exchange(&desk->last_wait_ms, now_ms) > WAITING_GRACE_MS)
        desk->waits_since_ms = now_ms;
    int64_t waited_ms = now_ms - task->waits_since_ms;
    if (waited_ms > WAITING_GRACE_MS)
        log_warning("a call waits for a row", LOG_TEXT("lane", desk->config.name));
    /* Its own bytes do not count against it, so that one large Count may always wait. A call that
     * has only just begun to wait may need another row, and gets twice the room. */
    size_t room = desk->config.max_waiting_units * (waited_ms > WAITING_GRACE_MS ? 1 : 2);
    if (now_ms - desk->waits_since_ms > WAITING_GRACE_MS &&
        desk->waiting_units - weight_of(task) + units_of(task) > room)
        fail_task(desk, task, &too_many);
    else
        enqueue_after(desk, (GQueue){&task->job.link, &task->job.link, 1},
                      CLAMP(waited_ms / 4, LEAST_PAUSE_MS, MOST_PAUSE_MS));
}

/* For a step that has met a busy row and cannot tell which. If the call is about several orders,
 * only its caller can separate the one that must wait from the others. */
static void wait_blindly(desk *desk, struct task *task)
{
    static const struct status busy = {
        CODE_RESOURCE_EXHAUSTED, REASON_BUSY,
        "another transaction holds a row that this call needs; send it again, or in parts"};
    if ((units_of(task) > 1 || step_of(task)->is_impatient) && task->waits_since_ms > 0 &&
        clock_now_ms() - task->waits_since_ms > BLIND_PATIENCE_MS)
        fail_task(desk, task, &busy);
    else
        set_aside(desk, task);
}

/* Returns the latest deadline of those that are left. */
static int64_t drop_expired(desk *desk, struct batch *batch)
{
    static const struct status expired = {CODE_DEADLINE_EXCEEDED, "",
                                          "the time ran out while the call waited"};
    int64_t now_ms = clock_now_ms();
    int64_t deadline_ms = 0;
    size_t kept = 0;
    for (size_t i = 0; i < batch->count; i++) {
        struct task *task = batch->tasks[i];
        deadline_ms = MAX(deadline_ms, task->call->deadline_ms);
        if (task->call->deadline_ms > now_ms)
            batch->tasks[kept++] = task;
        else
            fail_task(desk, task, &expired);
    }
    batch->count = kept;
    return deadline_ms;
}

static bool attempt(struct batch *batch, batch_work *work)
{
    batch->reply_size = 0;
    for (size_t i = 0; i < batch->count; i++)
        batch->tasks[i]->must_wait = false;
    if (!work(batch))
        return false;
    bool has_answer = false;
    for (size_t i = 0; i < batch->count; i++)
        has_answer |= !batch->tasks[i]->must_wait;
    if (!has_answer)
        db_waive_durability(batch->db);
    return true;
}

static bool run_step(G_GNUC_UNUSED db *db, void *context)
{
    struct batch *batch = context;
    return attempt(batch, step_of(batch->tasks[0])->run);
}

static bool run_shortcut(G_GNUC_UNUSED db *db, void *context)
{
    struct batch *batch = context;
    const struct step *step = step_of(batch->tasks[0]);
    return attempt(batch, step->shortcut ? step->shortcut : step->run);
}

static void conclude(desk *desk, struct batch *batch)
{
    const struct step *step = step_of(batch->tasks[0]);
    size_t kept = 0;
    burst_begin();
    for (size_t i = 0; i < batch->count; i++) {
        struct task *task = batch->tasks[i];
        if (task->must_wait) {
            set_aside(desk, task);
            continue;
        }
        end_wait(desk, task);
        if (step->then)
            batch->tasks[kept++] = task;
        else
            rpc_finish(task->call);
    }
    batch->count = kept;
    if (kept > 0)
        step->then(batch);
    burst_end();
}

static void run_batch(desk *desk, db *db, struct task **tasks, size_t count)
{
    struct batch batch = {desk->config.context, db, db_arena(db), db_status(db), tasks, count};
    int64_t deadline_ms = drop_expired(desk, &batch);
    if (batch.count == 0)
        return;
    relay *relay = desk->config.relay;
    if (relay ? db_transact_with_shortcut(db, run_shortcut, run_step, &batch, deadline_ms)
              : db_read(db, run_step, &batch, deadline_ms)) {
        conclude(desk, &batch);
        if (relay)
            relay_wake(relay);
    } else if (batch.count > 1 && db_may_pass_with_fewer(db)) {
        size_t half = batch.count / 2;
        run_batch(desk, db, tasks, half);
        run_batch(desk, db, tasks + half, batch.count - half);
    } else if (db_is_busy(db)) {
        wait_blindly(desk, tasks[0]);
    } else {
        for (size_t i = 0; i < batch.count; i++)
            fail_task(desk, tasks[i], batch.status);
        /* Those that queued up meanwhile would only wait for the same news. */
        if (db_is_unreachable(db))
            fail_queue(desk, batch.status);
    }
}

static void run_jobs(void *context, int thread, struct job **jobs, size_t count)
{
    desk *desk = context;
    struct task **tasks = g_new(struct task *, count);
    size_t units = 0;
    for (size_t i = 0; i < count; i++) {
        tasks[i] = CONTAINER_OF(jobs[i], struct task, job);
        units += units_of(tasks[i]);
    }
    metric_observe(&batch_size, LABELS(desk->config.name), (double)units);
    bool is_heavy = step_of(tasks[0])->is_heavy;
    int64_t started_ms = clock_now_ms();
    run_batch(desk, desk->connections[thread], tasks, count);
    arena_clear(db_arena(desk->connections[thread]));
    g_free(tasks);
    if (is_heavy)
        clock_sleep_ms(MIN(clock_now_ms() - started_ms, MOST_PAUSE_MS));
}

desk *desk_open(const struct desk_config *config)
{
    desk *desk = g_malloc0(sizeof *desk + (size_t)config->threads * sizeof(db *));
    desk->config = *config;
    for (int i = 0; i < config->threads; i++)
        desk->connections[i] = db_new(config->database, DB_FOR_CALLS);
    desk->lane = lane_start(
        &(struct lane_config){config->name, config->threads, config->max_units, run_jobs, desk});
    return desk;
}

void desk_take_task(desk *desk, const struct step *step, struct task *task, size_t units)
{
    g_assert(task->waits_since_ms == 0);
    task->job = (struct job){step,
                             step->is_alone ? desk->config.max_units : units,
                             task->call->size,
                             step->has_later_stages ? task->call->crowd : 0,
                             {&task->job}};
    burst_add(enqueue, desk, &task->job.link);
}

void desk_take_call(desk *desk, const struct step *step, struct rpc_call *call, size_t units)
{
    struct task *task = ARENA_NEW(&call->arena, struct task);
    task->call = call;
    desk_take_task(desk, step, task, units);
}

void desk_take_if(bool is_valid, const struct status *fault, desk *desk, const struct step *step,
                  struct rpc_call *call, size_t units)
{
    if (is_valid)
        desk_take_call(desk, step, call, units);
    else
        rpc_fail(call, fault);
}

lane *desk_lane(desk *desk)
{
    return desk->lane;
}

void desk_stop(desk *desk)
{
    fail_queue(desk, &shutting_down);
    lane_stop(desk->lane);
    fail_queue(desk, &shutting_down);
}

void desk_free(desk *desk)
{
    desk_stop(desk);
    g_assert(desk->waiting_units == 0);
    lane_free(desk->lane);
    for (int i = 0; i < desk->config.threads; i++)
        db_free(desk->connections[i]);
    g_free(desk);
}

bool batch_reply(struct batch *batch, size_t index, const ProtobufCMessage *reply)
{
    batch->reply_size += rpc_prepare_reply(batch->tasks[index]->call, reply);
    return batch->reply_size <= DOCUMENT_MAX_SIZE ||
           status_too_large(batch->status, RPC_REPLY_TOO_LARGE);
}

bool batch_reply_to_all(struct batch *batch, const ProtobufCMessage *reply)
{
    for (size_t i = 0; i < batch->count; i++)
        if (!batch_reply(batch, i, reply))
            return false;
    return true;
}
