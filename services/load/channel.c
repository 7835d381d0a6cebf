#include "services/load/channel.h"

#include "lib/base/backoff.h"
#include "lib/base/clock.h"
#include "lib/codec/encode.h"
#include "lib/codec/json.h"
#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"

#define ORDERS "lockstock.v1.OrderService/"
#define STOCK "lockstock.v1.StockService/"

enum { MAX_TRIES = 4, RETRY_FIRST_MS = 100, RETRY_CAP_MS = 1000 };

static const struct method {
    const ProtobufCMessageDescriptor *request_type;
    const char *name, *route;
} methods[] = {
    {&ls__submit_request__descriptor, ORDERS "Submit", "POST /v1/orders"},
    {&ls__pay_request__descriptor, ORDERS "Pay", "POST /v1/orders/{order_id}/pay"},
    {&ls__ship_request__descriptor, ORDERS "Ship", "POST /v1/orders/{order_id}/ship"},
    {&ls__cancel_request__descriptor, ORDERS "Cancel", "POST /v1/orders/{order_id}/cancel"},
    {&ls__get_order_request__descriptor, ORDERS "Get", "GET /v1/orders/{order_id}"},
    {&ls__count_request__descriptor, STOCK "Count", "POST /v1/counts"},
    {&ls__list_stock_request__descriptor, STOCK "List", "GET /v1/stock"},
    {&ls__set_limit_request__descriptor, STOCK "SetLimit", "POST /v1/limits"},
    {&ls__remove_request__descriptor, STOCK "Remove", "POST /v1/removals"},
    {&ls__history_request__descriptor, STOCK "History", "GET /v1/stock/{sku}/history"},
    {&ls__list_reservations_request__descriptor, STOCK "ListReservations",
     "GET /v1/stock/{sku}/reservations"},
    {&ls__stats_request__descriptor, STOCK "Stats", "GET /v1/stats/stock"},
};

struct channel *channel_open(struct arena *arena)
{
    struct channel *channel = ARENA_NEW(arena, struct channel);
    mailbox_open(&channel->answered);
    arena_adopt(arena, &channel->answered, (GDestroyNotify)mailbox_close);
    return channel;
}

void channel_finish(struct channel_call *call)
{
    /* Here, so that the wait in the mailbox is not blamed on the service. */
    call->answered_us = g_get_monotonic_time();
    mailbox_post_soon(&call->channel->answered, &call->link);
}

static void on_rpc_answer(const ProtobufCMessage *unused, void *context)
{
    (void)unused;
    struct rpc_outcall *outcall = context;
    struct channel_call *call = outcall->context;
    call->status = outcall->status;
    call->retry_after_ms = rpc_outcall_retry_after_ms(outcall);
    if (call->status.code == CODE_OK && call->wants_reply)
        call->reply = json_object_get(
            json_from_msgpack(call->arena, outcall->envelope, &call->status), "body");
    channel_finish(call);
}

void channel_send(struct channel *channel, const ProtobufCMessage *request,
                  struct channel_call *call)
{
    const struct method *method = methods;
    while (method->request_type != request->descriptor)
        method++;
    *call =
        (struct channel_call){call->arena, call->deadline_ms, call->wants_reply, channel, {call}};
    if (channel->gateway) {
        channel_send_http(call, method->route, request);
        return;
    }
    struct rpc_outcall *outcall = ARENA_NEW(call->arena, struct rpc_outcall);
    *outcall = (struct rpc_outcall){call->arena, call->deadline_ms, .context = call};
    struct encoder encoder;
    encoder_open(&encoder);
    encode_request(&encoder, request);
    rpc_client_send(g_str_has_prefix(method->name, STOCK) ? channel->stock : channel->orders,
                    method->name, encoder_bytes(&encoder), on_rpc_answer, outcall);
    encoder_close(&encoder);
}

GQueue channel_wait(struct channel *channel, int64_t until_us)
{
    if (channel->gateway)
        http_client_run(channel->gateway, until_us);
    else
        mailbox_wait(&channel->answered, until_us);
    return mailbox_take(&channel->answered);
}

/* Sends up to `most` of the calls that have no final answer yet, and waits. Returns how many. */
static size_t ask_open(struct channel *channel, const struct questions *questions,
                       struct channel_call *calls, size_t most, int64_t deadline_ms)
{
    size_t sent = 0;
    for (size_t i = 0; i < questions->count && sent < most; i++) {
        if (!code_is_retryable(calls[i].status.code))
            continue;
        calls[i].deadline_ms = deadline_ms;
        channel_send(channel, questions->requests[i], &calls[i]);
        sent++;
    }
    for (size_t answered = 0; answered < sent;)
        answered += channel_wait(channel, g_get_monotonic_time() + G_USEC_PER_SEC).length;
    return sent;
}

struct channel_call *channel_ask_all(struct channel *channel, struct arena *arena,
                                     const struct questions *questions, int64_t patience_ms)
{
    struct channel_call *calls = ARENA_ARRAY(arena, struct channel_call, questions->count);
    /* An arena each, because answers come on several threads. */
    for (size_t i = 0; i < questions->count; i++)
        calls[i] = (struct channel_call){
            arena_adopt(arena, ARENA_NEW(arena, struct arena), (GDestroyNotify)arena_clear),
            .wants_reply = questions->wants_replies, .status.code = CODE_UNAVAILABLE};
    struct backoff backoff = {RETRY_FIRST_MS, RETRY_CAP_MS};
    int64_t deadline_ms = clock_now_ms() + patience_ms;
    size_t open = questions->count;
    size_t most = open;
    for (int tries = 1;; tries++) {
        size_t sent = ask_open(channel, questions, calls, most, deadline_ms);
        size_t served = open;
        open = 0;
        for (size_t i = 0; i < questions->count; i++)
            open += code_is_retryable(calls[i].status.code);
        served -= open;
        if (served > 0) {
            /* A full server would refuse the excess again, and keep those refusals back. */
            most = served;
            tries = 0;
            backoff_reset(&backoff);
            deadline_ms = clock_now_ms() + patience_ms;
        }
        int64_t pause_ms = served == sent ? 0 : backoff_next_ms(&backoff);
        if (open == 0 || tries == MAX_TRIES || clock_now_ms() + pause_ms >= deadline_ms)
            break;
        clock_sleep_ms(pause_ms);
    }
    for (size_t i = 0; i < questions->count; i++)
        if (calls[i].status.code == CODE_OK && calls[i].wants_reply && !calls[i].reply)
            status_set(&calls[i].status, CODE_UNKNOWN, "cannot read the reply");
    return calls;
}

json_t *channel_ask(struct channel *channel, struct arena *arena, const ProtobufCMessage *request,
                    int64_t patience_ms, struct status *status)
{
    const struct channel_call *call =
        channel_ask_all(channel, arena, &(struct questions){&request, 1, true}, patience_ms);
    *status = call->status;
    return call->reply;
}
