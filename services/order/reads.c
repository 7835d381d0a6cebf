#include "services/order/reads.h"

#include "lib/outbox/outbox.h"
#include "services/order/store.h"

bool order_get_step(struct batch *batch)
{
    const char **ids = ARENA_ARRAY(batch->arena, const char *, batch->count);
    for (size_t i = 0; i < batch->count; i++)
        ids[i] = ((const Ls__GetOrderRequest *)batch->calls[i]->request)->order_id;
    GHashTable *found = arena_map(batch->arena);
    if (!order_store_read(batch->db, ids, batch->count, found))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        const struct order *order = g_hash_table_lookup(found, ids[i]);
        if (order) {
            rpc_prepare_reply(batch->calls[i], &order->view.base);
        } else {
            struct status status;
            status_set(&status, CODE_NOT_FOUND, "there is no order %s", ids[i]);
            rpc_prepare_error(batch->calls[i], &status);
        }
    }
    return true;
}

bool order_list_step(struct batch *batch)
{
    struct rpc_call *call = batch->calls[0];
    Ls__ListOrdersResponse reply = LS__LIST_ORDERS_RESPONSE__INIT;
    if (!order_store_list(batch->db, call->request, call->work, &reply))
        return false;
    rpc_prepare_reply(call, &reply.base);
    return true;
}

bool order_stats_step(struct batch *batch)
{
    Ls__OutboxStats outbox = LS__OUTBOX_STATS__INIT;
    Ls__OrderStats reply = LS__ORDER_STATS__INIT;
    reply.outbox = &outbox;
    if (!order_store_measure(batch->db, &reply) ||
        !outbox_measure(batch->db, &outbox.depth, &outbox.age_ms))
        return false;
    for (size_t i = 0; i < batch->count; i++)
        rpc_prepare_reply(batch->calls[i], &reply.base);
    return true;
}
