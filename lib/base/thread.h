#pragma once

/* Threads and locks are POSIX's, not GLib's, because ThreadSanitizer understands these. */
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Aborts if the system has no thread to give. `name` shows in top and perf. */
pthread_t thread_start(const char *name, void *(*run)(void *), void *context);

/* Initialises a condition for `condition_wait_until`. */
void condition_init(pthread_cond_t *condition);
/* Returns false once `clock_now_ms` has reached the deadline. */
bool condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t deadline_ms);
