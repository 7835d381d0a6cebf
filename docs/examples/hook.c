/* A hook to copy: the shop's own step between locking the stock and saving the order. This one
 * refuses an order whose note is "coupon=EXPIRED", and approves any other.
 *
 *     lockstock-example-hook --hook-listen tcp://127.0.0.1:7420
 *     lockstock-order --hook-url tcp://127.0.0.1:7420 ...
 *
 * A hook that changes something, such as spending a coupon, must expect to be called twice for one
 * order, and must undo the change when `order-event-exchange` says that the order is void. */

#include "lib/rpc/server.h"
#include "lib/runtime/common_settings.h"
#include "lib/runtime/process.h"
#include "lockstock/v1/hook.pb-c.h"

/* It must not block. For slow work, hand `done` and `call` to a thread and answer from there. */
static void hook_check(Ls__HookService_Service *service, const Ls__Order *order,
                       Ls__CheckResponse_Closure done, void *call)
{
    (void)service;
    if (text_equal(order->note, "coupon=EXPIRED")) {
        struct status refusal;
        status_refuse(&refusal, "COUPON_EXPIRED", "this coupon has expired");
        rpc_fail(call, &refusal);
        return;
    }
    Ls__CheckResponse approval = LS__CHECK_RESPONSE__INIT;
    done(&approval, call);
}

static bool run(void *context, struct status *status)
{
    const struct rpc_server_config *config = context;
    rpc_server *server = rpc_server_start(config, status);
    if (!server)
        return false;
    process_wait(config->url);
    rpc_server_drain(server);
    rpc_server_free(server);
    return true;
}

int main(int argc, char **argv)
{
    (void)argc;
    Ls__HookService_Service service = LS__HOOK_SERVICE__INIT(hook_);
    struct rpc_server_config config = {.service = &service.base, .max_in_flight = 1024};
    const struct setting settings[] = {
        setting_listen("hook-listen", "tcp://127.0.0.1:7420", &config.url),
        {"hook-token", SETTING_SECRET, &config.tokens, "TOKEN", "what the order service must send"},
        {0},
    };
    const struct program program = {"lockstock-example-hook",
                                    "Refuses orders with a dead coupon.",
                                    settings,
                                    run,
                                    &config,
                                    &config.tls};
    return process_main(&program, argv);
}
