#pragma once

/* Batches jobs. A lane is a queue and a few threads. A free thread takes all that waits as one
 * batch, so a lone job waits for nobody, and batches grow with the load. */

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct lane lane;

/* A member of whatever is to be batched. The lane borrows it until it is run or handed back. */
struct job {
    /* A job shares a batch only with its neighbours of the same kind. */
    const void *kind;
    /* Its share of a batch's two limits: `max_units`, and a size in bytes. */
    size_t units, size;
    /* Optional: how many such jobs are about, here and at the stages that follow. */
    size_t crowd;
    /* By which it is in a queue of jobs. Its `data` is the job. */
    GList link;

    /* The lane's own. */
    int64_t due_ms;
};

struct errand {
    GList link;
    int job_count;
    int64_t lapses_at_ms;
};

struct lane_config {
    const char *name;
    int threads;
    /* A job that has more is a batch by itself. */
    size_t max_units;
    /* Takes over the jobs, which are in order of arrival. `thread` counts from 0. */
    void (*run)(void *context, int thread, struct job **jobs, size_t count);
    void *context;
};

lane *lane_start(const struct lane_config *config);
/* The jobs join the queue after `pause_ms`. False, with nothing taken, once the lane has stopped.
 */
bool lane_submit(lane *lane, GQueue jobs, int64_t pause_ms);
/* Goes on counting a batch as running after `run` has returned, while it waits for something that
 * needs no thread. So the next batch gathers meanwhile. That lapses by itself if the wait is long;
 * the lane borrows `errand` until it is ended all the same. */
void lane_begin_errand(lane *lane, struct errand *errand, size_t job_count);
void lane_end_errand(lane *lane, struct errand *errand);
/* Hands back every job that is not running, as the `data` of the links. */
GQueue lane_take_waiting(lane *lane);
/* Waits for the batches that are running; no other follows. May be repeated. */
void lane_stop(lane *lane);
/* For a lane that has stopped, and has handed back its jobs. */
void lane_free(lane *lane);
