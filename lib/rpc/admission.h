#pragma once

/* Bounds the work in a server. One method may use half of what all may, and each has a small
 * reserve beyond that, so that no flood shuts out another method. */

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ADMISSION_LAST_TURN_MS = 5000,
    /* Turns reach the last only if callers do not keep to them. Refusing those at once would have
     * them back at once, and use up the processor, so their refusals wait this long. */
    ADMISSION_PENALTY_MS = 2000,
};

struct load {
    _Atomic size_t calls, memory;
    /* Estimates, so a lost update does no harm: a call's duration, and the latest turn given. */
    _Atomic int64_t usual_us, turn_us;
};

struct admission {
    size_t max_calls_per_method;
    struct load total;
};

/* The most calls that can be in flight. */
size_t admission_capacity(const struct admission *admission, size_t method_count);
/* A quick look, which saves decoding a request that would be refused. */
bool admission_has_room(const struct admission *admission, const struct load *method);
/* After true, the caller owes an `admission_leave` with the same `memory`. */
bool admission_enter(struct admission *admission, struct load *method, size_t memory);
/* For a call that has entered with `memory`. After true, that has grown by `more`. */
bool admission_grow(struct admission *admission, struct load *method, size_t memory, size_t more);
void admission_leave(struct admission *admission, struct load *method, size_t memory);

void admission_note_duration(struct load *method, int64_t duration_us);
/* For a call that is refused: in how many milliseconds to come back. A refusal costs a good part of
 * what a call does, so turns are spaced to keep them few beside the calls that are served. */
int64_t admission_give_turn(struct load *method, int64_t now_us);
