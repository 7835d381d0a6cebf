#include "services/release-worker/worker.h"

#include "lib/base/backoff.h"
#include "lib/base/log.h"
#include "lib/base/ticker.h"
#include "lib/runtime/health.h"
#include "proto/contract/limits.h"
#include "proto/contract/topology.h"
#include "services/release-worker/contact.h"

enum {
    /* A message names up to 1,000 orders, and what is prefetched no other worker can take. */
    PREFETCH = 64,
    MAX_DEFERRED = 100000,
    MAX_ROUND_SIZE = 4 * 1024 * 1024,
    /* How long it waits for a message before it looks up to see whether it must stop. */
    RECEIVE_MS = 200,
    RETRY_FIRST_MS = 200,
    RETRY_CAP_MS = 5000,
    MAX_TURNS = 20,
    FEW_ORDERS = 64,
    MAX_REST_MS = 300,
    PARK_RETRY_MS = 10000,
    /* Longer than a round whose calls are slow. */
    TRUST_MS = 30000,
};

static const struct metric requeues_total = {"lockstock_requeues_total", METRIC_COUNTER,
                                             "Messages rejected with requeue."};
static const struct metric parked_total = {"lockstock_parked_total", METRIC_COUNTER,
                                           "Messages sent to the parked queue."};

struct worker {
    const struct mq_source *broker;
    const struct peers *peers;
    contact *contact;
    mq *consumer;
    ticker *ticker;
    struct backoff outage;
    /* The tags of messages with an order that cannot be decided now. They wait here, unacked, so
     * that the others go on meanwhile. */
    GArray *deferred;
    /* How many of those take up room in the present prefetch window. */
    unsigned deferred_in_window;
    int64_t requeue_at_ms;
    struct backoff deferral;
    /* After a failure, since each try during an alarm leaves the broker a connection. */
    int64_t park_again_at_ms;
};

static bool connect_consumer(worker *worker, struct status *status)
{
    worker->consumer = mq_open(worker->broker, status);
    bool is_up = worker->consumer && mq_consume(worker->consumer, RELEASE_QUEUE, PREFETCH, status);
    metric_set(&mq_broker_up, NO_LABELS, is_up);
    if (!is_up)
        return false;
    log_info("consuming", LOG_TEXT("queue", RELEASE_QUEUE));
    return true;
}

/* Waits for one message, and adds those that have arrived with it. */
static bool gather(worker *worker, struct round *round, struct status *status)
{
    while (round->checks->len < LIMIT_KEYS && round->arena.size < MAX_ROUND_SIZE) {
        struct mq_delivery delivery;
        int64_t timeout_ms = round->reminders->len == 0 ? RECEIVE_MS : 0;
        if (!mq_receive(worker->consumer, &round->arena, timeout_ms, &delivery, status))
            return false;
        if (delivery.tag == 0)
            break;
        round_add(round, &delivery);
    }
    return true;
}

/* Halving finds a damaged or busy row, so that it holds up no other order. That can take many
 * calls, and the broker would take a silent consumer for dead.
 *
 * A few orders that are too large for one call keep the database busy for long. Checkout comes
 * first, so the worker then rests between calls for as long as each has taken. */
static bool run_some(worker *worker, struct round *round, struct check *const *checks, size_t count,
                     bool is_heavy, struct status *status)
{
    int64_t started_ms = clock_now_ms();
    if (!mq_heartbeat(worker->consumer, status))
        return false;
    bool has_run = checks_run(worker->peers, &round->arena, checks, count, status);
    if (!has_run && !status_may_pass_with_fewer(status))
        return false;
    is_heavy |= !has_run && status_is_too_large(status) && count <= FEW_ORDERS;
    if (is_heavy)
        clock_sleep_ms(MIN(clock_now_ms() - started_ms, MAX_REST_MS));
    return has_run ||
           (run_some(worker, round, checks, count / 2, is_heavy, status) &&
            run_some(worker, round, checks + count / 2, count - count / 2, is_heavy, status));
}

/* A check that is still not done after its turns stays for the requeue, so that others get theirs.
 */
static bool run_checks(worker *worker, struct round *round, struct status *status)
{
    struct check **open = ARENA_ARRAY(&round->arena, struct check *, round->checks->len);
    for (int turn = 0; turn < MAX_TURNS; turn++) {
        size_t count = 0;
        for (unsigned i = 0; i < round->checks->len; i++) {
            struct check *check = round->checks->pdata[i];
            if (check->fate == (turn == 0 ? FATE_OPEN : FATE_AGAIN)) {
                check->fate = FATE_OPEN;
                open[count++] = check;
            }
        }
        for (size_t done = 0; done < count; done += LIMIT_KEYS)
            if (!run_some(worker, round, open + done, MIN(count - done, LIMIT_KEYS), false, status))
                return false;
        if (count == 0)
            break;
    }
    return true;
}

/* Parking is rare, and a broker's alarm would freeze a consumer that publishes. So it has a
 * connection of its own, for as long as it takes. */
