/* Where a call enters the order service. One that changes an order becomes a command, and goes to
 * the flow. The others go to a desk, which answers them; the last argument is how many orders, or
 * other keys, the call adds to a batch. */

#include "lib/runtime/recovery.h"
#include "proto/contract/access.h"
#include "proto/contract/fields.h"
#include "services/order/flow/flow.h"
#include "services/order/requests.h"

static struct order_service *service_of(Ls__OrderService_Service *generated)
{
    return CONTAINER_OF(generated, struct order_service, generated);
}

struct change {
    struct order_service *service;
    struct command command;
};

static void start_change(void *context, struct rpc_call *call)
{
    const struct change *change = context;
    flow_start(change->service, call, &change->command);
}

static void change(Ls__OrderService_Service *service, struct rpc_call *call, request_reader *read,
                   bool is_recovery)
{
    struct change *change = ARENA_NEW(&call->arena, struct change);
    struct status fault;
    if ((is_recovery && !access_require_admin(call->caller.role, &fault)) ||
        !read(&call->arena, call->request, &change->command, &fault)) {
        rpc_fail(call, &fault);
        return;
    }
    change->service = service_of(service);
    change->command.actor = call->caller.name;
    change->command.is_recovery = is_recovery;
    recovery_admit(change->service->read, call, is_recovery, start_change, change);
}

static void on_submit(Ls__OrderService_Service *service, const Ls__SubmitRequest *request,
                      G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    change(service, call, read_submit, request->recovery);
}

static void on_pay(Ls__OrderService_Service *service, const Ls__PayRequest *request,
                   G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    change(service, call, read_pay, request->recovery);
}

static void on_extend(Ls__OrderService_Service *service, const Ls__ExtendRequest *request,
                      G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    change(service, call, read_extend, request->recovery);
}

static void on_confirm(Ls__OrderService_Service *service, const Ls__ConfirmRequest *request,
                       G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    change(service, call, read_confirm, request->recovery);
}

static void on_cancel(Ls__OrderService_Service *service, const Ls__CancelRequest *request,
                      G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    change(service, call, read_cancel, request->recovery);
}

static void on_amend(Ls__OrderService_Service *service, const Ls__AmendRequest *request,
                     G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    change(service, call, read_amend, request->recovery);
}

static void on_ship(Ls__OrderService_Service *service, const Ls__ShipRequest *request,
                    G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    change(service, call, read_ship, request->recovery);
}

static void on_return(Ls__OrderService_Service *service, const Ls__ReturnRequest *request,
                      G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    change(service, call, read_return, request->recovery);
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

static void take_resolve(void *desk, struct rpc_call *call)
{
    const Ls__ResolveRequest *request = call->request;
    desk_take_call(desk, &resolve_step, call, request->n_order_ids);
}

/* One of no orders is how a worker sees that it is in touch, which it stays while it waits. */
static void on_resolve(Ls__OrderService_Service *service, const Ls__ResolveRequest *request,
                       G_GNUC_UNUSED Ls__ResolveResponse_Closure done, void *call)
{
    struct status fault;
    if (!validate_resolve(request, &fault))
        rpc_fail(call, &fault);
    else if (request->n_order_ids == 0)
        take_resolve(service_of(service)->resolve, call);
    else
        recovery_admit(service_of(service)->read, call, request->recovery, take_resolve,
                       service_of(service)->resolve);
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

static void on_recover(Ls__OrderService_Service *service,
                       G_GNUC_UNUSED const Rpc__RecoverRequest *request,
                       G_GNUC_UNUSED Rpc__Recovery_Closure done, void *call)
{
    recovery_take_call(service_of(service)->change, call);
}

const Ls__OrderService_Service order_handlers = LS__ORDER_SERVICE__INIT(on_);
