/* Each handler checks its request and hands the call to a lane, which answers it. */

#include "proto/contract/fields.h"
#include "proto/contract/page.h"
#include "services/order/ledger.h"
#include "services/order/reads.h"
#include "services/order/resolve.h"
#include "services/order/submit.h"
#include "services/order/validate.h"

static struct order_service *service_of(Ls__OrderService_Service *generated)
{
    return (struct order_service *)generated;
}

static void change(Ls__OrderService_Service *generated, struct rpc_call *call,
                   struct command command)
{
    call->work = arena_copy(&call->arena, &command, sizeof command);
    lane_submit(service_of(generated)->change, call, ledger_step, 1);
}

static void on_submit(Ls__OrderService_Service *service, const Ls__SubmitRequest *request,
                      G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    struct status status;
    if (validate_submit(request, &status))
        submit_start(service_of(service), call);
    else
        rpc_fail(call, &status);
}

static void on_get(Ls__OrderService_Service *service, const Ls__GetOrderRequest *request,
                   G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    struct status status;
    if (field_check_id("order_id", request->order_id, &status))
        lane_submit(service_of(service)->read, call, order_get_step, 1);
    else
        rpc_fail(call, &status);
}

static void on_pay(Ls__OrderService_Service *service, const Ls__PayRequest *request,
                   G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    struct status status;
    if (validate_pay(request, &status))
        change(service, call,
               (struct command){COMMAND_PAY, request->order_id, .text = request->payment_id});
    else
        rpc_fail(call, &status);
}

static void on_extend(Ls__OrderService_Service *service, const Ls__ExtendRequest *request,
                      G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    struct status status;
    if (validate_extend(request, &status))
        change(
            service, call,
            (struct command){COMMAND_EXTEND, request->order_id, .time_ms = request->expires_at_ms});
    else
        rpc_fail(call, &status);
}

static void on_cancel(Ls__OrderService_Service *service, const Ls__CancelRequest *request,
                      G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    struct status status;
    if (validate_cancel(request, &status))
        change(service, call,
               (struct command){COMMAND_CANCEL, request->order_id, .text = request->reason});
    else
        rpc_fail(call, &status);
}

static void on_ship(Ls__OrderService_Service *service, const Ls__ShipRequest *request,
                    G_GNUC_UNUSED Ls__Order_Closure done, void *call)
{
    struct status status;
    if (validate_ship(request, &status))
        change(
            service, call,
            (struct command){COMMAND_SHIP, request->order_id, .time_ms = request->shipped_at_ms});
    else
        rpc_fail(call, &status);
}

static void on_list(Ls__OrderService_Service *service, const Ls__ListOrdersRequest *request,
                    G_GNUC_UNUSED Ls__ListOrdersResponse_Closure done, void *call)
{
    struct status status;
    if (field_check_optional_id("customer_id", request->customer_id, &status) &&
        page_attach(call, request->page_size, request->page_token, &status))
        lane_submit(service_of(service)->read, call, order_list_step, LANE_ALONE);
    else
        rpc_fail(call, &status);
}

static void on_resolve(Ls__OrderService_Service *service, const Ls__ResolveRequest *request,
                       G_GNUC_UNUSED Ls__ResolveResponse_Closure done, void *call)
{
    struct status status;
    if (field_check_ids("order_ids", request->order_ids, request->n_order_ids, LIMIT_KEYS, &status))
        lane_submit(service_of(service)->resolve, call, resolve_step, request->n_order_ids);
    else
        rpc_fail(call, &status);
}

static void on_stats(Ls__OrderService_Service *service,
                     G_GNUC_UNUSED const Ls__StatsRequest *request,
                     G_GNUC_UNUSED Ls__OrderStats_Closure done, void *call)
{
    lane_submit(service_of(service)->read, call, order_stats_step, 1);
}

const Ls__OrderService_Service order_handlers = LS__ORDER_SERVICE__INIT(on_);
