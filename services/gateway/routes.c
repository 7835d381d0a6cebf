#include "services/gateway/routes.h"

#include "grpc/health/v1/health.pb-c.h"
#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"

#define ORDER BACKEND_ORDER, &ls__order_service__descriptor
#define STOCK BACKEND_STOCK, &ls__stock_service__descriptor
#define HEALTH &rpc__health__descriptor

const struct http_route http_routes[] = {
    {"POST", "/v1/orders", "submitOrder", ORDER, "Submit", .key_field = "order_id"},
    {"GET", "/v1/orders", "listOrders", ORDER, "List", .is_listing = true},
    {"GET", "/v1/orders/{id}", "getOrder", ORDER, "Get", "order_id"},
    {"POST", "/v1/orders/{id}/pay", "payOrder", ORDER, "Pay", "order_id"},
    {"POST", "/v1/orders/{id}/confirm", "confirmOrder", ORDER, "Confirm", "order_id"},
    {"POST", "/v1/orders/{id}/amend", "amendOrder", ORDER, "Amend", "order_id", "change_id"},
    {"POST", "/v1/orders/{id}/extend", "extendOrder", ORDER, "Extend", "order_id"},
    {"POST", "/v1/orders/{id}/cancel", "cancelOrder", ORDER, "Cancel", "order_id"},
    {"POST", "/v1/orders/{id}/ship", "shipOrder", ORDER, "Ship", "order_id", "change_id"},
    {"POST", "/v1/orders/{id}/return", "returnOrder", ORDER, "Return", "order_id", "change_id"},
    {"GET", "/v1/orders/{id}/history", "getOrderHistory", ORDER, "History", "order_id",
     .is_listing = true},
    {"GET", "/v1/orders/{id}/reservation", "getReservation", STOCK, "GetReservation", "order_id"},
    {"GET", "/v1/stock", "listStock", STOCK, "List", .is_listing = true},
    {"GET", "/v1/stock/{sku}", "getStock", STOCK, "Get", "skus"},
    {"GET", "/v1/stock/{sku}/reservations", "listReservations", STOCK, "ListReservations", "sku",
     .is_listing = true},
    {"GET", "/v1/stock/{sku}/history", "getHistory", STOCK, "History", "sku", .is_listing = true},
    {"GET", "/v1/availability", "getAvailability", STOCK, "Availability"},
    {"GET", "/v1/warehouses", "listWarehouses", STOCK, "ListWarehouses", .is_listing = true},
    {"POST", "/v1/warehouses", "setWarehouse", STOCK, "SetWarehouse", .key_field = "change_id"},
    {"POST", "/v1/counts", "countStock", STOCK, "Count", .key_field = "change_id"},
    {"POST", "/v1/adjustments", "adjustStock", STOCK, "Adjust", .key_field = "change_id"},
    {"POST", "/v1/receipts", "receiveStock", STOCK, "Receive", .key_field = "change_id"},
    {"POST", "/v1/transfers", "transferStock", STOCK, "Transfer", .key_field = "change_id"},
    {"POST", "/v1/removals", "removeLevels", STOCK, "Remove", .key_field = "change_id"},
    {"POST", "/v1/rules", "setRules", STOCK, "SetRules", .key_field = "change_id"},
    {"POST", "/v1/limits", "setLimit", STOCK, "SetLimit", .key_field = "change_id"},
    {"GET", "/v1/limits", "listLimits", STOCK, "ListLimits", .is_listing = true},
    {"GET", "/v1/events/orders", "getOrderEvents", ORDER, "Events", .is_poll = true},
    {"GET", "/v1/events/stock", "getStockEvents", STOCK, "Events", .is_poll = true},
    {"GET", "/v1/whoami/order", "whoamiOrder", ORDER, "Whoami"},
    {"GET", "/v1/whoami/stock", "whoamiStock", STOCK, "Whoami"},
    {"GET", "/v1/stats/order", "getOrderStats", ORDER, "Stats"},
    {"GET", "/v1/stats/stock", "getStockStats", STOCK, "Stats"},
    {"GET", "/v1/health/order", "checkOrderHealth", BACKEND_ORDER, HEALTH, "Check"},
    {"GET", "/v1/health/stock", "checkStockHealth", BACKEND_STOCK, HEALTH, "Check"},
    {0},
};
G_STATIC_ASSERT(G_N_ELEMENTS(http_routes) <= MAX_ROUTES);

static bool matches_path(const char *pattern, const struct target *target, const char **argument)
{
    *argument = NULL;
    for (char **next = target->segments; *next; next++) {
        if (*pattern++ != '/')
            return false;
        const char *segment = *next;
        struct bytes wanted = {pattern, strcspn(pattern, "/")};
        if (*pattern == '{' && *segment)
            *argument = segment;
        else if (!bytes_equal(wanted, bytes_of(segment)))
            return false;
        pattern += wanted.size;
    }
    return !*pattern;
}

struct route_match routes_match(const char *verb, const struct target *target)
{
    struct route_match match = {0};
    for (const struct http_route *route = http_routes; route->verb; route++) {
        if (!matches_path(route->path, target, &match.argument))
            continue;
        if (text_equal(verb, route->verb)) {
            match.route = route;
            break;
        }
        if (match.allowed)
            match.allowed = "GET, HEAD, POST";
        else
            match.allowed = text_equal(route->verb, "GET") ? "GET, HEAD" : "POST";
    }
    return match;
}

const ProtobufCMethodDescriptor *routes_method(const struct http_route *route)
{
    return protobuf_c_service_descriptor_get_method_by_name(route->service, route->method);
}

bool routes_is_health(const struct http_route *route)
{
    return route->service == &rpc__health__descriptor;
}
