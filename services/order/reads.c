/* OrderService.Get, List and Stats. */

#include "lib/outbox/outbox.h"
#include "lib/runtime/recovery.h"
#include "proto/contract/cluster.h"
#include "services/order/service.h"
#include "services/order/store/clock.h"
#include "services/order/store/journal.h"
#include "services/order/store/lists.h"
#include "services/order/store/orders.h"
#include "services/order/wire.h"

static bool get(struct batch *batch)
{
    struct names ids = {ARENA_ARRAY(batch->arena, const char *, batch->count), batch->count};
    for (size_t i = 0; i < batch->count; i++)
        ids.items[i] = ((const Ls__GetOrderRequest *)batch_request(batch, i))->order_id;
    GHashTable *found = arena_map(batch->arena);
    if (!order_store_read(batch->db, ids, found))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        const struct order *order = g_hash_table_lookup(found, ids.items[i]);
        struct status status;
        if (!order) {
            status_set(&status, CODE_NOT_FOUND, "there is no order %s", ids.items[i]);
            rpc_prepare_error(batch->tasks[i]->call, &status);
        } else if (!batch_reply(batch, i, &order_to_wire(batch->arena, order)->base)) {
            return false;
        }
    }
    return true;
}

static bool fill_page(struct batch *batch, const Ls__ListOrdersRequest *request, struct page *page)
{
    struct order_filter filter = {(enum order_state)request->state,
                                  request->customer_id,
                                  request->warehouse,
                                  request->owing,
                                  request->created_from_ms,
                                  request->created_before_ms,
                                  request->oldest_first};
    if (!request->by_id)
        return order_store_list(batch->db, &filter, page);
    if (filter.state != ORDER_ABSENT || *filter.customer_id || *filter.warehouse ||
        filter.is_owing || filter.created_from_ms != 0 || filter.created_before_ms != 0 ||
        filter.is_oldest_first)
        return status_invalid(batch->status, "by_id takes no filter, and not oldest_first");
    return order_store_list_by_id(batch->db, page);
}

static bool list(struct batch *batch)
{
    const Ls__ListOrdersRequest *request = batch_request(batch, 0);
    struct page page;
    if (!page_read(batch->arena, request->page_size, request->page_token, &page, batch->status) ||
        !fill_page(batch, request, &page))
        return false;
    Ls__ListOrdersResponse reply = LS__LIST_ORDERS_RESPONSE__INIT;
    reply.n_orders = page.items->len;
    reply.orders = ARENA_ARRAY(batch->arena, Ls__Order *, reply.n_orders);
    for (size_t i = 0; i < reply.n_orders; i++)
        reply.orders[i] = order_to_wire(batch->arena, page.items->pdata[i]);
    reply.damaged_ids = (const char **)page.damaged_ids->pdata;
    reply.n_damaged_ids = page.damaged_ids->len;
    reply.next_page_token = page.next_token;
    return batch_reply(batch, 0, &reply.base);
}

static bool stats(struct batch *batch)
{
    Ls__OutboxStats outbox = LS__OUTBOX_STATS__INIT;
    Ls__OrderStats reply = LS__ORDER_STATS__INIT;
    struct recovery recovery;
    if (!recovery_read(batch->db, &recovery))
        return false;
    reply.recovery = recovery.name;
    reply.outbox = &outbox;
    struct db_cluster cluster = db_cluster(batch->db);
    reply.database_cluster = cluster_stats(batch->arena, cluster.nodes, cluster.spare_nodes, "");
    reply.stock_fault = stock_watch_fault(batch->arena);
    return order_store_read_clock_offset(batch->db, &reply.clock_offset_ms) &&
           order_store_measure_rate(batch->db, &reply.orders_per_minute) &&
           order_store_measure_expiry_lag(batch->db, &reply.expiry_lag_ms) &&
           journal_store_measure_lag(batch->db, &reply.journal_lag_ms) &&
           outbox_measure(batch->db, &outbox.depth, &outbox.age_ms) &&
           batch_reply_to_all(batch, &reply.base);
}

const struct step order_get_step = {get};
const struct step order_list_step = {list, .is_alone = true};
const struct step order_stats_step = {stats};
