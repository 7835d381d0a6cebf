#pragma once

/* Whether this process should be given work. Any thread may call these. */

#include <stdint.h>

enum health_phase { HEALTH_STARTING, HEALTH_RUNNING, HEALTH_STOPPING };

void health_enter(enum health_phase phase);
/* From now on it is ready only while someone vouches for it. `fault` is a literal that says what is
 * wrong at other times. */
void health_require(const char *fault);
/* A promise that runs out, since its maker may hang. 0 takes it back. */
void health_vouch(int64_t duration_ms);
/* NULL if it is ready. */
const char *health_fault(void);
