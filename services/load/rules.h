#pragma once

/* What a buyer does after each answer. No clock, no socket. */

#include "services/load/workload.h"

/* A withdrawal is a Cancel that nobody planned: it settles an order whose state is unknown. */
enum step { STEP_SUBMIT, STEP_PAY, STEP_SHIP, STEP_CANCEL, STEP_WITHDRAW, STEP_COUNT };

/* What a visit leaves of its basket in the stock. */
enum fate {
    /* The visit goes on. */
    FATE_OPEN,
    FATE_UNTOUCHED,
    FATE_HELD,
    /* These two show in the stock a little later. */
    FATE_SHIPPED,
    FATE_RELEASED,
    FATE_UNKNOWN,
    FATE_COUNT,
};

struct attempt {
    enum intent intent;
    enum step step;
    /* An earlier try of this step may still commit. */
    bool has_stray_try;
    bool is_out_of_time;
};

struct move {
    enum fate fate;
    /* While the fate is open. The same step again is a retry. */
    enum step step;
};

struct move rules_next_move(struct attempt attempt, const struct status *answer);
/* Whether a step's last answer settles if its order counts towards the rate. */
bool rules_decides_order(const struct load_plan *plan, enum step step, bool is_ok);
const char *rules_step_name(enum step step);
