#include "lib/base/thread.h"

#include "lib/base/clock.h"

#include <errno.h>

pthread_t thread_start(const char *name, void *(*run)(void *), void *context)
{
    pthread_t thread = 0;
    int error = pthread_create(&thread, NULL, run, context);
    if (error != 0)
        g_error("cannot start the thread %s: %s", name, g_strerror(error));
    pthread_setname_np(thread, name);
    return thread;
}

void condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t deadline_ms)
{
    struct timespec deadline = {deadline_ms / SECOND_MS, deadline_ms % SECOND_MS * 1000000};
    return pthread_cond_timedwait(condition, mutex, &deadline) != ETIMEDOUT;
}
