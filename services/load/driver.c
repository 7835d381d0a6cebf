#include "lib/base/burst.h"
#include "lib/base/clock.h"
#include "lib/codec/json.h"
#include "services/load/visit.h"

#include <inttypes.h>

enum {
    MS_US = 1000,
    PROGRESS_PERIOD_US = 250 * MS_US,
    /* A step is retried for this many timeouts. */
    PATIENCE = 2,
};

/* One thread owns all of this. */
struct driver {
    struct run *run;
    struct tally *tally;
    int64_t start_us, measure_us, stop_us, last_order_us, progress_us;
    bool is_stopped;
    int64_t arrivals, open_visits;
    /* The visits that are backing off, by `retry_at_us`. */
    GSequence *pausing;
};

/* An open loop keeps no queue: its schedule says how long each buyer has waited. */
static int64_t next_arrival_us(const struct driver *driver, int64_t now_us)
{
    int64_t rate = driver->tally->rate;
    return rate ? driver->start_us + driver->arrivals * G_USEC_PER_SEC / rate : now_us;
}

static bool has_sent_all(const struct driver *driver)
{
    int64_t max_orders = driver->run->plan->max_orders;
    return max_orders > 0 && driver->arrivals >= max_orders;
}

static bool is_arrival_due(const struct driver *driver, int64_t now_us)
{
    int64_t arrival_us = next_arrival_us(driver, now_us);
    return !has_sent_all(driver) && arrival_us <= now_us && arrival_us < driver->stop_us;
}

static void admit(struct driver *driver)
{
    while (driver->open_visits < driver->run->plan->concurrency) {
        int64_t now_us = g_get_monotonic_time();
        if (!is_arrival_due(driver, now_us))
            return;
        visit_begin_step(visit_open(driver->run), STEP_SUBMIT, next_arrival_us(driver, now_us));
        driver->open_visits++;
        driver->arrivals++;
    }
}

static void count_unsent(struct tally *tally, int64_t waited_us)
{
    tally->unsent++;
    histogram_add(&tally->steps[STEP_SUBMIT].latency, waited_us);
}

static void stop(struct driver *driver, int64_t now_us)
{
    struct tally *tally = driver->tally;
    driver->is_stopped = true;
    driver->stop_us = MIN(driver->stop_us, now_us);
    for (; tally->rate > 0 && is_arrival_due(driver, now_us); driver->arrivals++)
        count_unsent(tally, now_us - next_arrival_us(driver, now_us));
}

static bool is_out_of_time(const struct driver *driver, const struct visit *visit)
{
    /* A withdrawal is the last resort, so it keeps trying for as long as the run lasts. */
    bool is_last_resort = visit->attempt.step == STEP_WITHDRAW;
    int64_t since_us = is_last_resort ? MAX(visit->begun_us, driver->stop_us) : visit->begun_us;
    return visit->call.answered_us - since_us >= PATIENCE * driver->run->plan->timeout_ms * MS_US;
}

/* Under the contract's name for an answer: FAILED_PRECONDITION's reason, else the code. */
static void count_outcome(json_t *outcomes, const struct status *answer)
{
    bool has_reason = answer->code == CODE_FAILED_PRECONDITION && *answer->reason;
    const char *name = has_reason ? answer->reason : code_name(answer->code);
    json_t *count = json_object_get(outcomes, name);
    if (count)
        json_integer_set(count, json_integer_value(count) + 1);
    else
        json_object_set_new(outcomes, name, json_integer(1));
}

static void record(struct driver *driver, const struct visit *visit, bool is_last_try)
{
    const struct status *answer = &visit->call.status;
    struct run *run = driver->run;
    struct tally *tally = driver->tally;
    bool is_ok = answer->code == CODE_OK;
    bool is_refusal = answer->code == CODE_FAILED_PRECONDITION;
    bool ends_submit = is_last_try && visit->attempt.step == STEP_SUBMIT;
    int64_t latency_us = visit->call.answered_us - visit->intended_us;
    /* A hook that refuses every buyer must not pass for a deployment that keeps up. */
    if (visit->attempt.step == STEP_SUBMIT)
        is_refusal = text_equal(answer->reason, "OUT_OF_STOCK") ||
                     (run->plan->per_customer > 0 && text_equal(answer->reason, "LIMIT_REACHED"));
    if (!is_ok && !is_refusal && run->first_error.code == CODE_OK)
        run->first_error = *answer;
    if (ends_submit) {
        run->total_orders += is_ok;
        timeline_add(&run->timeline, visit->call.answered_us, latency_us, is_ok);
    }
    if (visit->call.answered_us < driver->measure_us)
        return;

    struct step_tally *step = &tally->steps[visit->attempt.step];
    count_outcome(step->outcomes, answer);
    if (is_last_try)
        histogram_add(&step->latency, latency_us);
    if (is_last_try && rules_decides_order(run->plan, visit->attempt.step, is_ok)) {
        tally->orders += is_ok;
        tally->refusals += is_refusal && ends_submit;
        tally->failures += !is_ok && !(is_refusal && ends_submit);
        driver->last_order_us = MAX(driver->last_order_us, visit->call.answered_us);
    }
}

static int compare_retry_times(const void *a, const void *b, void *unused)
{
    (void)unused;
    int64_t a_us = ((const struct visit *)a)->retry_at_us;
    int64_t b_us = ((const struct visit *)b)->retry_at_us;
    return (a_us > b_us) - (a_us < b_us);
}

static void end_visit(struct driver *driver, struct visit *visit, enum fate fate)
{
    driver->run->fates[fate]++;
    visit_close(visit, fate);
    driver->open_visits--;
}

