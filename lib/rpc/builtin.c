#include "lib/rpc/builtin.h"

#include "grpc/health/v1/health.pb-c.h"
#include "lib/rpc/reflection.h"

struct health_service {
    Rpc__Health_Service generated;
    const struct rpc_server_config *config;
    const atomic_bool *is_draining;
};

struct reflection_service {
    Rpc__Reflection_Service generated;
    const Rpc__DescribeResponse *description;
};

void rpc_prepare_health(struct rpc_call *call, const char *fault)
{
    Rpc__HealthCheckResponse reply = RPC__HEALTH_CHECK_RESPONSE__INIT;
    reply.status = fault ? RPC__HEALTH_CHECK_RESPONSE__SERVING_STATUS__NOT_SERVING
                         : RPC__HEALTH_CHECK_RESPONSE__SERVING_STATUS__SERVING;
    reply.cause = fault ? fault : "";
    rpc_prepare_reply(call, &reply.base);
}

static void health_check(Rpc__Health_Service *generated, const Rpc__HealthCheckRequest *request,
                         Rpc__HealthCheckResponse_Closure done, void *call)
{
    (void)done;
    const struct health_service *health = (struct health_service *)generated;
    const struct rpc_server_config *config = health->config;
    if (text_equal(request->service, HEALTH_LIVENESS)) {
        rpc_prepare_health(call, NULL);
    } else if (*request->service &&
               !text_equal(request->service, config->service->descriptor->name)) {
        struct status status;
        status_set(&status, CODE_NOT_FOUND, "this server has only %s",
                   config->service->descriptor->name);
        rpc_prepare_error(call, &status);
    } else if (*health->is_draining || !config->check_readiness) {
        rpc_prepare_health(call, *health->is_draining ? "the server is shutting down" : NULL);
    } else {
        config->check_readiness(config->readiness_context, call);
        return;
    }
    rpc_finish(call);
}

ProtobufCService *builtin_health(struct arena *arena, const struct rpc_server_config *config,
                                 const atomic_bool *is_draining)
{
    struct health_service *health = ARENA_NEW(arena, struct health_service);
    *health = (struct health_service){RPC__HEALTH__INIT(health_), config, is_draining};
    return &health->generated.base;
}

static void serve_describe(Rpc__Reflection_Service *generated, const Rpc__DescribeRequest *request,
                           Rpc__DescribeResponse_Closure done, void *call)
{
    (void)request;
    done(((struct reflection_service *)generated)->description, call);
}

ProtobufCService *builtin_reflection(struct arena *arena, const ProtobufCServiceDescriptor *own)
{
    const ProtobufCServiceDescriptor *services[] = {own, &rpc__health__descriptor,
                                                    &rpc__reflection__descriptor, NULL};
    struct reflection_service *reflection = ARENA_NEW(arena, struct reflection_service);
    *reflection = (struct reflection_service){RPC__REFLECTION__INIT(serve_),
                                              reflection_describe(arena, services)};
    return &reflection->generated.base;
}
