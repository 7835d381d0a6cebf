/* Where a call enters the stock service. Each handler validates its request and hands the call to
 * a desk, which runs one of the steps in steps/ and answers it. The last argument is how many
 * orders, or other keys, the call adds to a batch. */

#include "lib/runtime/recovery.h"
#include "proto/contract/access.h"
#include "proto/contract/fields.h"
#include "services/stock/service.h"
#include "services/stock/validate.h"

static struct stock_service *service_of(Ls__StockService_Service *generated)
{
    return CONTAINER_OF(generated, struct stock_service, generated);
}

static void take_lock(void *desk, struct rpc_call *call)
{
    desk_take_call(desk, &lock_step, call, ((const Ls__LockRequest *)call->request)->n_orders);
}

static void on_lock(Ls__StockService_Service *service, const Ls__LockRequest *request,
                    G_GNUC_UNUSED Ls__LockResponse_Closure done, void *call)
{
    struct status fault;
    if (validate_lock(request, &fault))
        recovery_admit(service_of(service)->read, call, request->recovery, take_lock,
                       service_of(service)->lock);
    else
        rpc_fail(call, &fault);
}

static void take_settle(void *desk, struct rpc_call *call)
{
    const Ls__SettleRequest *request = call->request;
    desk_take_call(desk, &settle_step, call, request->n_orders + request->n_statements);
}

static void on_settle(Ls__StockService_Service *service, const Ls__SettleRequest *request,
                      G_GNUC_UNUSED Ls__SettleResponse_Closure done, void *call)
{
    struct status fault;
    if (validate_settle(request, &fault))
        recovery_admit(service_of(service)->read, call, request->recovery, take_settle,
                       service_of(service)->settle);
    else
        rpc_fail(call, &fault);
}

static void on_locate(Ls__StockService_Service *service, const Ls__LocateRequest *request,
                      G_GNUC_UNUSED Ls__LocateResponse_Closure done, void *call)
{
    struct status fault;
    desk_take_if(validate_locate(request, &fault), &fault, service_of(service)->read, &locate_step,
                 call, 1);
}

static void on_count(Ls__StockService_Service *service, const Ls__CountRequest *request,
                     G_GNUC_UNUSED Ls__CountResponse_Closure done, void *call)
{
    struct status fault;
    desk_take_if(validate_count(request, &fault), &fault, service_of(service)->change, &count_step,
                 call, 1);
}

static void on_adjust(Ls__StockService_Service *service, const Ls__AdjustRequest *request,
                      G_GNUC_UNUSED Ls__Level_Closure done, void *call)
{
    struct status fault;
    desk_take_if(validate_adjust(request, &fault), &fault, service_of(service)->change,
                 &adjust_step, call, 1);
}

static void on_receive(Ls__StockService_Service *service, const Ls__ReceiveRequest *request,
                       G_GNUC_UNUSED Ls__ChangedLevels_Closure done, void *call)
{
    struct status fault;
    desk_take_if(validate_receive(request, &fault), &fault, service_of(service)->change,
                 &receive_step, call, 1);
}

static void on_transfer(Ls__StockService_Service *service, const Ls__TransferRequest *request,
                        G_GNUC_UNUSED Ls__ChangedLevels_Closure done, void *call)
{
    struct status fault;
    desk_take_if(validate_transfer(request, &fault), &fault, service_of(service)->change,
                 &transfer_step, call, 1);
}

static void on_remove(Ls__StockService_Service *service, const Ls__RemoveRequest *request,
                      G_GNUC_UNUSED Ls__ChangedLevels_Closure done, void *call)
{
    struct status fault;
    desk_take_if(validate_remove(request, &fault), &fault, service_of(service)->change,
                 &remove_step, call, 1);
}

static void on_set_rules(Ls__StockService_Service *service, const Ls__SetRulesRequest *request,
                         G_GNUC_UNUSED Ls__ChangedLevels_Closure done, void *call)
{
    struct status fault;
    desk_take_if(validate_set_rules(request, &fault), &fault, service_of(service)->change,
                 &set_rules_step, call, 1);
}

static void on_set_limit(Ls__StockService_Service *service, const Ls__SetLimitRequest *request,
                         G_GNUC_UNUSED Ls__Limit_Closure done, void *call)
{
    struct status fault;
    desk_take_if(validate_set_limit(request, &fault), &fault, service_of(service)->change,
                 &set_limit_step, call, 1);
}

static void on_set_warehouse(Ls__StockService_Service *service,
                             const Ls__SetWarehouseRequest *request,
                             G_GNUC_UNUSED Ls__Warehouse_Closure done, void *call)
{
    struct status fault;
    desk_take_if(validate_set_warehouse(request, &fault), &fault, service_of(service)->change,
                 &set_warehouse_step, call, 1);
}

static void on_repair(Ls__StockService_Service *service, const Ls__RepairRequest *request,
                      G_GNUC_UNUSED Ls__RepairResponse_Closure done, void *call)
{
    struct status fault;
    desk_take_if(field_validate_sku("sku", request->sku, &fault) &&
                     field_validate_optional_id("warehouse", request->warehouse, &fault),
                 &fault, service_of(service)->change, &repair_step, call, 1);
}

