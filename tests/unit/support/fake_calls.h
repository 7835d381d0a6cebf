#pragma once

/* Calls with no socket, and desks with no thread. The real ones would link NNG; see
 * CMakeLists.txt. */

#include "lib/batch/desk.h"

struct fake_call {
    struct rpc_call call;
    /* The prepared answer. */
    struct bytes reply;
    struct status refusal;
    struct bytes details;
    bool is_finished;
};

/* Here a desk only queues its tasks. */
struct desk {
    GQueue tasks;
    lane *lane;
};

/* In `scratch`. */
struct fake_call *fake_call_new(const void *request);
/* Runs all that waits at a desk as one batch on the fake database. Tasks that must wait stay. */
void fake_desk_run(desk *desk, void *context);
