#include "lib/batch/lane.h"

#include "lib/base/clock.h"
#include "tests/unit/support/check.h"

#include <semaphore.h>
#include <string.h>

SUITE(lane);

/* A batch waits in `run` until the test lets it go. */
struct runner {
    sem_t has_begun, may_end;
    struct job jobs[8];
    char batch[9];
};

static void run(void *context, G_GNUC_UNUSED int thread, struct job **jobs, size_t count)
{
    struct runner *runner = context;
    memset(runner->batch, 0, sizeof runner->batch);
    for (size_t i = 0; i < MIN(count, G_N_ELEMENTS(runner->jobs)); i++)
        runner->batch[i] = (char)('0' + (jobs[i] - runner->jobs));
    sem_post(&runner->has_begun);
    sem_wait(&runner->may_end);
}

static bool submit(lane *lane, struct job *job, int64_t pause_ms)
{
    job->link = (GList){job};
    return lane_submit(lane, (GQueue){&job->link, &job->link, 1}, pause_ms);
}

/* It returns with job 0 running, so that all others queue up. */
static lane *start(struct runner *runner)
{
    sem_init(&runner->has_begun, 0, 0);
    sem_init(&runner->may_end, 0, 0);
    lane *lane = lane_start(&(struct lane_config){"test", 1, 4, run, runner});
    submit(lane, &runner->jobs[0], 0);
    sem_wait(&runner->has_begun);
    expect_text("a lone job", runner->batch, "0");
    return lane;
}

static const char *next_batch(struct runner *runner)
{
    sem_post(&runner->may_end);
    sem_wait(&runner->has_begun);
    return runner->batch;
}

static void stop(lane *lane, struct runner *runner)
{
    sem_post(&runner->may_end);
    lane_stop(lane);
    lane_free(lane);
}

Test(lane, batches_neighbours_of_one_kind_within_its_limits)
{
    static const struct {
        const char *name;
        struct job jobs[5];
        const char *batches[4];
    } rows[] = {
        {"four units", {{0}}, {"1234", "5"}},
        {"a job that is too big", {{0}, {.units = 9}}, {"1", "2", "345"}},
        {"bytes", {{.size = 600000}, {.size = 600000}}, {"1", "2345"}},
        {"kinds", {{0}, {0}, {.kind = ""}}, {"12", "3", "45"}},
    };
    EACH (row, rows) {
        struct runner runner = {0};
        lane *lane = start(&runner);
        memcpy(&runner.jobs[1], row->jobs, sizeof row->jobs);
        for (size_t i = 1; i <= G_N_ELEMENTS(row->jobs); i++)
            submit(lane, &runner.jobs[i], 0);
        for (const char *const *batch = row->batches; *batch; batch++)
            expect_text(row->name, next_batch(&runner), *batch);
        stop(lane, &runner);
    }
}

static void note_count(void *counts, G_GNUC_UNUSED int thread, G_GNUC_UNUSED struct job **jobs,
                       size_t count)
{
    g_async_queue_push(counts, GSIZE_TO_POINTER(count)); // NOLINT(performance-no-int-to-ptr)
}

Test(lane, takes_half_of_a_crowd_that_has_further_stages)
{
    static const struct {
        size_t crowd, first_batch;
    } rows[] = {{0, 40}, {20, 16}, {40, 20}, {100, 40}};
    EACH (row, rows) {
        struct job jobs[40];
        GQueue queue = G_QUEUE_INIT;
        for (struct job *job = jobs; job < jobs + G_N_ELEMENTS(jobs); job++) {
            *job = (struct job){.crowd = row->crowd, .link = {job}};
            g_queue_push_tail_link(&queue, &job->link);
        }
        GAsyncQueue *counts = g_async_queue_new();
        lane *lane = lane_start(&(struct lane_config){"test", 1, 100, note_count, counts});
        lane_submit(lane, queue, 0);
        size_t first = GPOINTER_TO_SIZE(g_async_queue_pop(counts));
        for (size_t done = first; done < G_N_ELEMENTS(jobs);)
            done += GPOINTER_TO_SIZE(g_async_queue_pop(counts));
        expect_number("the first batch", (int64_t)first, (int64_t)row->first_batch);
        lane_stop(lane);
        lane_free(lane);
        g_async_queue_unref(counts);
    }
}

Test(lane, lets_others_pass_a_job_that_pauses)
{
    struct runner runner = {0};
    lane *lane = start(&runner);
    submit(lane, &runner.jobs[1], HOUR_MS);
    submit(lane, &runner.jobs[2], 0);
    expect_text("the other", next_batch(&runner), "2");
    submit(lane, &runner.jobs[3], 5);
    expect_text("a pause that ends", next_batch(&runner), "3");
    GQueue waiting = lane_take_waiting(lane);
    cr_expect(waiting.length == 1 && waiting.head->data == &runner.jobs[1]);
    stop(lane, &runner);
}

Test(lane, is_not_kept_by_an_errand_that_never_returns)
{
    struct runner runner = {0};
    struct errand errand;
    lane *lane = start(&runner);
    lane_begin_errand(lane, &errand, 100);
    submit(lane, &runner.jobs[1], 0);
    expect_text("the next batch", next_batch(&runner), "1");
    lane_end_errand(lane, &errand);
    stop(lane, &runner);
}

Test(lane, takes_no_job_once_stopped)
{
    struct runner runner = {0};
    lane *lane = start(&runner);
    sem_post(&runner.may_end);
    lane_stop(lane);
    cr_expect(!submit(lane, &runner.jobs[1], 0));
    stop(lane, &runner);
}
