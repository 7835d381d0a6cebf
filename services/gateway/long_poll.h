#pragma once

/* A call cannot be taken back. So a long poll waits in short calls, each from the cursor of the one
 * before, and a client that goes away keeps its place here and at the service only until the next.
 */

#include "lib/rpc/client.h"
#include "services/gateway/target.h"

/* Zeroed, it is any other request. */
struct long_poll {
    /* 0 unless `wait_ms` is sound: a service should see and refuse one that is not. */
    int64_t until_ms;
    /* Where its latest call ended, if that found nothing; or NULL. */
    const char *cursor;
};

struct long_poll long_poll_begin(const struct target *target);
/* Rewrites `target` for the next call, in `arena`. Returns how long that call may wait. */
int64_t long_poll_aim(const struct long_poll *poll, struct arena *arena, struct target *target);
/* Takes note of a call's answer. The cursor belongs to `arena`. */
void long_poll_hear(struct long_poll *poll, struct arena *arena, const struct rpc_outcall *call);
bool long_poll_goes_on(const struct long_poll *poll);
