/* StockService.Settle. Reservations are read without locks, to learn which levels to lock; ending
 * them is a compare-and-set, so the batch runs again if another has ended one meanwhile. */

#include "lib/db/query.h"
#include "proto/contract/limits.h"
#include "services/stock/service.h"
#include "services/stock/store/history.h"
#include "services/stock/store/levels.h"
#include "services/stock/store/reservations.h"

struct settling {
    struct arena *arena;
    GHashTable *reservations;
    struct levels levels;
    GPtrArray *ended, *movements;
    int64_t now_ms;
};

static bool read_reservations(struct batch *batch, GHashTable *found)
{
    GPtrArray *ids = arena_list(batch->arena);
    for (size_t i = 0; i < batch->count; i++) {
        const Ls__SettleRequest *request = batch->calls[i]->request;
        for (size_t j = 0; j < request->n_orders; j++)
            g_ptr_array_add(ids, (void *)request->orders[j]->order_id);
    }
    return store_read_reservations(batch->db, (const char **)ids->pdata, ids->len, found);
}

static GPtrArray *held_allocations(struct settling *settling)
{
    GPtrArray *allocations = arena_list(settling->arena);
    GHashTableIter each;
    g_hash_table_iter_init(&each, settling->reservations);
    for (void *value = NULL; g_hash_table_iter_next(&each, NULL, &value);) {
        const Ls__Reservation *view = &((struct reservation *)value)->view;
        for (size_t i = 0; view->state == LS__RESERVATION_STATE__LOCKED && i < view->n_allocations;
             i++)
            g_ptr_array_add(allocations, view->allocations[i]);
    }
    return allocations;
}

static bool lock_levels(struct batch *batch, struct settling *settling)
{
    const GPtrArray *allocations = held_allocations(settling);
    /* Room for the largest order, and no more, since Locks wait for these rows. */
    if (allocations->len > LIMIT_ALLOCATIONS)
        return status_too_large(batch->status, "the orders hold more than %d allocations together",
                                LIMIT_ALLOCATIONS);
    struct levels *levels = &settling->levels;
    *levels = (struct levels){ARENA_ARRAY(batch->arena, struct level, allocations->len),
                              allocations->len};
    for (unsigned i = 0; i < allocations->len; i++) {
        const Ls__Allocation *allocation = allocations->pdata[i];
        levels->items[i] = (struct level){allocation->sku, allocation->warehouse};
    }
    levels_sort(levels);
    if (!store_load_levels(batch->db, ROWS_LOCK, *levels))
        return false;
    for (const struct level *level = levels->items; level < levels->items + levels->count; level++)
        if (!level->is_stored)
            return status_set(batch->status, CODE_DATA_LOSS, "the level of %s in %s is missing",
                              level->sku, level->warehouse);
    return true;
}

static void note_repair(struct settling *settling, const Ls__Reservation *reservation,
                        const char *reason)
{
    for (size_t i = 0; i < reservation->n_allocations; i++) {
        const Ls__Allocation *allocation = reservation->allocations[i];
        struct level *level = levels_find(settling->levels, allocation->sku, allocation->warehouse);
        Ls__Movement *note = level_note_repair(settling->arena, level, reason, settling->now_ms);
        note->order_id = reservation->order_id;
        g_ptr_array_add(settling->movements, note);
    }
}

static Ls__SettleResult *decide(struct settling *settling, const Ls__Resolution *resolution,
                                const char *repair_reason)
{
    struct reservation *reservation =
        g_hash_table_lookup(settling->reservations, resolution->order_id);
    Ls__SettleResult *result = ARENA_NEW(settling->arena, Ls__SettleResult);
    ls__settle_result__init(result);
    result->order_id = resolution->order_id;
    result->outcome = reservation_judge(reservation, resolution->verdict);
    if (result->outcome == LS__SETTLE_RESULT__OUTCOME__SETTLED) {
        reservation_settle(settling->arena, reservation, resolution, settling->now_ms,
                           settling->levels, settling->movements);
        g_ptr_array_add(settling->ended, reservation);
        if (*repair_reason)
            note_repair(settling, &reservation->view, repair_reason);
    }
    return result;
}

static void answer(struct settling *settling, struct rpc_call *call)
{
    const Ls__SettleRequest *request = call->request;
    Ls__SettleResponse reply = LS__SETTLE_RESPONSE__INIT;
    reply.n_results = request->n_orders;
    reply.results = ARENA_ARRAY(settling->arena, Ls__SettleResult *, reply.n_results);
    for (size_t i = 0; i < reply.n_results; i++)
        reply.results[i] = decide(settling, request->orders[i], request->repair_reason);
    rpc_prepare_reply(call, &reply.base);
}

/* After the compare-and-set, when a level that would go negative can only be a damaged one. */
static bool check_levels(struct levels levels, struct status *status)
{
    for (const struct level *level = levels.items; level < levels.items + levels.count; level++)
        if (level->locked < 0)
            return status_set(status, CODE_DATA_LOSS,
                              "%s in %s has less locked than its reservations hold; run an audit",
                              level->sku, level->warehouse);
    return true;
}

bool settle_step(struct batch *batch)
{
    struct arena *arena = batch->arena;
    struct settling settling = {arena, arena_map(arena), .ended = arena_list(arena),
                                .movements = arena_list(arena)};
    if (!read_reservations(batch, settling.reservations) || !lock_levels(batch, &settling) ||
        !db_now(batch->db, &settling.now_ms))
        return false;
    for (size_t i = 0; i < batch->count; i++)
        answer(&settling, batch->calls[i]);
    /* The compare-and-set goes first: after a lost race, the levels in memory are wrong. */
    return store_end_reservations(batch->db, settling.ended) &&
           check_levels(settling.levels, batch->status) &&
           store_write_levels(batch->db, settling.levels) &&
           store_record_movements(batch->db, settling.movements, settling.now_ms);
}