static int64_t choose_pause_ms(const struct driver *driver, struct visit *visit)
{
    if (driver->run->plan->is_impatient && visit->call.status.code == CODE_RESOURCE_EXHAUSTED)
        return 0;
    int64_t pause_ms = backoff_next_ms(&visit->backoff);
    return CLAMP(visit->call.retry_after_ms, pause_ms, MINUTE_MS);
}

static void handle_answer(struct driver *driver, struct visit *visit)
{
    visit->attempt.is_out_of_time = is_out_of_time(driver, visit);
    struct move move = rules_next_move(visit->attempt, &visit->call.status);
    visit->has_entered |= visit->call.retry_after_ms == 0;
    if (!visit->has_entered && move.step == STEP_WITHDRAW)
        move = (struct move){FATE_UNTOUCHED};
    bool is_retry = move.fate == FATE_OPEN && move.step == visit->attempt.step;
    record(driver, visit, !is_retry);
    if (is_retry) {
        visit->retry_at_us = visit->call.answered_us + choose_pause_ms(driver, visit) * MS_US;
        g_sequence_insert_sorted(driver->pausing, visit, compare_retry_times, NULL);
    } else if (move.fate == FATE_OPEN) {
        visit_begin_step(visit, move.step, g_get_monotonic_time());
    } else {
        end_visit(driver, visit, move.fate);
    }
}

/* Once the time is up, buyers who were only ever turned away go home. They have stored nothing, and
 * waiting for their turns would add idle seconds to the run. */
static void dismiss_turned_away(struct driver *driver, int64_t now_us)
{
    GSequenceIter *next = g_sequence_get_begin_iter(driver->pausing);
    while (!g_sequence_iter_is_end(next)) {
        GSequenceIter *place = next;
        struct visit *visit = g_sequence_get(place);
        next = g_sequence_iter_next(place);
        if (visit->has_entered)
            continue;
        g_sequence_remove(place);
        count_unsent(driver->tally, now_us - visit->intended_us);
        end_visit(driver, visit, FATE_UNTOUCHED);
    }
}

/* Returns when the next retry is due. */
static int64_t send_retries(struct driver *driver, int64_t now_us)
{
    while (!g_sequence_is_empty(driver->pausing)) {
        GSequenceIter *first = g_sequence_get_begin_iter(driver->pausing);
        struct visit *visit = g_sequence_get(first);
        if (visit->retry_at_us > now_us)
            return visit->retry_at_us;
        g_sequence_remove(first);
        visit_retry(visit);
    }
    return INT64_MAX;
}

static void show_progress(const struct driver *driver, int64_t now_us)
{
    const struct timeline *timeline = &driver->run->timeline;
    int64_t latest = (now_us - timeline->origin_us) / timeline->slice_us - 1;
    static const struct slice silence;
    const struct slice *slice =
        latest >= 0 && latest < timeline->count ? &timeline->slices[latest] : &silence;
    const char *phase = now_us < driver->measure_us ? "warming up" : "measuring";
    driver->run->plan->show_progress("%s %.0fs: %.0f answers/s, p99 %.1f ms, %" PRId64
                                     " in flight, %" PRId64 " orders",
                                     driver->is_stopped ? "finishing" : phase,
                                     (double)(now_us - timeline->origin_us) / G_USEC_PER_SEC,
                                     timeline_per_second(timeline, slice->latency.count),
                                     histogram_quantile_ms(&slice->latency, 0.99),
                                     driver->open_visits, driver->run->total_orders);
}

/* Does what the clock asks for, and returns when it next will. */
static int64_t keep_time(struct driver *driver)
{
    int64_t now_us = g_get_monotonic_time();
    if (!driver->is_stopped) {
        admit(driver);
        if (now_us >= driver->stop_us || has_sent_all(driver) ||
            driver->run->plan->is_interrupted())
            stop(driver, now_us);
    }
    if (now_us >= driver->progress_us) {
        show_progress(driver, now_us);
        driver->progress_us = now_us + PROGRESS_PERIOD_US;
    }
    if (driver->is_stopped && !has_sent_all(driver))
        dismiss_turned_away(driver, now_us);
    int64_t retry_us = send_retries(driver, now_us);
    int64_t wake_us = MIN(retry_us, driver->progress_us);
    if (driver->is_stopped)
        return driver->open_visits > 0 ? wake_us : now_us;
    if (driver->open_visits < driver->run->plan->concurrency)
        wake_us = MIN(wake_us, next_arrival_us(driver, now_us));
    return MIN(wake_us, driver->stop_us);
}

struct tally *driver_run(struct run *run, int64_t rate, int64_t warm_up_ms)
{
    const struct load_plan *plan = run->plan;
    struct tally *tally = ARENA_NEW(run->arena, struct tally);
    *tally = (struct tally){rate, g_get_real_time() / MS_US + warm_up_ms};
    for (enum step step = 0; step < STEP_COUNT; step++)
        tally->steps[step].outcomes = json_adopt(run->arena, json_object());
    struct driver driver = {run, tally, .pausing = g_sequence_new(NULL)};
    driver.start_us = g_get_monotonic_time();
    driver.measure_us = driver.start_us + warm_up_ms * MS_US;
    driver.stop_us = driver.measure_us + plan->duration_ms * MS_US;

    for (GQueue answered = G_QUEUE_INIT; !driver.is_stopped || driver.open_visits > 0;) {
        burst_begin();
        for (GList *link = NULL; (link = g_queue_pop_head_link(&answered));)
            handle_answer(&driver, link->data);
        int64_t wake_us = keep_time(&driver);
        burst_end();
        answered = channel_wait(run->channel, wake_us);
    }
    int64_t end_us = MAX(driver.stop_us, driver.last_order_us);
    tally->seconds = (double)MAX(end_us - driver.measure_us, 0) / G_USEC_PER_SEC;
    g_sequence_free(driver.pausing);
    return tally;
}
