#include "lib/batch/lane.h"

#include "lib/base/clock.h"
#include "lib/base/thread.h"

enum {
    /* Keeps a batch's statements, and any call that it makes, far below the size of a message. */
    MAX_BATCH_SIZE = 1024 * 1024,
    /* The longest that a free thread leaves jobs to gather while others are running. */
    GATHER_MS = 30,
    /* Below this, two batches would cost more than they gain by running side by side. */
    LEAST_SHARE = 16,
    /* About how many batches a crowd is remembered for. */
    CROWD_MEMORY = 32,
};

struct lane {
    struct lane_config config;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    /* `paused` is sorted by `due_ms`. */
    GQueue ready, paused, errands;
    size_t crowd;
    int running_count, started_threads;
    bool is_stopped;
    pthread_t threads[];
};

static struct job *first_of(const GQueue *jobs)
{
    return jobs->head ? jobs->head->data : NULL;
}

static void end_pauses(lane *lane, int64_t now_ms)
{
    while (lane->paused.head && first_of(&lane->paused)->due_ms <= now_ms)
        g_queue_push_tail_link(&lane->ready, g_queue_pop_head_link(&lane->paused));
}

static void forget_errand(lane *lane, struct errand *errand)
{
    g_queue_unlink(&lane->errands, &errand->link);
    lane->running_count -= errand->job_count;
    errand->job_count = 0;
}

static void forget_lapsed_errands(lane *lane, int64_t now_ms)
{
    for (struct errand *oldest = NULL;
         (oldest = g_queue_peek_head(&lane->errands)) && oldest->lapses_at_ms <= now_ms;)
        forget_errand(lane, oldest);
}

/* A batch has a fixed cost, so a small one is not worth starting beside a large one. */
static int64_t next_start_ms(const lane *lane)
{
    if (!lane->ready.head)
        return INT64_MAX;
    return (int)lane->ready.length >= lane->running_count
               ? 0
               : first_of(&lane->ready)->due_ms + GATHER_MS;
}

/* Returns false once the lane has stopped. */
static bool await_jobs(lane *lane)
{
    while (!lane->is_stopped) {
        int64_t now_ms = clock_now_ms();
        end_pauses(lane, now_ms);
        forget_lapsed_errands(lane, now_ms);
        int64_t wake_ms = next_start_ms(lane);
        if (wake_ms <= now_ms)
            return true;
        if (lane->paused.head)
            wake_ms = MIN(wake_ms, first_of(&lane->paused)->due_ms);
        condition_wait_until(&lane->changed, &lane->mutex, MIN(wake_ms, now_ms + HOUR_MS));
    }
    return false;
}

/* Callers who are answered together come again together. As one batch they would go from stage to
 * stage with all other stages idle, so a batch takes at most half of them. */
static size_t choose_share(lane *lane)
{
    const struct job *newest = lane->ready.tail->data;
    lane->crowd = MAX(newest->crowd, lane->crowd - (lane->crowd + CROWD_MEMORY - 1) / CROWD_MEMORY);
    return newest->crowd > 0 ? MAX((lane->crowd + 1) / 2, LEAST_SHARE) : SIZE_MAX;
}

static void take_batch(lane *lane, GPtrArray *batch)
{
    const void *kind = first_of(&lane->ready)->kind;
    size_t units = 0;
    size_t size = 0;
    size_t share = choose_share(lane);
    for (struct job *job = NULL; batch->len < share && (job = first_of(&lane->ready));) {
        units += MAX(job->units, 1);
        size += job->size;
        if (batch->len > 0 &&
            (job->kind != kind || units > lane->config.max_units || size > MAX_BATCH_SIZE))
            break;
        g_queue_pop_head_link(&lane->ready);
        g_ptr_array_add(batch, job);
    }
}

static void *work(void *context)
{
    lane *lane = context;
    GPtrArray *batch = g_ptr_array_new();
    pthread_mutex_lock(&lane->mutex);
    int thread = lane->started_threads++;
    while (await_jobs(lane)) {
        take_batch(lane, batch);
        lane->running_count += (int)batch->len;
        if (lane->ready.head || lane->paused.head)
            pthread_cond_signal(&lane->changed);
        pthread_mutex_unlock(&lane->mutex);
        lane->config.run(lane->config.context, thread, (struct job **)batch->pdata, batch->len);
        pthread_mutex_lock(&lane->mutex);
        lane->running_count -= (int)batch->len;
        g_ptr_array_set_size(batch, 0);
    }
    pthread_mutex_unlock(&lane->mutex);
    g_ptr_array_unref(batch);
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

static void pause_job(lane *lane, struct job *job)
{
    GList *before = lane->paused.tail;
    while (before && ((struct job *)before->data)->due_ms > job->due_ms)
        before = before->prev;
    g_queue_insert_after_link(&lane->paused, before, &job->link);
}

bool lane_submit(lane *lane, GQueue jobs, int64_t pause_ms)
{
    int64_t due_ms = clock_now_ms() + pause_ms;
    pthread_mutex_lock(&lane->mutex);
    bool is_taken = !lane->is_stopped;
    int64_t start_ms = next_start_ms(lane);
    for (GList *link = NULL; is_taken && (link = g_queue_pop_head_link(&jobs));) {
        ((struct job *)link->data)->due_ms = due_ms;
        if (pause_ms > 0)
            pause_job(lane, link->data);
        else
            g_queue_push_tail_link(&lane->ready, link);
    }
    bool changes_next_start = pause_ms > 0 || next_start_ms(lane) != start_ms;
    pthread_mutex_unlock(&lane->mutex);
    if (changes_next_start)
        pthread_cond_signal(&lane->changed);
    return is_taken;
}

void lane_begin_errand(lane *lane, struct errand *errand, size_t job_count)
{
    g_assert(job_count > 0);
    *errand = (struct errand){{.data = errand}, (int)job_count, clock_now_ms() + GATHER_MS};
    pthread_mutex_lock(&lane->mutex);
    g_queue_push_tail_link(&lane->errands, &errand->link);
    lane->running_count += errand->job_count;
    pthread_mutex_unlock(&lane->mutex);
}

void lane_end_errand(lane *lane, struct errand *errand)
{
    pthread_mutex_lock(&lane->mutex);
    if (errand->job_count > 0)
        forget_errand(lane, errand);
    if (lane->ready.head)
        pthread_cond_signal(&lane->changed);
    pthread_mutex_unlock(&lane->mutex);
}

GQueue lane_take_waiting(lane *lane)
{
    pthread_mutex_lock(&lane->mutex);
    end_pauses(lane, INT64_MAX);
    GQueue jobs = lane->ready;
    g_queue_init(&lane->ready);
    pthread_mutex_unlock(&lane->mutex);
    return jobs;
}

void lane_stop(lane *lane)
{
    pthread_mutex_lock(&lane->mutex);
    bool was_stopped = lane->is_stopped;
    lane->is_stopped = true;
    pthread_cond_broadcast(&lane->changed);
    pthread_mutex_unlock(&lane->mutex);
    for (int i = 0; !was_stopped && i < lane->config.threads; i++)
        pthread_join(lane->threads[i], NULL);
}

void lane_free(lane *lane)
{
    g_assert(lane->is_stopped && !lane->ready.head && !lane->paused.head && !lane->errands.head);
    pthread_cond_destroy(&lane->changed);
    pthread_mutex_destroy(&lane->mutex);
    g_free(lane);
}
