/* StockService.Lock. A batch takes each level's row once, however many orders want it. */

#include "lib/base/log.h"
#include "lib/db/query.h"
#include "lib/outbox/outbox.h"
#include "lib/rpc/trace.h"
#include "proto/contract/topology.h"
#include "services/stock/service.h"
#include "services/stock/store/levels.h"
#include "services/stock/store/reservations.h"

/* Bounds the time that a batch holds its rows. */
enum { MAX_BATCH_ALLOCATIONS = 50000 };

struct locking {
    const struct stock_service *service;
    struct arena *arena;
    struct levels levels;
    /* By order id: the stored reservations, and those that this batch has made. */
    GHashTable *reservations;
    GPtrArray *created, *refused_ids;
    size_t allocation_count;
    int64_t now_ms;
};

static bool load(struct batch *batch, struct locking *locking)
{
    GPtrArray *ids = arena_list(batch->arena);
    GPtrArray *skus = arena_list(batch->arena);
    for (size_t i = 0; i < batch->count; i++) {
        const Ls__LockRequest *request = batch->calls[i]->request;
        for (size_t j = 0; j < request->n_orders; j++) {
            const Ls__LockOrder *order = request->orders[j];
            g_ptr_array_add(ids, (void *)order->order_id);
            for (size_t k = 0; k < order->n_lines; k++)
                g_ptr_array_add(skus, (void *)order->lines[k]->sku);
        }
    }
    /* Nearly every id is new, so they are read only once one has proved not to be: until then, an
     * insert is its own check. Levels come first. Any other Lock or Settle of the same order and
     * lines needs them too, so the reservations can then be read without locks. */
    return store_load_skus(batch->db, ROWS_LOCK, (const char **)skus->pdata, skus->len,
                           &locking->levels) &&
           (!db_has_conflicted(batch->db) ||
            store_read_reservations(batch->db, (const char **)ids->pdata, ids->len,
                                    locking->reservations)) &&
           db_rough_now(batch->db, &locking->now_ms);
}

/* A refusal inserts nothing, and may be a repeat whose first try emptied the shelf. */
static bool check_refusals(db *db, const struct locking *locking)
{
    GHashTable *stored = arena_map(locking->arena);
    return db_has_conflicted(db) ||
           (store_read_reservations(db, (const char **)locking->refused_ids->pdata,
                                    locking->refused_ids->len, stored) &&
            (g_hash_table_size(stored) == 0 || db_conflict(db)));
}

static void add_reservation(struct locking *locking, const Ls__LockResult *result,
                            struct bytes demand)
{
    struct reservation *reservation = ARENA_NEW(locking->arena, struct reservation);
    Ls__Reservation *view = &reservation->view;
    ls__reservation__init(view);
    view->order_id = result->order_id;
    view->state = LS__RESERVATION_STATE__LOCKED;
    view->allocations = result->allocations;
    view->n_allocations = result->n_allocations;
    view->locked_at_ms = locking->now_ms;
    view->next_check_at_ms =
        locking->now_ms + locking->service->delay_ms + locking->service->recheck_ms;
    reservation->demand = demand;
    g_hash_table_insert(locking->reservations, (void *)view->order_id, reservation);
    g_ptr_array_add(locking->created, reservation);
}

static Ls__LockResult *decide(struct locking *locking, const Ls__LockOrder *order)
{
    Ls__LockResult *result = ARENA_NEW(locking->arena, Ls__LockResult);
    ls__lock_result__init(result);
    result->order_id = order->order_id;
    struct demand demand = demand_from(locking->arena, order);
    const struct reservation *existing =
        g_hash_table_lookup(locking->reservations, order->order_id);
    if (reservation_lock(locking->arena, &demand, existing, locking->levels, result))
        add_reservation(locking, result, demand.packed);
    else if (!existing)
        g_ptr_array_add(locking->refused_ids, (void *)order->order_id);
    locking->allocation_count += result->n_allocations;
    return result;
}

/* Before the commit, so the call's own line says whether it came true. */
static void log_decisions(struct arena *arena, const struct rpc_call *call,
                          const Ls__LockResponse *reply)
{
    struct bytes item_traces = call->item_traces;
    for (size_t i = 0; i < reply->n_results; i++) {
        const Ls__LockResult *result = reply->results[i];
        const char *traceparent =
            call->item_traces.size > 0 ? trace_next_item(arena, &item_traces) : call->traceparent;
        const ProtobufCEnumValue *outcome = protobuf_c_enum_descriptor_get_value(
            &ls__lock_result__outcome__descriptor, (int)result->outcome);
        log_debug("locking", LOG_TEXT("order_id", result->order_id),
                  LOG_TEXT("outcome", outcome->name),
                  LOG_TEXT("trace_id", trace_id(arena, traceparent)));
    }
}

static bool answer(struct locking *locking, struct rpc_call *call, struct status *status)
{
    const Ls__LockRequest *request = call->request;
    Ls__LockResponse reply = LS__LOCK_RESPONSE__INIT;
    reply.n_results = request->n_orders;
    reply.results = ARENA_ARRAY(locking->arena, Ls__LockResult *, reply.n_results);
    for (size_t i = 0; i < reply.n_results; i++) {
        reply.results[i] = decide(locking, request->orders[i]);
        if (locking->allocation_count > MAX_BATCH_ALLOCATIONS)
            return status_too_large(status, "the orders need more than %d allocations together",
                                    MAX_BATCH_ALLOCATIONS);
    }
    if (log_is_enabled(LOG_DEBUG))
        log_decisions(locking->arena, call, &reply);
    rpc_prepare_reply(call, &reply.base);
    return true;
}

/* One message reminds the worker of all the new locks, after the delay. */
static bool schedule_check(db *db, const struct locking *locking)
{
    const char **ids = ARENA_ARRAY(locking->arena, const char *, locking->created->len);
    for (unsigned i = 0; i < locking->created->len; i++)
        ids[i] = ((struct reservation *)locking->created->pdata[i])->view.order_id;
    struct mq_message reminder =
        topology_reminder(locking->arena, KEY_LOCKED, ids, locking->created->len);
    reminder.expiration_ms = locking->service->delay_ms;
    struct outbox outbox = outbox_begin(db, locking->now_ms);
    outbox_add(&outbox, &reminder);
    return outbox_write(&outbox);
}

bool lock_step(struct batch *batch)
{
    struct locking locking = {batch->context, batch->arena, .reservations = arena_map(batch->arena),
                              .created = arena_list(batch->arena),
                              .refused_ids = arena_list(batch->arena)};
    if (!load(batch, &locking))
        return false;
    for (size_t i = 0; i < batch->count; i++)
        if (!answer(&locking, batch->calls[i], batch->status))
            return false;
    if (!check_refusals(batch->db, &locking))
        return false;
    /* Nothing but refusals: a sold-out rush writes nothing at all. */
    if (g_hash_table_size(locking.reservations) == 0)
        db_waive_durability(batch->db);
    return locking.created->len == 0 ||
           (store_insert_reservations(batch->db, locking.created) &&
            store_write_levels(batch->db, locking.levels) && schedule_check(batch->db, &locking));
}