static bool park(worker *worker, struct round *round)
{
    GArray *parked = round_parked(round);
    if (parked->len == 0 || clock_now_ms() < worker->park_again_at_ms)
        return parked->len == 0;
    struct mq_message *messages = (struct mq_message *)(void *)parked->data;
    struct status status;
    mq *publisher = mq_open(worker->broker, &status);
    bool is_parked = publisher && mq_publish(publisher, messages, parked->len, &status);
    mq_close(publisher);
    worker->park_again_at_ms = is_parked ? 0 : clock_now_ms() + PARK_RETRY_MS;
    metric_add(&parked_total, NO_LABELS, is_parked ? parked->len : 0);
    if (is_parked)
        log_error("parked", LOG_NUMBER("messages", parked->len),
                  LOG_TEXT("first_reason", messages[0].header_value));
    else
        log_warning("cannot park", LOG_TEXT("cause", status.message));
    return is_parked;
}

static void defer(worker *worker, uint64_t tag)
{
    if (worker->deferred->len == 0)
        worker->requeue_at_ms = clock_now_ms() + backoff_next_ms(&worker->deferral);
    g_array_append_val(worker->deferred, tag);
    worker->deferred_in_window++;
}

/* Deferred messages would fill the prefetch window, and no other would arrive. The requeue waits
 * until they stop coming, or it would put them in front of those others again. */
static bool make_room(worker *worker, struct status *status)
{
    if (worker->deferred_in_window < PREFETCH / 2)
        return true;
    worker->deferred_in_window = 0;
    if (worker->deferred->len < MAX_DEFERRED)
        worker->requeue_at_ms = MAX(worker->requeue_at_ms, clock_now_ms() + RETRY_FIRST_MS);
    return mq_consume(worker->consumer, RELEASE_QUEUE, PREFETCH, status);
}

static bool requeue_deferred(worker *worker, struct status *status)
{
    bool is_sent = true;
    for (unsigned i = 0; is_sent && i < worker->deferred->len; i++)
        is_sent =
            mq_requeue(worker->consumer, g_array_index(worker->deferred, uint64_t, i), status);
    metric_add(&requeues_total, NO_LABELS, worker->deferred->len);
    g_array_set_size(worker->deferred, 0);
    worker->deferred_in_window = 0;
    return is_sent;
}

/* Dying before an ack only repeats a check, which changes nothing the second time. */
static bool acknowledge(worker *worker, struct round *round, struct status *status)
{
    bool is_parked = park(worker, round);
    for (unsigned i = 0; i < round->reminders->len; i++) {
        const struct reminder *reminder = round->reminders->pdata[i];
        if (!reminder_is_finished(reminder, is_parked))
            defer(worker, reminder->delivery.tag);
        else if (!mq_ack(worker->consumer, reminder->delivery.tag, status))
            return false;
    }
    return true;
}

static bool work(worker *worker, struct round *round, struct status *status)
{
    if ((!worker->consumer && !connect_consumer(worker, status)) || !gather(worker, round, status))
        return false;
    bool is_checked = run_checks(worker, round, status);
    return acknowledge(worker, round, status) && is_checked && make_room(worker, status) &&
           (clock_now_ms() < worker->requeue_at_ms || requeue_deferred(worker, status));
}

/* Leaving the queue hands all that was prefetched to the workers that are not pausing. */
static void disconnect(worker *worker)
{
    struct status ignored;
    if (worker->consumer)
        requeue_deferred(worker, &ignored);
    mq_close(g_steal_pointer(&worker->consumer));
}

static struct pause tick(void *context)
{
    worker *worker = context;
    struct round round;
    struct status status;
    round_begin(&round);
    bool has_worked = work(worker, &round, &status);
    round_end(&round);
    health_report(contact_fault(worker->contact), has_worked ? TRUST_MS : 0);
    if (has_worked) {
        backoff_reset(&worker->outage);
        if (clock_now_ms() > worker->requeue_at_ms + RETRY_CAP_MS)
            backoff_reset(&worker->deferral);
        return pause_for(0);
    }
    log_warning("pausing", LOG_TEXT("cause", status.message),
                LOG_NUMBER("requeued", worker->deferred->len));
    disconnect(worker);
    return pause_for(backoff_next_ms(&worker->outage));
}

worker *worker_start(const struct mq_source *broker, const struct peers *peers)
{
    worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){
        .broker = broker,
        .peers = peers,
        .contact = contact_start(peers),
        .outage = {RETRY_FIRST_MS, RETRY_CAP_MS},
        .deferred = g_array_new(false, false, sizeof(uint64_t)),
        .deferral = {RETRY_FIRST_MS, RETRY_CAP_MS},
    };
    health_require("not consuming; the log says why it is pausing");
    checks_announce_metrics();
    metric_add(&requeues_total, NO_LABELS, 0);
    metric_add(&parked_total, NO_LABELS, 0);
    worker->ticker = ticker_start("worker", tick, worker);
    return worker;
}

void worker_free(worker *worker)
{
    ticker_free(worker->ticker);
    disconnect(worker);
    /* Only now, so that the messages in hand were finished; this ends a ping that hangs. */
    rpc_client_stop(worker->peers->order);
    rpc_client_stop(worker->peers->stock);
    contact_free(worker->contact);
    g_array_unref(worker->deferred);
    g_free(worker);
}
