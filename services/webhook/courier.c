#include "services/webhook/courier.h"

#include "lib/base/backoff.h"
#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/metrics.h"
#include "lib/codec/encode.h"
#include "lockstock/rpc/v1/feed.pb-c.h"
#include "services/webhook/backlog.h"
#include "services/webhook/lease.h"

enum {
    PAGE_SIZE = 1000,
    POST_SIZE = 100,
    POLL_MS = 5000,
    READ_TIMEOUT_MS = 5000,
    /* From one look at the lease and the lag to the next. */
    TICK_MS = 100,
    SHUTDOWN_GRACE_MS = 2000,
    CONTENT_TOO_LARGE = 413,
};

static const struct metric delivered_events = {"lockstock_webhook_events_total",
                                               METRIC_COUNTER,
                                               "Events that the receiver has accepted.",
                                               {"feed"}};
static const struct metric failures = {"lockstock_webhook_failures_total",
                                       METRIC_COUNTER,
                                       "Posts that the receiver has not accepted.",
                                       {"feed"}};
static const struct metric lag = {"lockstock_webhook_lag_seconds",
                                  METRIC_GAUGE,
                                  "Age of the oldest event that is known and not delivered.",
                                  {"feed"}};
static const struct metric gaps = {"lockstock_webhook_gaps_total",
                                   METRIC_COUNTER,
                                   "Times that the feed no longer had the bookmark's place.",
                                   {"feed"}};

struct courier {
    struct courier_config config;
    pthread_t thread;
    struct mailbox mailbox;
    /* 0 until the shutdown. */
    _Atomic int64_t stopped_ms;
    _Atomic bool is_in_touch;

    char *holder;
    struct lease lease;
    /* The events after the lease's place, as of this term of it. */
    struct backlog backlog;
    unsigned term;
    int64_t lag_known_ms;
    struct errand reading, posting;
    struct post post;
    bool cannot_read;
    struct backoff read_backoff, post_backoff;
};

static bool is_current(const courier *courier)
{
    return courier->term == courier->lease.term;
}

static bool may_go_on(const courier *courier)
{
    return !courier->stopped_ms && is_current(courier) && lease_is_held(&courier->lease);
}

static void report_lag(courier *courier)
{
    const struct backlog *backlog = &courier->backlog;
    int64_t lag_ms = 0;
    if (is_current(courier) && backlog->delivered < backlog->count) {
        lag_ms = g_get_real_time() / 1000 - backlog->events[backlog->delivered].at_ms;
        courier->lag_known_ms = clock_now_ms();
    } else if (clock_now_ms() < courier->lag_known_ms + SECOND_MS / 2) {
        /* Between two pages it has not caught up, and a 0 would reset an alert. */
        return;
    }
    metric_set(&lag, LABELS(courier->config.feed), (double)MAX(lag_ms, 0) / SECOND_MS);
}

/* Every wait is made of these, so that the lease is kept through all of them. */
static void wait_a_little(courier *courier)
{
    errands_collect(&courier->mailbox, clock_now_ms() + TICK_MS);
    lease_tend(&courier->lease);
    report_lag(courier);
    courier->is_in_touch = courier->lease.is_in_touch && !courier->cannot_read;
}

static void rest_until(courier *courier, int64_t until_ms)
{
    while (!courier->stopped_ms && is_current(courier) && clock_now_ms() < until_ms)
        wait_a_little(courier);
}

static void ask_for_events(courier *courier, size_t count, int64_t wait_ms, ProtobufCClosure done,
                           struct rpc_outcall *call)
{
    Rpc__EventsRequest request = RPC__EVENTS_REQUEST__INIT;
    request.after = courier->lease.place;
    request.page_size = (int32_t)count;
    request.wait_ms = wait_ms;
    rpc_client *service = courier->config.service;
    rpc_client_send(
        service, arena_printf(call->arena, "%s/Events", rpc_client_stub(service)->descriptor->name),
        encode_request_to_arena(call->arena, &request.base), done, call);
}

static void move_to(courier *courier, const char *cursor)
{
    g_strlcpy(courier->lease.place, cursor, LEASE_CURSOR_SIZE);
    backlog_clear(&courier->backlog);
}

static void read_page(courier *courier)
{
    const char *feed = courier->config.feed;
    int64_t wait_ms = courier->cannot_read ? 0 : POLL_MS;
    struct rpc_outcall *call = errand_begin(&courier->reading, wait_ms + READ_TIMEOUT_MS);
    ask_for_events(courier, PAGE_SIZE, wait_ms, errand_return, call);
    while (courier->reading.is_out && !courier->stopped_ms)
        wait_a_little(courier);
    if (courier->stopped_ms || !is_current(courier))
        return;

    courier->cannot_read = false;
    if (call->status.code == CODE_OK &&
        backlog_read(&courier->backlog, call->envelope, &call->status)) {
        backoff_reset(&courier->read_backoff);
        if (courier->backlog.count == 0)
            move_to(courier, courier->backlog.cursor);
    } else if (text_equal(call->status.reason, "CURSOR_EXPIRED") && *courier->lease.place) {
        log_error("events may have been missed; going on from the oldest that is kept",
                  LOG_TEXT("feed", feed), LOG_TEXT("reason", call->status.reason),
                  LOG_TEXT("cursor", courier->lease.place));
        metric_add(&gaps, LABELS(feed), 1);
        move_to(courier, "");
    } else {
        log_warning("cannot read the feed", LOG_TEXT("feed", feed),
                    LOG_TEXT("cause", call->status.message));
        courier->cannot_read = true;
        backlog_clear(&courier->backlog);
        rest_until(courier, clock_now_ms() + backoff_next_ms(&courier->read_backoff));
    }
    arena_clear(&courier->reading.arena);
}

