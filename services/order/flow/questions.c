/* The states in which one flow asks a peer by itself: HOOK, SETTLE and LOCATE. */

#include "lib/codec/decode.h"
#include "lockstock/v1/hook.pb-c.h"
#include "proto/contract/journal_codec.h"
#include "services/order/flow/states.h"
#include "services/order/wire.h"

struct question {
    struct rpc_outcall call;
    struct flow *flow;
    /* Of the preview that the hook sees. */
    int64_t version;
};

static struct question *new_question(struct flow *flow)
{
    struct question *question = ARENA_NEW(flow_arena(flow), struct question);
    *question = (struct question){
        {flow_arena(flow), flow->deadline_ms, .traceparent = flow->task.call->traceparent}, flow};
    return question;
}

/* HOOK: the shop may refuse the order, which it sees as it would be saved. */

static void on_hook_answer(const Ls__CheckResponse *approval, void *outcall)
{
    const struct question *question = CONTAINER_OF(outcall, struct question, call);
    struct status status = question->call.status;
    if (!approval && status.code != CODE_FAILED_PRECONDITION) {
        flow_fail_as_unknown(question->flow, "asking the hook", &status);
        return;
    }
    for (struct flow *each = question->flow; each; each = each->follower) {
        if (approval)
            each->command.findings.approved_version = question->version;
        else
            each->command.findings.obstacle =
                arena_text(flow_arena(each), *status.message ? status.message : "the hook refused");
    }
    flow_decide(question->flow);
}

void enter_hook(struct flow *flow, const struct order *preview)
{
    struct question *question = new_question(flow);
    question->version = preview->version;
    /* An Amend may be asked about many times, and its order be large. */
    struct arena scratch = {0};
    ls__hook_service__check(flow->service->hook, order_to_wire(&scratch, preview), on_hook_answer,
                            &question->call);
    arena_clear(&scratch);
}

/* SETTLE: a revival does the worker's job for its own order, so that it waits for no broker. */

static void on_settle_answer(const Ls__SettleResponse *reply, void *outcall)
{
    const struct question *question = CONTAINER_OF(outcall, struct question, call);
    struct flow *flow = question->flow;
    struct findings *findings = &flow->command.findings;
    struct status status = question->call.status;
    const Ls__SettleResult *result = reply && reply->n_results == 1 ? reply->results[0] : NULL;
    switch (result ? result->outcome : LS__SETTLE_RESULT__OUTCOME__OUTCOME_UNSPECIFIED) {
    case LS__SETTLE_RESULT__OUTCOME__CONTRADICTED:
    case LS__SETTLE_RESULT__OUTCOME__NO_RESERVATION:
        findings->obstacle = "its reservation contradicts its journal";
        break;
    case LS__SETTLE_RESULT__OUTCOME__SETTLED:
    case LS__SETTLE_RESULT__OUTCOME__UNCHANGED: {
        struct progress progress =
            progress_from_wire(flow_arena(flow), result->applied, result->holds, result->n_holds);
        findings->progress = arena_copy(flow_arena(flow), &progress, sizeof progress);
        break;
    }
    default:
        if (reply)
            status_set(&status, CODE_UNAVAILABLE, "another transaction holds a row");
        flow_fail_as_unknown(flow, "freeing the order's old stock", &status);
        return;
    }
    flow_decide(flow);
}

void enter_settle(struct flow *flow, Ls__Resolution *resolution)
{
    Ls__SettleRequest request = LS__SETTLE_REQUEST__INIT;
    request.orders = &resolution;
    request.n_orders = 1;
    ls__stock_service__settle(rpc_client_stub(flow->service->stock), &request, on_settle_answer,
                              &new_question(flow)->call);
}

/* LOCATE: goods can leave only from a level, and come back only to a warehouse. */

static void on_locate_answer(const Ls__LocateResponse *reply, void *outcall)
{
    const struct question *question = CONTAINER_OF(outcall, struct question, call);
    struct flow *flow = question->flow;
    struct status status = question->call.status;
    if (!reply) {
        flow_fail_as_unknown(flow, "looking for the warehouse", &status);
        return;
    }
    if (reply->n_unknown == 0) {
        flow->command.findings.are_places_known = true;
        flow_decide(flow);
        return;
    }
    const Ls__Place *place = reply->unknown[0];
    const char *more = reply->n_unknown > 1 ? ", among others" : "";
    if (*place->sku)
        status_refuse(&status, "UNKNOWN_LEVEL", "the warehouse \"%s\" has no level of %s%s",
                      place->warehouse, place->sku, more);
    else
        status_refuse(&status, "UNKNOWN_WAREHOUSE", "there is no warehouse \"%s\"%s",
                      place->warehouse, more);
    flow_fail(flow, &status, NULL);
}

void enter_locate(struct flow *flow, struct parts places)
{
    Ls__LocateRequest request = LS__LOCATE_REQUEST__INIT;
    request.n_places = places.count;
    request.places = ARENA_ARRAY(flow_arena(flow), Ls__Place *, places.count);
    for (size_t i = 0; i < places.count; i++) {
        request.places[i] = message_new(flow_arena(flow), &ls__place__descriptor);
        request.places[i]->sku = places.items[i].sku;
        request.places[i]->warehouse = places.items[i].warehouse;
    }
    ls__stock_service__locate(rpc_client_stub(flow->service->stock), &request, on_locate_answer,
                              &new_question(flow)->call);
}
