#pragma once

#include <stdint.h>

/* Pauses that double from `first_ms` to `cap_ms`, with jitter so that replicas drift apart. */
struct backoff {
    int64_t first_ms, cap_ms;
    int64_t current_ms;
};

/* Returns the next pause: between half of the current step and all of it. */
int64_t backoff_next_ms(struct backoff *backoff);
void backoff_reset(struct backoff *backoff);