static void on_posted(struct post *post)
{
    errand_return(NULL, &CONTAINER_OF(post, courier, post)->posting.call);
}

static bool post_once(courier *courier, size_t count)
{
    const struct rpc_outcall *call = errand_begin(&courier->posting, courier->config.timeout_ms);
    courier->post = (struct post){
        call->arena, backlog_post_id(call->arena, &courier->backlog, count),
        backlog_post_body(call->arena, &courier->backlog, count), call->deadline_ms, on_posted};
    poster_send(courier->config.poster, &courier->post);
    bool is_cancelled = false;
    while (courier->posting.is_out) {
        int64_t stopped_ms = courier->stopped_ms;
        if (!is_cancelled && (!lease_is_held(&courier->lease) ||
                              (stopped_ms && clock_now_ms() > stopped_ms + SHUTDOWN_GRACE_MS))) {
            poster_cancel(courier->config.poster);
            is_cancelled = true;
        }
        wait_a_little(courier);
    }
    return courier->post.status.code == CODE_OK;
}

static void post_page(courier *courier)
{
    const char *feed = courier->config.feed;
    struct backlog *backlog = &courier->backlog;
    size_t most = POST_SIZE;
    while (backlog->delivered < backlog->count && may_go_on(courier)) {
        size_t count = MIN(most, backlog->count - backlog->delivered);
        int64_t started_ms = clock_now_ms();
        if (post_once(courier, count)) {
            backlog->delivered += count;
            metric_add(&delivered_events, LABELS(feed), (double)count);
            backoff_reset(&courier->post_backoff);
            continue;
        }
        metric_add(&failures, LABELS(feed), 1);
        log_warning("a post failed", LOG_TEXT("feed", feed), LOG_NUMBER("events", count),
                    LOG_TEXT("cause", courier->post.status.message));
        if (courier->post.http_status == CONTENT_TOO_LARGE && count > 1) {
            most = count / 2;
            continue;
        }
        int64_t pause_ms = backoff_next_ms(&courier->post_backoff);
        rest_until(courier, MIN(clock_now_ms() + pause_ms, started_ms + MINUTE_MS - SECOND_MS));
    }
    if (is_current(courier) && backlog->delivered == backlog->count)
        move_to(courier, backlog->cursor);
}

/* A page has a cursor only for its end. Reading the delivered part again gives one for that, so
 * that the next holder repeats nothing. */
static void mark_delivered_part(courier *courier)
{
    const struct backlog *backlog = &courier->backlog;
    if (backlog->delivered == 0 || !is_current(courier) || !lease_is_held(&courier->lease))
        return;
    struct backlog part = {0};
    struct rpc_outcall call = {&part.arena, clock_now_ms() + SECOND_MS};
    ask_for_events(courier, backlog->delivered, 0, NULL, &call);
    if (call.status.code == CODE_OK && backlog_read(&part, call.envelope, &call.status) &&
        part.count > 0 && text_equal(part.events[0].id, backlog->events[0].id))
        move_to(courier, part.cursor);
    backlog_clear(&part);
}

static void *run(void *context)
{
    courier *courier = context;
    lease_tend(&courier->lease);
    while (!courier->stopped_ms) {
        if (!is_current(courier)) {
            backlog_clear(&courier->backlog);
            courier->term = courier->lease.term;
            courier->cannot_read = false;
        }
        if (!may_go_on(courier))
            wait_a_little(courier);
        else if (courier->backlog.count == 0)
            read_page(courier);
        else
            post_page(courier);
    }
    mark_delivered_part(courier);
    lease_close(&courier->lease);
    rpc_client_stop(courier->config.service);
    errand_close(&courier->reading);
    errand_close(&courier->posting);
    backlog_clear(&courier->backlog);
    return NULL;
}

courier *courier_start(const struct courier_config *config)
{
    courier *courier = g_new(struct courier, 1);
    const struct errand errand = {&courier->mailbox};
    char *holder = g_uuid_string_random();
    *courier =
        (struct courier){*config,
                         .holder = holder,
                         .lease = {config->service, config->feed, config->name, holder, errand},
                         .reading = errand,
                         .posting = errand,
                         .read_backoff = {TICK_MS, 2 * SECOND_MS},
                         .post_backoff = {SECOND_MS / 4, MINUTE_MS / 2}};
    mailbox_open(&courier->mailbox);
    metric_add(&delivered_events, LABELS(config->feed), 0);
    metric_add(&failures, LABELS(config->feed), 0);
    metric_add(&gaps, LABELS(config->feed), 0);
    metric_set(&lag, LABELS(config->feed), 0);
    courier->thread = thread_start(config->feed, run, courier);
    return courier;
}

bool courier_is_in_touch(const courier *courier)
{
    return courier->is_in_touch;
}

void courier_stop(courier *courier)
{
    courier->stopped_ms = clock_now_ms();
    mailbox_wake(&courier->mailbox);
}

void courier_free(courier *courier)
{
    pthread_join(courier->thread, NULL);
    mailbox_close(&courier->mailbox);
    g_free(courier->holder);
    g_free(courier);
}
