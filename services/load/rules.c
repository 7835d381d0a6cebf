#include "services/load/rules.h"

static struct move go_on(enum step step)
{
    return (struct move){FATE_OPEN, step};
}

static struct move end_as(enum fate fate)
{
    return (struct move){fate};
}

static struct move after_success(struct attempt attempt)
{
    static const struct move after_submit[] = {
        [INTENT_KEEP] = {FATE_HELD},           [INTENT_PAY] = {FATE_OPEN, STEP_PAY},
        [INTENT_SHIP] = {FATE_OPEN, STEP_PAY}, [INTENT_CANCEL] = {FATE_OPEN, STEP_CANCEL},
        [INTENT_WALK_AWAY] = {FATE_RELEASED},
    };
    switch (attempt.step) {
    case STEP_SUBMIT:
        return after_submit[attempt.intent];
    case STEP_PAY:
        return attempt.intent == INTENT_SHIP ? go_on(STEP_SHIP) : end_as(FATE_HELD);
    case STEP_SHIP:
        return end_as(FATE_SHIPPED);
    default:
        return end_as(FATE_RELEASED);
    }
}

static struct move after_failed_submit(struct attempt attempt, const struct status *answer)
{
    if (answer->code == CODE_ABORTED || text_equal(answer->reason, "HOOK_REFUSED"))
        return end_as(FATE_RELEASED);
    bool has_stored_nothing =
        answer->code == CODE_FAILED_PRECONDITION || answer->code == CODE_INVALID_ARGUMENT ||
        answer->code == CODE_UNAUTHENTICATED || answer->code == CODE_PERMISSION_DENIED ||
        /* The id is someone else's order, which a Cancel would destroy. */
        answer->code == CODE_ALREADY_EXISTS;
    bool may_commit = attempt.has_stray_try && answer->code != CODE_ALREADY_EXISTS;
    return has_stored_nothing && !may_commit ? end_as(FATE_UNTOUCHED) : go_on(STEP_WITHDRAW);
}

struct move rules_next_move(struct attempt attempt, const struct status *answer)
{
    if (answer->code == CODE_OK)
        return after_success(attempt);
    if (code_is_retryable(answer->code) && !attempt.is_out_of_time)
        return go_on(attempt.step);
    if (attempt.step == STEP_SUBMIT)
        return after_failed_submit(attempt, answer);
    if (attempt.step != STEP_WITHDRAW)
        return go_on(STEP_WITHDRAW);
    return end_as(text_equal(answer->reason, "ALREADY_SHIPPED") ? FATE_SHIPPED : FATE_UNKNOWN);
}

bool rules_decides_order(const struct load_plan *plan, enum step step, bool is_ok)
{
    if (!plan->is_shipping)
        return step == STEP_SUBMIT;
    return is_ok ? step == STEP_SHIP : step != STEP_WITHDRAW;
}

const char *rules_step_name(enum step step)
{
    static const char *const names[] = {"submit", "pay", "ship", "cancel", "withdraw"};
    return names[step];
}
