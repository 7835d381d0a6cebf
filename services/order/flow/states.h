#pragma once

/* What the files of this folder share. Each `enter_` function takes over its flows, and either has
 * them decided again or answers their calls. */

#include "lockstock/v1/stock.pb-c.h"
#include "services/order/flow/flow.h"

/* One call, in its own arena. */
struct flow {
    struct task task;
    struct order_service *service;
    /* Its findings grow with each state. */
    struct command command;
    /* A Submit whose id was just seen to have no row. */
    bool is_new;
    /* Identical Submits of one batch follow the first, and share its lock and its hook call. */
    struct flow *follower;
    /* The latest of its own and its followers'. */
    int64_t deadline_ms;
    /* What LOCK asks for. */
    Ls__LockOrder *demand;

    /* What its latest transaction found, in that one's arena. No decision means a large order. */
    const struct decision *decision;
    Ls__Resolution *resolution;
};

static inline struct arena *flow_arena(const struct flow *flow)
{
    return &flow->task.call->arena;
}

/* Goes on with what has been found out. The followers must have the same findings. */
void flow_decide(struct flow *flow);
/* Answers a flow and its followers, with nothing written. `details` may be NULL. */
void flow_fail(struct flow *flow, const struct status *status, const ProtobufCMessage *details);
/* Whatever a peer said, our caller must only try again: a lock may exist. */
void flow_fail_as_unknown(struct flow *flow, const char *doing, const struct status *cause);

/* Copies what the decision wants locked, for `enter_lock`. */
void prepare_lock(struct flow *flow, const struct decision *decision);
/* One call of Lock for all of them. */
void enter_lock(struct flow **flows, size_t count);
/* These three are done with what they are given when they return. */
void enter_hook(struct flow *flow, const struct order *preview);
void enter_settle(struct flow *flow, Ls__Resolution *resolution);
void enter_locate(struct flow *flow, struct parts places);
