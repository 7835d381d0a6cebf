#include "services/load/show/show.h"

#include "lib/base/duration.h"

#include <inttypes.h>

#define ADD_ROW(rows, ...) g_ptr_array_add(rows, g_strdup_printf(__VA_ARGS__))

static void add_trials(GPtrArray *rows, const struct run *run)
{
    ADD_ROW(rows, " OFFERED  ORDERS A SECOND    P99 MS  HELD");
    for (size_t i = 0; i < run->trial_count; i++) {
        const struct tally *trial = run->trials[i];
        ADD_ROW(rows, "%8" PRId64 "  %15.0f  %8.2f  %s", trial->rate,
                tally_per_second(trial, trial->orders), tally_p99_ms(trial),
                trial->has_held ? "yes" : "no");
    }
    ADD_ROW(rows, "%s", "");
}

static const char *list_outcomes(struct arena *arena, json_t *outcomes)
{
    const char *list = "";
    for (void *at = json_object_iter(outcomes); at; at = json_object_iter_next(outcomes, at))
        list =
            arena_printf(arena, "%s%s%s %" JSON_INTEGER_FORMAT, list, *list ? ", " : "",
                         json_object_iter_key(at), json_integer_value(json_object_iter_value(at)));
    return *list ? list : "-";
}

static void add_calls(GPtrArray *rows, const struct run *run)
{
    const struct tally *tally = run->tally;
    ADD_ROW(rows, "%s%s, %" PRId64 " %s, %.1f s measured, prefix %s", run->plan->scenario,
            run->plan->is_http ? " over HTTP" : "",
            tally->rate ? tally->rate : run->plan->concurrency,
            tally->rate ? "a second offered" : "in flight", tally->seconds, run->plan->prefix);
    ADD_ROW(rows, "%s", "");
    ADD_ROW(rows, "CALL      PER SECOND    P50 MS    P99 MS  P99.9 MS    MAX MS  OUTCOMES");
    for (enum step step = 0; step < STEP_COUNT; step++) {
        const struct histogram *latency = &tally->steps[step].latency;
        json_t *outcomes = tally->steps[step].outcomes;
        if (step == STEP_SUBMIT || json_object_size(outcomes) > 0)
            ADD_ROW(rows, "%-8s  %10.0f  %8.2f  %8.2f  %8.2f  %8.2f  %s", rules_step_name(step),
                    tally_per_second(tally, tally_count(tally, step)),
                    histogram_quantile_ms(latency, 0.5), histogram_quantile_ms(latency, 0.99),
                    histogram_quantile_ms(latency, 0.999), histogram_quantile_ms(latency, 1),
                    list_outcomes(run->arena, outcomes));
    }
    ADD_ROW(rows, "%s", "");
}

const char *digest_headline(const struct run *run)
{
    struct arena *arena = run->arena;
    const struct tally *tally = run->tally;
    const char *p99 = duration_format(arena, run->plan->max_p99_ms);
    if (tally->has_held)
        return arena_printf(arena, "%" PRId64 " a second is the most that held a p99 of %s",
                            tally->rate, p99);
    if (run->plan->max_p99_ms > 0)
        return arena_printf(arena, "No rate held a p99 of %s", p99);
    const char *orders =
        arena_printf(arena, "%.0f orders%s a second", tally_per_second(tally, tally->orders),
                     run->plan->is_shipping ? " placed, paid and shipped" : "");
    return tally->refusals == 0 ? orders
                                : arena_printf(arena, "%s, and %.0f refusals a second", orders,
                                               tally_per_second(tally, tally->refusals));
}

static void add_verdict(GPtrArray *rows, const struct run *run)
{
    const struct verdict *verdict = &run->verdict;
    const char *advice =
        " The worker may be stopped or slow: see lockstock status, or give a longer --settle.";
    if (verdict->failure.code != CODE_OK)
        ADD_ROW(rows, "Check not done: cannot read the stock: %s", verdict->failure.message);
    else if (verdict->wrong_skus > 0)
        ADD_ROW(rows, "Check FAILED for %" PRId64 " of %u SKUs: %s.%s", verdict->wrong_skus,
                run->workload->items->len, verdict->fault, verdict->is_behind ? advice : "");
    else if (run->fates[FATE_UNKNOWN] > 0)
        ADD_ROW(rows, "Check not done: %" PRId64 " orders could not be withdrawn.",
                run->fates[FATE_UNKNOWN]);
    else
        ADD_ROW(rows,
                "Check passed: %" PRId64 " units are locked and %" PRId64
                " deducted, as the answers said.%s",
                verdict->locked, verdict->deducted,
                run->plan->per_customer > 0 ? " No customer got more than the limit." : "");
}

GPtrArray *digest_rows(const struct run *run)
{
    GPtrArray *rows = arena_list(run->arena);
    g_ptr_array_set_free_func(rows, g_free);
    if (run->trial_count > 0)
        add_trials(rows, run);
    add_calls(rows, run);
    ADD_ROW(rows, "%s.", digest_headline(run));
    if (run->was_interrupted)
        ADD_ROW(rows, "The run was interrupted.");
    if (run->tally->unsent > 0)
        ADD_ROW(rows, "%" PRId64 " %s. Their wait counts as latency.", run->tally->unsent,
                run->tally->rate > 0
                    ? "orders fell due but were never sent, or never let in"
                    : "buyers were still waiting to get within the service's MAX_IN_FLIGHT");
    if (run->first_error.code != CODE_OK)
        ADD_ROW(rows, "First error: %s: %s", code_name(run->first_error.code),
                run->first_error.message);
    add_verdict(rows, run);
    return rows;
}
