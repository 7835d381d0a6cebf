/* The release worker's loop, as services/release-worker/checks.c has it. */

#include "tests/simulation/world.h"

static void resolve(struct message *check);

static void settle(struct message *check)
{
    struct progress progress = stock_service_settle(check->order, &check->resolution).progress;
    if (check->is_from_old_worker) {
        tally("Settle", "by 0.2.0");
    } else if (check->resolution.verdict == VERDICT_REPLAY || progress.applied > 1 ||
               progress.hold_count > 0) {
        check->progress = arena_copy(&world.arena, &progress, sizeof progress);
        bag_send(check, resolve, 0);
    }
}

static void resolve(struct message *check)
{
    const struct progress *progress = check->progress;
    TRACE(check->order, "Resolve%s%s", progress ? ", with stock's progress" : "",
          check->is_from_old_worker ? ", by a worker of 0.2.0" : "");
    check->resolution = order_service_resolve(check->order, progress);
    int64_t length = order_service_journal_length(check->order);
    REQUIRE(!progress || progress->applied <= length, check->order,
            "stock is ahead of the journal");
    bool is_done =
        check->resolution.verdict == VERDICT_HOLD ||
        (progress && progress->applied == length && check->resolution.refused_holds.count == 0);
    /* A worker of 0.2.0 requeues a verdict that it does not know. */
    if (check->is_from_old_worker && check->resolution.verdict == VERDICT_REPLAY)
        check_remind(check->order, 0);
    else if (!is_done)
        bag_send(check, settle, 0);
}

void check_remind(int order, int delay_ms)
{
    struct message check = {.order = order,
                            .is_from_old_worker = world.has_old_worker && dice_one_in(3)};
    bag_send(&check, resolve, delay_ms);
}
