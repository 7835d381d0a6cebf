#include "lib/runtime/health.h"

#include "lib/base/clock.h"

static _Atomic enum health_phase current_phase;
static const char *_Atomic required_fault;
static _Atomic int64_t vouched_until_ms;

void health_enter(enum health_phase phase)
{
    current_phase = phase;
}

void health_require(const char *fault)
{
    required_fault = fault;
}

void health_vouch(int64_t duration_ms)
{
    vouched_until_ms = clock_now_ms() + duration_ms;
}

const char *health_fault(void)
{
    enum health_phase phase = current_phase;
    if (phase != HEALTH_RUNNING)
        return phase == HEALTH_STARTING ? "starting" : "shutting down";
    return clock_now_ms() < vouched_until_ms ? NULL : required_fault;
}
