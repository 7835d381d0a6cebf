/* Where a call enters the order service. One that changes an order becomes a command, and goes to
 * the flow. The others go to a desk, which answers them; the last argument is how many orders, or
 * other keys, the call adds to a batch. */

#include "proto/contract/access.h"
#include "proto/contract/fields.h"
#include "services/order/flow/flow.h"
#include "services/order/requests.h"

static struct order_service *service_of(Ls__OrderService_Service *generated)
{
    return CONTAINER_OF(generated, struct order_service, generated);
}

static void change(Ls__OrderService_Service *service, struct rpc_call *call, request_reader *read)
{
    struct command command;
    struct status fault;
    if (!read(&call->arena, call->request, &command, &fault)) {
        rpc_fail(call, &fault);
        return;
    }
    command.actor = call->caller.name;
    flow_start(service_of(service), call, &command);
}

static void on_submit(Ls__OrderService_Service *service,
                      G_GNUC_UNUSED const Ls__SubmitRequest *request,
                      G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    change(service, call, read_submit);
}

static void on_pay(Ls__OrderService_Service *service, G_GNUC_UNUSED const Ls__PayRequest *request,
                   G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    change(service, call, read_pay);
}

static void on_extend(Ls__OrderService_Service *service,
                      G_GNUC_UNUSED const Ls__ExtendRequest *request,
                      G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    change(service, call, read_extend);
}

static void on_confirm(Ls__OrderService_Service *service,
                       G_GNUC_UNUSED const Ls__ConfirmRequest *request,
                       G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    change(service, call, read_confirm);
}

static void on_cancel(Ls__OrderService_Service *service,
                      G_GNUC_UNUSED const Ls__CancelRequest *request,
                      G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    change(service, call, read_cancel);
}

static void on_amend(Ls__OrderService_Service *service,
                     G_GNUC_UNUSED const Ls__AmendRequest *request,
                     G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    change(service, call, read_amend);
}

static void on_ship(Ls__OrderService_Service *service, G_GNUC_UNUSED const Ls__ShipRequest *request,
                    G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    change(service, call, read_ship);
}

static void on_return(Ls__OrderService_Service *service,
                      G_GNUC_UNUSED const Ls__ReturnRequest *request,
                      G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    change(service, call, read_return);
}

static void on_history(Ls__OrderService_Service *service, const Ls__OrderHistoryRequest *request,
                       G_GNUC_UNUSED Ls__OrderHistoryResponse_Closure done, void *call)
{
    struct status fault;
    desk_take_if(field_validate_id("order_id", request->order_id, &fault), &fault,
                 service_of(service)->browse, &order_history_step, call, 1);
}

static void on_get(Ls__OrderService_Service *service, const Ls__GetOrderRequest *request,
                   G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    struct status fault;
    desk_take_if(field_validate_id("order_id", request->order_id, &fault), &fault,
                 service_of(service)->read, &order_get_step, call, 1);
}

static void on_list(Ls__OrderService_Service *service, const Ls__ListOrdersRequest *request,
                    G_GNUC_UNUSED Ls__ListOrdersResponse_Closure done, void *call)
{
    struct status fault;
    const char *role = ((struct rpc_call *)call)->caller.role;
    desk_take_if(access_require_customer(role, request->customer_id, &fault) &&
                     validate_list(request, &fault),
                 &fault, service_of(service)->browse, &order_list_step, call, 1);
}

static void on_resolve(Ls__OrderService_Service *service, const Ls__ResolveRequest *request,
                       G_GNUC_UNUSED Ls__ResolveResponse_Closure done, void *call)
{
    struct status fault;
    desk_take_if(validate_resolve(request, &fault), &fault, service_of(service)->resolve,
                 &resolve_step, call, request->n_order_ids);
}

static void on_events(Ls__OrderService_Service *service,
                      G_GNUC_UNUSED const Rpc__EventsRequest *request,
                      G_GNUC_UNUSED Ls__OrderEventsResponse_Closure done, void *call)
{
    feed_take_call(service_of(service)->feed, call);
}

static void on_bookmark(Ls__OrderService_Service *service,
                        G_GNUC_UNUSED const Rpc__BookmarkRequest *request,
                        G_GNUC_UNUSED Rpc__BookmarkResponse_Closure done, void *call)
{
    feed_take_bookmark(service_of(service)->feed, service_of(service)->change, call);
}

static void on_whoami(G_GNUC_UNUSED Ls__OrderService_Service *service,
                      G_GNUC_UNUSED const Ls__WhoamiRequest *request,
                      G_GNUC_UNUSED Ls__Caller_Closure done, void *call)
{
    access_answer_whoami(call);
}

static void on_stats(Ls__OrderService_Service *service,
                     G_GNUC_UNUSED const Ls__StatsRequest *request,
                     G_GNUC_UNUSED Ls__OrderStats_Closure done, void *call)
{
    desk_take_call(service_of(service)->read, &order_stats_step, call, 1);
}

const Ls__OrderService_Service order_handlers = LS__ORDER_SERVICE__INIT(on_);
