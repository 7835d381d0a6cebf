/* A hook to copy: the shop's own step between locking the stock and saving the order. This one
 * refuses an order whose note is "coupon=EXPIRED", and approves any other.
 *
 *     LOCKSTOCK_HOOK_LISTEN=tcp://127.0.0.1:7420 lockstock-example-hook
 *     lockstock-order --hook-url tcp://127.0.0.1:7420 ...
 *
 * A hook that changes something, such as spending a coupon, must expect to be called twice for one
 * order, and must undo the change when `order-event-exchange` says that the order is void.
 *
 * An order whose `version` is above 1 is an Amend or a late payment's revival, as it would turn
 * out. Only approve or refuse it: the change may still fail, so do its work on its event. */

#include "lib/rpc/server.h"
#include "lockstock/v1/hook.pb-c.h"

#include <signal.h>
#include <stdio.h>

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

int main(int argc, char **argv)
{
    Ls__HookService_Service service = LS__HOOK_SERVICE__INIT(hook_);
    struct rpc_server_config config = {.url = g_getenv("LOCKSTOCK_HOOK_LISTEN"),
                                       .service = &service.base,
                                       .tokens = g_getenv("LOCKSTOCK_HOOK_TOKEN"),
                                       .max_in_flight = 1024,
                                       .tls.cert = g_getenv("LOCKSTOCK_TLS_CERT"),
                                       .tls.key = g_getenv("LOCKSTOCK_TLS_KEY")};
    if (argc != 1 || !config.url) {
        (void)fprintf(stderr, "Usage: LOCKSTOCK_HOOK_LISTEN=tcp://HOST:PORT %s\n", argv[0]);
        return 2;
    }
    /* Before the server's threads start, so that only `sigwait` sees these. */
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &endings, NULL);

    struct status status;
    rpc_server *server = rpc_server_start(&config, &status);
    if (!server) {
        (void)fprintf(stderr, "cannot start: %s\n", status.message);
        return 1;
    }
    (void)fputs("{\"message\":\"started\"}\n", stderr);
    int received = 0;
    sigwait(&endings, &received);
    rpc_server_drain(server);
    rpc_server_free(server);
    return 0;
}
