#include "services/load/visit.h"

#include "lib/base/clock.h"
#include "lockstock/v1/order.pb-c.h"
#include "services/load/names.h"

enum {
    RETRY_FIRST_MS = 100,
    RETRY_CAP_MS = 4000,
    /* Short, so that expiry works during the run. */
    WALK_AWAY_WINDOW_MS = 2000,
};

struct visit *visit_open(struct run *run)
{
    struct visit *visit = g_new(struct visit, 1);
    *visit = (struct visit){.call.arena = &visit->call_arena, .run = run};
    visit->basket = run->workload->next(run->workload, &visit->basket_arena);
    visit->order_id =
        names_order_id(&visit->basket_arena, run->plan->id_prefix, run->visit_count++);
    return visit;
}

static void send_request(struct visit *visit, const ProtobufCMessage *request)
{
    visit->call.deadline_ms = clock_now_ms() + visit->run->plan->timeout_ms;
    channel_send(visit->run->channel, request, &visit->call);
}

static void send_submit(struct visit *visit)
{
    const struct basket *basket = &visit->basket;
    Ls__SubmitRequest request = LS__SUBMIT_REQUEST__INIT;
    request.order_id = visit->order_id;
    request.customer_id = basket->customer_id;
    request.pay_window_ms =
        basket->intent == INTENT_WALK_AWAY ? WALK_AWAY_WINDOW_MS : visit->run->plan->pay_window_ms;
    request.n_lines = basket->line_count;
    request.lines = ARENA_ARRAY(&visit->call_arena, Ls__Line *, basket->line_count);
    for (size_t i = 0; i < basket->line_count; i++) {
        Ls__Line line = LS__LINE__INIT;
        line.sku = basket->lines[i].item->sku;
        line.quantity = basket->lines[i].quantity;
        line.unit_price = basket->lines[i].unit_price;
        request.lines[i] = arena_copy(&visit->call_arena, &line, sizeof line);
    }
    send_request(visit, &request.base);
}

static void send_step(struct visit *visit)
{
    arena_clear(&visit->call_arena);
    if (visit->attempt.step == STEP_SUBMIT) {
        send_submit(visit);
    } else if (visit->attempt.step == STEP_PAY) {
        Ls__PayRequest request = LS__PAY_REQUEST__INIT;
        request.order_id = visit->order_id;
        request.payment_id = visit->order_id;
        send_request(visit, &request.base);
    } else if (visit->attempt.step == STEP_SHIP) {
        Ls__ShipRequest request = LS__SHIP_REQUEST__INIT;
        request.order_id = visit->order_id;
        send_request(visit, &request.base);
    } else {
        Ls__CancelRequest request = LS__CANCEL_REQUEST__INIT;
        request.order_id = visit->order_id;
        request.reason = "load test";
        send_request(visit, &request.base);
    }
}

void visit_begin_step(struct visit *visit, enum step step, int64_t intended_us)
{
    visit->attempt = (struct attempt){visit->basket.intent, step};
    visit->backoff = (struct backoff){RETRY_FIRST_MS, RETRY_CAP_MS};
    visit->intended_us = intended_us;
    visit->begun_us = g_get_monotonic_time();
    send_step(visit);
}

void visit_retry(struct visit *visit)
{
    /* A call that was shed is over. Any other may still be on its way. */
    visit->attempt.has_stray_try |= visit->call.status.code != CODE_RESOURCE_EXHAUSTED;
    send_step(visit);
}

void visit_close(struct visit *visit, enum fate fate)
{
    struct run *run = visit->run;
    struct customer *customer = visit->basket.customer;
    if (customer && fate == FATE_HELD && customer->units++ == run->plan->per_customer)
        visit->basket.lines->item->customers_over_limit++;
    if (fate == FATE_UNKNOWN)
        g_ptr_array_add(run->ids_in_doubt, (void *)arena_text(run->arena, visit->order_id));
    for (size_t i = 0; i < visit->basket.line_count; i++) {
        const struct basket_line *line = &visit->basket.lines[i];
        if (fate == FATE_HELD)
            line->item->held += line->quantity;
        else if (fate == FATE_SHIPPED)
            line->item->shipped += line->quantity;
        else if (fate == FATE_UNKNOWN)
            line->item->in_doubt += line->quantity;
    }
    arena_clear(&visit->basket_arena);
    arena_clear(&visit->call_arena);
    g_free(visit);
}
