/* A request's call to a service: JSON to msgpack, the call, and back to JSON. Checkout comes first:
 * each service gets one listing at a time, polls are counted apart, and large JSON is left to a
 * thread of its own. */

#include "lib/base/clock.h"
#include "lib/rpc/trace.h"
#include "services/gateway/request.h"

enum {
    /* For each service, with the one in flight. */
    MAX_LISTINGS = 16,
    /* Beside other calls, a queue rests for this many times as long as its last listing took. */
    REST_FACTOR = 3,
    /* Each route may always have this much of the limit, so that no flood shuts out another. */
    RESERVED_FRACTION = 16,
};

static void take_step(struct request *request, void (*step)(struct request *), size_t json_size)
{
    request->next_step = step;
    if (json_size > SMALL_BODY_SIZE)
        mailbox_post(&request->connection->gateway->large, &request->link);
    else
        step(request);
}

void *call_work_on_large(void *context)
{
    struct gateway *gateway = context;
    while (!gateway->has_drained) {
        mailbox_wait(&gateway->large, INT64_MAX);
        GQueue requests = mailbox_take(&gateway->large);
        for (GList *link = NULL; (link = g_queue_pop_head_link(&requests));)
            ((struct request *)link->data)->next_step(link->data);
    }
    return NULL;
}

static void make_reply(struct request *request)
{
    long_poll_hear(&request->poll, &request->arena, &request->call);
    struct arena answer = request->call_arena;
    request->call_arena = (struct arena){0};
    request->reply = reply_from_call(&request->call_arena, &request->call);
    arena_clear(&answer);
    /* As JSON it can be six times as large. */
    struct status full;
    if (!connection_hold(request->connection, request->reply.body.size, &full)) {
        arena_clear(&request->call_arena);
        request->reply = reply_from_status(&request->call_arena, &full);
    }
    mailbox_post_soon(&request->connection->gateway->answered, &request->link);
}

static void on_answer(const ProtobufCMessage *unused, void *context)
{
    (void)unused;
    struct rpc_outcall *call = context;
    struct request *request = call->context;
    if (request->match.route->is_poll && request->connection->gateway->is_draining &&
        call->status.code == CODE_UNAVAILABLE)
        status_set(&call->status, CODE_UNAVAILABLE,
                   "the gateway is shutting down; send the same request again");
    /* A reply may be dropped: it is as if it were lost, and every write can be repeated. */
    if (!connection_hold(request->connection, call->envelope.size, &call->status))
        call->envelope = (struct bytes){0};
    take_step(request, make_reply, call->envelope.size);
}

static void send_call(struct request *request)
{
    const struct gateway *gateway = request->connection->gateway;
    const struct http_route *route = request->match.route;
    struct arena scratch = {0};
    struct bytes body = {request->body ? (const char *)request->body->data : "",
                         request->body_size};
    struct target target = request->target;
    int64_t wait_ms = long_poll_aim(&request->poll, &scratch, &target);
    struct bytes packed;
    bool is_bound =
        binding_pack(&scratch, &request->match, &target, request->headers.idempotency_key, body,
                     &packed, &request->call.status);
    arena_clear(&request->call_arena);
    request->call.deadline_ms = clock_now_ms() + gateway->call_timeout_ms + wait_ms;
    if (is_bound)
        rpc_client_send((route->is_poll ? gateway->feeds : gateway->backends)[route->backend],
                        arena_printf(&scratch, "%s/%s", route->service->name, route->method),
                        packed, on_answer, &request->call);
    else
        make_reply(request);
    arena_clear(&scratch);
}

static bool turn_away(const char *excess, struct status *status)
{
    return status_set(status, CODE_RESOURCE_EXHAUSTED,
                      "too many %s are in flight; pause, and send the same request again", excess);
}

void call_send_listings(struct gateway *gateway, int64_t now_ms)
{
    for (struct listings *each = gateway->listings; each < gateway->listings + BACKEND_COUNT;
         each++) {
        struct request *first = g_queue_peek_head(&each->queue);
        if (!first || each->sent_ms)
            continue;
        bool is_overdue = now_ms - first->begun_us / 1000 > gateway->call_timeout_ms / 2;
        if (!is_overdue && now_ms < each->rest_until_ms)
            continue;
        each->sent_ms = now_ms;
        each->has_met_other_calls = false;
        if (is_overdue) {
            turn_away("listings", &first->call.status);
            make_reply(first);
        } else {
            send_call(first);
        }
    }
}

