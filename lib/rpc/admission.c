#include "lib/rpc/admission.h"

#include <glib.h>

enum {
    MAX_MEMORY_PER_METHOD = 24 * 1024 * 1024,
    RESERVED_MEMORY = 1024 * 1024,
    RESERVED_FRACTION = 16,
    CALLS_PER_TURN = 4,
    /* Beyond the last turn that is given, so that penalised refusals use up turns too. */
    MAX_TURN_WAIT_US = (ADMISSION_LAST_TURN_MS + 500) * 1000,
    /* About how many calls the usual duration remembers. */
    DURATION_MEMORY = 256,
};

static size_t reserved_calls(const struct admission *admission)
{
    return (admission->max_calls_per_method + RESERVED_FRACTION - 1) / RESERVED_FRACTION;
}

size_t admission_capacity(const struct admission *admission, size_t method_count)
{
    return 2 * admission->max_calls_per_method + method_count * reserved_calls(admission);
}

/* Judges by the load before a call, so that any valid request fits an idle server. */
static bool fits(const struct admission *admission, size_t calls, size_t memory, size_t all_calls,
                 size_t all_memory)
{
    if (calls < reserved_calls(admission) && memory < RESERVED_MEMORY)
        return true;
    return calls < admission->max_calls_per_method && memory < MAX_MEMORY_PER_METHOD &&
           all_calls < 2 * admission->max_calls_per_method &&
           all_memory < 2UL * MAX_MEMORY_PER_METHOD;
}

bool admission_has_room(const struct admission *admission, const struct load *method)
{
    return fits(admission, method->calls, method->memory, admission->total.calls,
                admission->total.memory);
}

bool admission_enter(struct admission *admission, struct load *method, size_t memory)
{
    if (fits(admission, method->calls++, atomic_fetch_add(&method->memory, memory),
             admission->total.calls++, atomic_fetch_add(&admission->total.memory, memory)))
        return true;
    admission_leave(admission, method, memory);
    return false;
}

bool admission_grow(struct admission *admission, struct load *method, size_t memory, size_t more)
{
    if (!fits(admission, 0, method->memory - memory, 0, admission->total.memory - memory))
        return false;
    method->memory += more;
    admission->total.memory += more;
    return true;
}

void admission_leave(struct admission *admission, struct load *method, size_t memory)
{
    method->memory -= memory;
    method->calls--;
    admission->total.memory -= memory;
    admission->total.calls--;
}

void admission_note_duration(struct load *method, int64_t duration_us)
{
    int64_t usual_us = method->usual_us;
    method->usual_us =
        usual_us > 0 ? usual_us + (duration_us - usual_us) / DURATION_MEMORY : duration_us;
}

int64_t admission_give_turn(struct load *method, int64_t now_us)
{
    size_t calls = method->calls;
    int64_t usual_us = method->usual_us;
    int64_t latest_us = method->turn_us;
    int64_t gap_us = CALLS_PER_TURN * usual_us / (int64_t)MAX(calls, 1);
    int64_t wait_us = MIN(MAX(latest_us - now_us, 0) + gap_us, MAX_TURN_WAIT_US);
    method->turn_us = now_us + wait_us;
    return CLAMP(wait_us / 1000, 1, ADMISSION_LAST_TURN_MS);
}
