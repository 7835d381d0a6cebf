/* A client to copy: orders one unit through the generated stubs, with no gateway in between.
 *
 *     . .stack/env && lockstock-example-client ORDER_ID SKU */

#include "lib/rpc/client.h"
#include "lib/base/backoff.h"
#include "lib/base/clock.h"
#include "lockstock/v1/order.pb-c.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_TRIES = 5, TIMEOUT_MS = 5000 };

/* Sends the same request again while its outcome is unknown. */
static struct rpc_outcall submit(rpc_client *orders, struct arena *arena,
                                 const Ls__SubmitRequest *request)
{
    struct backoff backoff = {100, 2000};
    for (int tries = 1;; tries++) {
        struct rpc_outcall call = {.arena = arena, .deadline_ms = clock_now_ms() + TIMEOUT_MS};
        /* With no closure, the stub waits for the answer. */
        ls__order_service__submit(rpc_client_stub(orders), request, NULL, &call);
        if (!code_is_retryable(call.status.code) || tries == MAX_TRIES)
            return call;
        /* An overloaded service says when to come back. */
        clock_sleep_ms(rpc_outcall_retry_after_ms(&call) + backoff_next_ms(&backoff));
    }
}

static void report(const struct rpc_outcall *call)
{
    const Ls__Order *order = call->reply;
    if (order) {
        printf("%s costs %" PRId64 "; pay by %" PRId64 "\n", order->order_id, order->total,
               order->expires_at_ms);
        return;
    }
    printf("%s %s: %s\n", code_name(call->status.code), call->status.reason, call->status.message);
    const Ls__StockRefusal *refusal = rpc_outcall_details(call, &ls__stock_refusal__descriptor);
    for (size_t i = 0; refusal && i < refusal->n_shortages; i++)
        printf("%s has %" PRId64 " left\n", refusal->shortages[i]->sku,
               refusal->shortages[i]->available);
}

int main(int argc, char **argv)
{
    struct rpc_client_config config = {.service = &ls__order_service__descriptor,
                                       .urls = g_getenv("LOCKSTOCK_ORDER_URL"),
                                       .tokens = g_getenv("LOCKSTOCK_SHOP_TOKEN"),
                                       .tls.ca = g_getenv("LOCKSTOCK_TLS_CA")};
    if (argc != 3 || !config.urls) {
        (void)fprintf(stderr, "Usage: LOCKSTOCK_ORDER_URL=... %s ORDER_ID SKU\n", argv[0]);
        return 2;
    }
    struct status status;
    rpc_client *orders = rpc_client_open(&config, &status);
    if (!orders) {
        (void)fprintf(stderr, "LOCKSTOCK_ORDER_URL %s\n", status.message);
        return 2;
    }

    Ls__Line line = LS__LINE__INIT;
    line.sku = argv[2];
    line.quantity = 1;
    line.unit_price = 850;
    Ls__Line *lines[] = {&line};
    Ls__SubmitRequest request = LS__SUBMIT_REQUEST__INIT;
    request.order_id = argv[1];
    request.n_lines = 1;
    request.lines = lines;

    /* The reply lives in the arena. */
    struct arena arena = {0};
    struct rpc_outcall call = submit(orders, &arena, &request);
    report(&call);
    arena_clear(&arena);
    rpc_client_free(orders);
    return call.status.code == CODE_OK ? 0 : 1;
}
