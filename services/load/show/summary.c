#include "services/load/show/show.h"

#include <time.h>

static json_t *describe_latency(const struct histogram *latency)
{
    return json_pack(
        "{sf sf sf sf sf}", "p50", histogram_quantile_ms(latency, 0.5), "p90",
        histogram_quantile_ms(latency, 0.9), "p99", histogram_quantile_ms(latency, 0.99), "p999",
        histogram_quantile_ms(latency, 0.999), "max", histogram_quantile_ms(latency, 1));
}

static json_t *describe_calls(const struct tally *tally)
{
    json_t *calls = json_object();
    for (enum step step = 0; step < STEP_COUNT; step++) {
        const struct step_tally *of_step = &tally->steps[step];
        int64_t count = tally_count(tally, step);
        if (count > 0)
            json_object_set_new(calls, rules_step_name(step),
                                json_pack("{sI sf so sO}", "count", (json_int_t)count, "per_second",
                                          tally_per_second(tally, count), "latency_ms",
                                          describe_latency(&of_step->latency), "outcomes",
                                          of_step->outcomes));
    }
    return calls;
}

static void set_count(json_t *object, const char *key, int64_t count)
{
    json_object_set_new(object, key, json_integer(count));
}

static void set_real(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, json_real(value));
}

static json_t *describe_verdict(const struct run *run)
{
    const struct verdict *verdict = &run->verdict;
    json_t *object =
        json_pack("{sb ss}", "passed", run_has_passed(run), "fault",
                  *verdict->failure.message ? verdict->failure.message : verdict->fault);
    set_count(object, "skus", run->workload->items->len);
    set_count(object, "wrong_skus", verdict->wrong_skus);
    set_count(object, "customers_over_limit", verdict->customers_over_limit);
    set_count(object, "locked", verdict->locked);
    set_count(object, "expected_locked", verdict->expected_locked);
    set_count(object, "deducted", verdict->deducted);
    set_count(object, "expected_deducted", verdict->expected_deducted);
    set_count(object, "unknown_orders", run->fates[FATE_UNKNOWN]);
    set_count(object, "waited_ms", verdict->waited_ms);
    return object;
}

static json_t *describe_search(const struct run *run)
{
    json_t *trials = json_array();
    for (size_t i = 0; i < run->trial_count; i++) {
        const struct tally *trial = run->trials[i];
        json_array_append_new(trials,
                              json_pack("{sI sf sf sb}", "rate", (json_int_t)trial->rate,
                                        "orders_per_second", tally_per_second(trial, trial->orders),
                                        "p99_ms", tally_p99_ms(trial), "held", trial->has_held));
    }
    return json_pack("{sI sI so}", "max_p99_ms", (json_int_t)run->plan->max_p99_ms, "best_rate",
                     (json_int_t)(run->tally->has_held ? run->tally->rate : 0), "trials", trials);
}

void summary_print(const struct run *run)
{
    const struct load_plan *plan = run->plan;
    const struct tally *tally = run->tally;
    const struct step_tally *submit = &tally->steps[STEP_SUBMIT];
    json_t *summary =
        json_pack("{ss ss sb sb sb}", "scenario", plan->scenario, "prefix", plan->prefix, "http",
                  plan->is_http, "ship", plan->is_shipping, "interrupted", run->was_interrupted);
    set_count(summary, "concurrency", plan->concurrency);
    set_count(summary, "rate", tally->rate);
    set_count(summary, "started_at_ms", tally->started_at_ms);
    set_real(summary, "seconds", tally->seconds);
    set_count(summary, "orders", tally->orders);
    set_real(summary, "orders_per_second", tally_per_second(tally, tally->orders));
    set_count(summary, "refusals", tally->refusals);
    set_real(summary, "refusals_per_second", tally_per_second(tally, tally->refusals));
    set_count(summary, "failures", tally->failures);
    set_count(summary, "unsent", tally->unsent);
    json_object_set_new(summary, "latency_ms", describe_latency(&submit->latency));
    json_object_set(summary, "outcomes", submit->outcomes);
    json_object_set_new(summary, "calls", describe_calls(tally));
    if (plan->max_p99_ms > 0)
        json_object_set_new(summary, "search", describe_search(run));
    set_count(summary, "total_orders", run->total_orders);
    json_object_set_new(summary, "first_error", json_string(run->first_error.message));
    set_real(summary, "cpu_seconds", (double)clock() / CLOCKS_PER_SEC);
    json_object_set_new(summary, "check", describe_verdict(run));
    json_dumpf(summary, stdout, JSON_COMPACT | JSON_REAL_PRECISION(10));
    (void)putchar('\n');
    json_decref(summary);
}
