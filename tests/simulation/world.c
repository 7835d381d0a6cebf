/* One seed: trade under faults, and then quiet, until all must have come right. */

#include "tests/simulation/world.h"

enum {
    ACTS = 260,
    TICK_MS = 100,
    /* Long enough for the latest call to end, its order to expire, and the slowest sweep to come.
     */
    QUIET_MS = 2 * MAX_LATENESS_MS + MAX_WINDOW_MS + 20 * RECHECK_MS,
    MAX_STEPS = 50000,
};

struct world world;
const char *const order_ids[] = {"o0", "o1", "o2", "o3", "o4", "o5"};

static int64_t steps, next_tick_ms;

static void end_step(void)
{
    stock_service_note_lag();
    ledger_verify();
    steps++;
    REQUIRE(steps < MAX_STEPS, NONE, "the messages never end");
}

static void pass_time(int duration_ms)
{
    int64_t end_ms = now_ms + duration_ms;
    for (; next_tick_ms <= end_ms; next_tick_ms += TICK_MS) {
        while (bag_deliver(next_tick_ms))
            end_step();
        now_ms = MAX(now_ms, next_tick_ms);
        order_service_tick();
        stock_service_tick();
    }
    while (bag_deliver(end_ms))
        end_step();
    /* No two things happen in one millisecond, so a count is before a movement or after it. */
    now_ms = MAX(now_ms + 1, end_ms);
}

static void start(unsigned seed)
{
    static const int percents[] = {0, 2, 5, 10, 20};
    dice_seed(seed);
    now_ms = next_tick_ms = 1;
    steps = 0;
    world.lost = DICE_PICK(percents);
    world.late = DICE_PICK(percents);
    world.repeated = DICE_PICK(percents) / 2;
    world.has_hook = dice_one_in(2);
    world.has_old_worker = dice_one_in(4);
    world.has_false_dates = dice_one_in(4);
    world.has_rules = !dice_one_in(4);
    world.has_limits = dice_one_in(2);
    world.has_backstops = world.lost > 0;
    TRACE(NONE, "seed %u: %d%% of messages lost, %d%% late and %d%% repeated", seed, world.lost,
          world.late, world.repeated);
    order_service_start();
    stock_tables_start();
    stock_service_start();
    people_start();
    ledger_open(&stock_view);
    staff_start();
}

int64_t world_run(unsigned seed)
{
    start(seed);
    int longest_pause_ms = dice_between(10, 80);
    for (int i = 0; i < ACTS; i++) {
        pass_time(dice_between(1, longest_pause_ms));
        if (dice_one_in(3))
            staff_act();
        else
            people_act();
    }
    TRACE(NONE, "the faults and the requests stop");
    world.lost = world.late = world.repeated = 0;
    pass_time(QUIET_MS);
    while (bag_deliver(INT64_MAX))
        end_step();
    ledger_verify_at_rest();
    for (int order = 0; order < ORDERS; order++)
        REQUIRE(!order_service_is_owed(order), order, "an entry is owed for ever");
    arena_clear(&world.arena);
    return steps;
}
