#include "proto/contract/access.h"

#include "lockstock/rpc/v1/reflection.pb-c.h"
#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"

enum {
    /* In the order of `token_roles`. */
    SHOP = 1 << 0,
    VIEWER = 1 << 1,
    SUPPORT = 1 << 2,
    WAREHOUSE = 1 << 3,
    ADMIN = 1 << 4,
    SERVICE = 1 << 5,
    SHOP_TOKEN = 1 << 6,

    SHOPS = SHOP | SHOP_TOKEN,
    STAFF = VIEWER | SUPPORT | WAREHOUSE | ADMIN,
};

struct grant {
    const char *method;
    unsigned roles;
};

static const struct grant order_grants[] = {
    {"Submit", SHOPS | ADMIN},
    {"Pay", SHOPS | SUPPORT | ADMIN},
    {"Get", SHOPS | STAFF},
    {"Extend", SHOPS | SUPPORT | ADMIN},
    {"Cancel", SHOPS | SUPPORT | ADMIN},
    {"Confirm", SHOP | SUPPORT | ADMIN},
    {"Amend", SHOP | SUPPORT | ADMIN},
    {"Ship", WAREHOUSE | ADMIN},
    {"Return", SUPPORT | WAREHOUSE | ADMIN},
    {"List", SHOP | STAFF},
    {"History", STAFF},
    {"Events", STAFF},
    {"Stats", STAFF},
    {"Bookmark", ADMIN},
    {"Whoami", SHOPS | STAFF},
    {0},
};

static const struct grant stock_grants[] = {
    {"Availability", SHOPS | STAFF},
    {"Get", SHOPS | STAFF},
    {"List", STAFF},
    {"ListWarehouses", STAFF},
    {"ListLimits", STAFF},
    {"GetReservation", STAFF},
    {"ListReservations", STAFF},
    {"History", STAFF},
    {"Events", STAFF},
    {"Locate", STAFF},
    {"Verify", STAFF},
    {"Stats", STAFF},
    {"Ping", STAFF},
    {"Count", WAREHOUSE | ADMIN},
    {"Adjust", WAREHOUSE | ADMIN},
    {"Receive", WAREHOUSE | ADMIN},
    {"Transfer", WAREHOUSE | ADMIN},
    {"Remove", ADMIN},
    {"SetRules", ADMIN},
    {"SetLimit", ADMIN},
    {"SetWarehouse", ADMIN},
    {"Repair", ADMIN},
    {"Bookmark", ADMIN},
    {"Whoami", SHOPS | STAFF},
    {0},
};

static const struct grant reflection_grants[] = {{"Describe", SHOPS | STAFF}, {0}};

static const struct {
    const ProtobufCServiceDescriptor *service;
    const struct grant *grants;
} services[] = {{&ls__order_service__descriptor, order_grants},
                {&ls__stock_service__descriptor, stock_grants},
                {&rpc__reflection__descriptor, reflection_grants}};

static unsigned bit_of(const char *role)
{
    for (unsigned i = 0; token_roles[i]; i++)
        if (text_equal(role, token_roles[i]))
            return 1U << i;
    return !*role ? SERVICE : text_equal(role, ROLE_SHOP_TOKEN) ? SHOP_TOKEN : 0;
}

bool access_allows(const char *role, const ProtobufCServiceDescriptor *service, const char *method)
{
    unsigned bit = bit_of(role);
    for (size_t i = 0; bit != SERVICE && i < G_N_ELEMENTS(services); i++)
        for (const struct grant *grant = services[i].grants;
             services[i].service == service && grant->method; grant++)
            if (text_equal(grant->method, method))
                return grant->roles & bit;
    return bit == SERVICE;
}

bool access_require_customer(const char *role, const char *customer_id, struct status *status)
{
    return *customer_id || bit_of(role) != SHOP ||
           status_set(status, CODE_PERMISSION_DENIED,
                      "the role shop may list orders only with a customer_id");
}

bool access_require_admin(const char *role, struct status *status)
{
    return (bit_of(role) & (ADMIN | SERVICE)) ||
           status_set(status, CODE_PERMISSION_DENIED,
                      "only the roles admin and service may set recovery");
}

static void add_methods(struct rpc_call *call, const ProtobufCServiceDescriptor *service,
                        GPtrArray *methods)
{
    for (unsigned i = 0; i < service->n_methods; i++)
        if (access_allows(call->caller.role, service, service->methods[i].name))
            g_ptr_array_add(methods,
                            (void *)arena_printf(&call->arena, "%s/%s", service->short_name,
                                                 service->methods[i].name));
}

void access_answer_whoami(struct rpc_call *call)
{
    GPtrArray *methods = arena_list(&call->arena);
    add_methods(call, &ls__order_service__descriptor, methods);
    add_methods(call, &ls__stock_service__descriptor, methods);
    Ls__Caller reply = LS__CALLER__INIT;
    reply.name = call->caller.name;
    reply.role = *call->caller.role ? call->caller.role : ROLE_SERVICE;
    reply.methods = (const char **)methods->pdata;
    reply.n_methods = methods->len;
    rpc_prepare_reply(call, &reply.base);
    rpc_finish(call);
}
