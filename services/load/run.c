#include "services/load/run.h"

#include "lockstock/v1/order.pb-c.h"

#include <sys/resource.h>

/* A search ends once its gap is this fraction of the rate: 5%. */
enum { SEARCH_PRECISION = 20 };

/* Finds a wrong address or token before any stock is made, and keeps dialing out of the figures. */
static bool reach_orders(struct run *run, struct status *status)
{
    Ls__GetOrderRequest request = LS__GET_ORDER_REQUEST__INIT;
    request.order_id = run->plan->prefix;
    channel_ask(run->channel, run->arena, &request.base, plan_patience_ms(run->plan), status);
    return status->code == CODE_OK || status->code == CODE_NOT_FOUND ||
           status_prefix(status, "cannot use the order service: ");
}

/* Takes the highest rate that has held and the lowest that has not, or 0. Doubles until a rate
 * fails, then halves the gap. 0 ends the search. */
static int64_t next_rate(int64_t held, int64_t failed)
{
    if (failed == 0)
        return held * 2 <= PLAN_MAX_RATE ? held * 2 : 0;
    int64_t gap = failed - held;
    return gap > MAX(held / SEARCH_PRECISION, 1) ? held + gap / 2 : 0;
}

static void search_rates(struct run *run)
{
    const struct load_plan *plan = run->plan;
    int64_t held = 0;
    int64_t failed = 0;
    for (int64_t rate = plan->rate; rate > 0 && run->trial_count < PLAN_MAX_TRIALS;
         rate = next_rate(held, failed)) {
        struct tally *tally = driver_run(run, rate, run->trial_count ? 0 : plan->warm_up_ms);
        /* A trial that was cut short proves nothing. */
        bool is_cut = plan->is_interrupted();
        tally->has_held = !is_cut && tally_p99_ms(tally) <= (double)plan->max_p99_ms &&
                          tally->failures == 0 && tally->unsent == 0 &&
                          tally->orders + tally->refusals > 0;
        if (tally->has_held || held == 0)
            run->tally = tally;
        if (is_cut)
            return;
        run->trials[run->trial_count++] = tally;
        *(tally->has_held ? &held : &failed) = rate;
    }
}

bool run_perform(struct run *run, struct status *status)
{
    const struct load_plan *plan = run->plan;
    /* Over HTTP each buyer needs a socket, and the usual soft limit is 1,024. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    run->ids_in_doubt = arena_list(run->arena);
    bool is_ready = reach_orders(run, status) && shelf_fill(run, status);
    if (is_ready) {
        run->timeline.origin_us = g_get_monotonic_time();
        run->timeline.slice_us = TIMELINE_FIRST_SLICE_US;
        if (plan->max_p99_ms > 0)
            search_rates(run);
        else
            run->tally = driver_run(run, plan->rate, plan->warm_up_ms);
        run->was_interrupted = plan->is_interrupted();
        shelf_verify(run);
    }
    return is_ready;
}
