#include "lib/rpc/admission.h"

enum { MAX_MEMORY_PER_METHOD = 24 * 1024 * 1024 };

static bool is_within(size_t calls, size_t memory, const struct admission *admission, size_t shares)
{
    return calls < shares * admission->max_calls_per_method &&
           memory < shares * MAX_MEMORY_PER_METHOD;
}

bool admission_has_room(const struct admission *admission, const struct load *method)
{
    return is_within(method->calls, method->memory, admission, 1) &&
           is_within(admission->total.calls, admission->total.memory, admission, 2);
}

/* Judges by the load before this call, so that any valid request fits an idle server. */
static bool add(struct load *load, size_t memory, const struct admission *admission, size_t shares)
{
    return is_within(load->calls++, atomic_fetch_add(&load->memory, memory), admission, shares);
}

bool admission_enter(struct admission *admission, struct load *method, size_t memory)
{
    bool fits_method = add(method, memory, admission, 1);
    bool fits_total = add(&admission->total, memory, admission, 2);
    if (!fits_method || !fits_total)
        admission_leave(admission, method, memory);
    return fits_method && fits_total;
}

void admission_leave(struct admission *admission, struct load *method, size_t memory)
{
    method->memory -= memory;
    method->calls--;
    admission->total.memory -= memory;
    admission->total.calls--;
}
