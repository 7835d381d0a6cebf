#include "lib/rpc/penalties.h"

#include "lib/base/burst.h"

#include <pthread.h>

struct penalty {
    struct return_path path;
    nng_msg *refusal;
    int64_t due_ms;
};

struct penalties {
    pthread_mutex_t mutex;
    /* Of `struct penalty`, by `due_ms`. */
    GSequence *waiting;
};

penalties *penalties_new(void)
{
    penalties *penalties = g_new(struct penalties, 1);
    *penalties = (struct penalties){PTHREAD_MUTEX_INITIALIZER, g_sequence_new(g_free)};
    return penalties;
}

static int by_due_time(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    int64_t a_ms = ((const struct penalty *)left)->due_ms;
    int64_t b_ms = ((const struct penalty *)right)->due_ms;
    return (a_ms > b_ms) - (a_ms < b_ms);
}

void penalties_add(penalties *penalties, struct return_path path, nng_msg *refusal, int64_t due_ms)
{
    struct penalty penalty = {path, refusal, due_ms};
    pthread_mutex_lock(&penalties->mutex);
    size_t count = (size_t)g_sequence_get_length(penalties->waiting);
    if (count < LISTENER_MAX_EXTRA_SLOTS) {
        listener_add_slot(path.ticket, count + 1);
        g_sequence_insert_sorted(penalties->waiting, g_memdup2(&penalty, sizeof penalty),
                                 by_due_time, NULL);
    }
    pthread_mutex_unlock(&penalties->mutex);
    if (count >= LISTENER_MAX_EXTRA_SLOTS)
        return_path_answer(path, refusal);
}

void penalties_send_due(penalties *penalties, int64_t now_ms)
{
    burst_begin();
    pthread_mutex_lock(&penalties->mutex);
    while (!g_sequence_is_empty(penalties->waiting)) {
        GSequenceIter *first = g_sequence_get_begin_iter(penalties->waiting);
        const struct penalty *penalty = g_sequence_get(first);
        if (penalty->due_ms > now_ms)
            break;
        return_path_answer(penalty->path, penalty->refusal);
        g_sequence_remove(first);
    }
    pthread_mutex_unlock(&penalties->mutex);
    burst_end();
}

void penalties_free(penalties *penalties)
{
    g_assert(g_sequence_is_empty(penalties->waiting));
    g_sequence_free(penalties->waiting);
    pthread_mutex_destroy(&penalties->mutex);
    g_free(penalties);
}