static void on_get(Ls__StockService_Service *service, const Ls__GetStockRequest *request,
                   G_GNUC_UNUSED Ls__GetStockResponse_Closure done, void *call)
{
    struct status fault;
    desk_take_if(validate_get(request, &fault), &fault, service_of(service)->read, &get_levels_step,
                 call, request->n_skus);
}

static void on_availability(Ls__StockService_Service *service,
                            const Ls__AvailabilityRequest *request,
                            G_GNUC_UNUSED Ls__AvailabilityResponse_Closure done, void *call)
{
    struct status fault;
    desk_take_if(validate_availability(request, &fault), &fault, service_of(service)->read,
                 &availability_step, call, request->n_skus);
}

static void on_get_reservation(Ls__StockService_Service *service,
                               const Ls__GetReservationRequest *request,
                               G_GNUC_UNUSED Ls__Reservation_Closure done, void *call)
{
    struct status fault;
    desk_take_if(field_validate_id("order_id", request->order_id, &fault), &fault,
                 service_of(service)->read, &get_reservation_step, call, 1);
}

static void on_list(Ls__StockService_Service *service, const Ls__ListStockRequest *request,
                    G_GNUC_UNUSED Ls__ListStockResponse_Closure done, void *call)
{
    struct status fault;
    desk_take_if(validate_prefix(request->prefix, &fault) &&
                     field_validate_optional_id("warehouse", request->warehouse, &fault),
                 &fault, service_of(service)->browse, &list_levels_step, call, 1);
}

static void on_list_warehouses(Ls__StockService_Service *service,
                               G_GNUC_UNUSED const Ls__ListWarehousesRequest *request,
                               G_GNUC_UNUSED Ls__ListWarehousesResponse_Closure done, void *call)
{
    desk_take_call(service_of(service)->browse, &list_warehouses_step, call, 1);
}

static void on_list_limits(Ls__StockService_Service *service,
                           G_GNUC_UNUSED const Ls__ListLimitsRequest *request,
                           G_GNUC_UNUSED Ls__ListLimitsResponse_Closure done, void *call)
{
    desk_take_call(service_of(service)->browse, &list_limits_step, call, 1);
}

static void on_list_reservations(Ls__StockService_Service *service,
                                 const Ls__ListReservationsRequest *request,
                                 G_GNUC_UNUSED Ls__ListReservationsResponse_Closure done,
                                 void *call)
{
    struct status fault;
    desk_take_if(!*request->sku || field_validate_sku("sku", request->sku, &fault), &fault,
                 service_of(service)->browse, &list_reservations_step, call, 1);
}

static void on_history(Ls__StockService_Service *service, const Ls__HistoryRequest *request,
                       G_GNUC_UNUSED Ls__HistoryResponse_Closure done, void *call)
{
    struct status fault;
    desk_take_if(field_validate_sku("sku", request->sku, &fault), &fault,
                 service_of(service)->browse, &history_step, call, 1);
}

static void on_verify(Ls__StockService_Service *service,
                      G_GNUC_UNUSED const Ls__VerifyRequest *request,
                      G_GNUC_UNUSED Ls__VerifyResponse_Closure done, void *call)
{
    desk_take_call(service_of(service)->inspect, &verify_step, call, 1);
}

static void on_events(Ls__StockService_Service *service,
                      G_GNUC_UNUSED const Rpc__EventsRequest *request,
                      G_GNUC_UNUSED Ls__StockEventsResponse_Closure done, void *call)
{
    feed_take_call(service_of(service)->feed, call);
}

static void on_bookmark(Ls__StockService_Service *service,
                        G_GNUC_UNUSED const Rpc__BookmarkRequest *request,
                        G_GNUC_UNUSED Rpc__BookmarkResponse_Closure done, void *call)
{
    feed_take_bookmark(service_of(service)->feed, service_of(service)->settle, call);
}

static void on_whoami(G_GNUC_UNUSED Ls__StockService_Service *service,
                      G_GNUC_UNUSED const Ls__WhoamiRequest *request,
                      G_GNUC_UNUSED Ls__Caller_Closure done, void *call)
{
    access_answer_whoami(call);
}

static void on_stats(Ls__StockService_Service *service,
                     G_GNUC_UNUSED const Ls__StatsRequest *request,
                     G_GNUC_UNUSED Ls__StockStats_Closure done, void *call)
{
    desk_take_call(service_of(service)->inspect, &stats_step, call, 1);
}

static void on_ping(Ls__StockService_Service *service, const Ls__PingRequest *request,
                    G_GNUC_UNUSED Ls__PingResponse_Closure done, void *call)
{
    const char *role = ((struct rpc_call *)call)->caller.role;
    if (request->is_worker && access_allows(role, service->base.descriptor, "Settle"))
        desk_take_call(service_of(service)->settle, &worker_ping_step, call, 1);
    else
        desk_take_call(service_of(service)->read, &ping_step, call, 1);
}

static void on_recover(Ls__StockService_Service *service,
                       G_GNUC_UNUSED const Rpc__RecoverRequest *request,
                       G_GNUC_UNUSED Rpc__Recovery_Closure done, void *call)
{
    recovery_take_call(service_of(service)->change, call);
}

const Ls__StockService_Service stock_handlers = LS__STOCK_SERVICE__INIT(on_);
