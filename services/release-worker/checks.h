#pragma once

#include "lib/rpc/client.h"
#include "services/release-worker/round.h"

struct peers {
    rpc_client *order, *stock;
};

/* Gives up to 1,000 checks a turn, and sets their fate. One that gets no usable answer stays open.
 * False means that a call failed as a whole; if `status_may_pass_with_fewer`, there was more than
 * one check. */
bool checks_run(const struct peers *peers, struct arena *round_arena, struct check *const *checks,
                size_t count, struct status *status);
/* Starts its counters at zero, so that Prometheus sees their first rise. */
void checks_announce_metrics(void);