static int64_t *in_flight(struct gateway *gateway, const struct http_route *route)
{
    return route->is_poll ? &gateway->polls_in_flight : &gateway->calls_in_flight;
}

static void suspend(struct request *request)
{
    connection_enter(request->connection, PHASE_CALLING);
    MHD_suspend_connection(request->connection->http);
}

static struct load *load_of(const struct request *request)
{
    return &request->connection->gateway->loads[request->match.route - http_routes];
}

static bool refuse(struct request *request, const char *excess)
{
    struct status status;
    turn_away(excess, &status);
    request_drop_buffers(request);
    request->reply = reply_from_status(&request->arena, &status);
    return false;
}

/* Returns whether it keeps the refusal back; see ADMISSION_PENALTY_MS. */
static bool refuse_with_turn(struct request *request)
{
    struct gateway *gateway = request->connection->gateway;
    int64_t wait_ms = admission_give_turn(load_of(request), g_get_monotonic_time());
    refuse(request, "calls");
    reply_set_pause(&request->arena, &request->reply, wait_ms);
    if (gateway->is_draining || wait_ms < ADMISSION_LAST_TURN_MS)
        return false;
    request->call.deadline_ms = clock_now_ms() + ADMISSION_PENALTY_MS;
    suspend(request);
    g_queue_push_tail_link(&gateway->penalised, &request->link);
    return true;
}

void call_end_penalties(struct gateway *gateway, int64_t now_ms)
{
    for (const struct request *first = NULL;
         (first = g_queue_peek_head(&gateway->penalised)) &&
         (first->call.deadline_ms <= now_ms || gateway->is_draining);) {
        g_queue_pop_head_link(&gateway->penalised);
        MHD_resume_connection(first->connection->http);
    }
}

bool call_begin(struct request *request)
{
    struct gateway *gateway = request->connection->gateway;
    const struct http_route *route = request->match.route;
    struct listings *listings = &gateway->listings[route->backend];
    if (route->is_listing && listings->queue.length >= MAX_LISTINGS)
        return refuse(request, "listings");
    /* Each poll keeps a connection, and checkout needs some too. */
    if (route->is_poll && gateway->polls_in_flight >= (gateway->max_connections + 1) / 2)
        return refuse(request, "polls");
    if (!route->is_poll && gateway->calls_in_flight >= gateway->max_calls &&
        (int64_t)load_of(request)->calls >= gateway->max_calls / RESERVED_FRACTION)
        return refuse_with_turn(request);
    const char *traceparent = request->headers.traceparent;
    request->call = (struct rpc_outcall){
        .arena = &request->call_arena,
        .token = headers_token(&request->headers),
        .traceparent = traceparent ? trace_accept(&request->arena, bytes_of(traceparent)) : NULL,
        .context = request,
    };
    ++*in_flight(gateway, route);
    load_of(request)->calls++;
    suspend(request);
    if (route->is_listing) {
        g_queue_push_tail(&listings->queue, request);
    } else if (route->is_poll) {
        request->poll = long_poll_begin(&request->target);
        send_call(request);
    } else {
        listings->has_met_other_calls = true;
        take_step(request, send_call, request->body_size);
    }
    return true;
}

void call_resume_answered(struct gateway *gateway)
{
    GQueue answered = mailbox_take(&gateway->answered);
    for (GList *link = NULL; (link = g_queue_pop_head_link(&answered));) {
        struct request *request = link->data;
        if (long_poll_goes_on(&request->poll) && !connection_has_hung_up(request->connection)) {
            send_call(request);
            continue;
        }
        struct listings *listings = &gateway->listings[request->match.route->backend];
        if (g_queue_remove(&listings->queue, request)) {
            int64_t now_ms = clock_now_ms();
            int64_t rest_ms = REST_FACTOR * (now_ms - listings->sent_ms);
            if (listings->has_met_other_calls && listings->queue.length > 0)
                listings->rest_until_ms = now_ms + MIN(rest_ms, gateway->call_timeout_ms / 4);
            listings->sent_ms = 0;
        }
        load_of(request)->calls--;
        admission_note_duration(load_of(request), g_get_monotonic_time() - request->begun_us);
        --*in_flight(gateway, request->match.route);
        MHD_resume_connection(request->connection->http);
    }
}
