/* StockService.Lock: load the levels, decide each order in turn, and write the new holds
 * with the reminder for their check. A batch takes each level's row once, however many orders want
 * it. */

#include "lib/base/log.h"
#include "lib/db/query.h"
#include "lib/outbox/outbox.h"
#include "lib/rpc/trace.h"
#include "proto/contract/goods_codec.h"
#include "proto/contract/topology.h"
#include "services/stock/events.h"
#include "services/stock/service.h"
#include "services/stock/steps/habits.h"
#include "services/stock/store/levels.h"
#include "services/stock/store/purchases.h"
#include "services/stock/store/reservations.h"
#include "services/stock/store/sku_index.h"
#include "services/stock/wire.h"

enum {
    /* Bounds the time that a batch holds its rows. */
    MAX_BATCH_ALLOCATIONS = 50000,
    /* Fewer rows are not worth a trip of their own. */
    LEAST_GUESSED_ROWS = 64,
};

/* One order of one call. */
struct claim {
    struct lock_request request;
    struct lock_result result;
};

struct locking {
    struct batch *batch;
    struct books books;
    /* Of `struct claim`, in the order of the calls. */
    GPtrArray *claims;
    /* What those that are not BUSY need: the ids of Submits, and of orders that grow; all levels of
     * these SKUs; and of the SKUs that have a held one elsewhere, these single levels. */
    GPtrArray *ids, *growing_ids, *skus, *partial_skus, *single_levels;
    struct reservation_set reservations;
    /* The orders that have a new hold, and the Submits that were refused with no reservation. */
    GPtrArray *locked_ids, *refused_ids;
};

static bool needs_held_level(const db *db, const struct demand *demand)
{
    struct names warehouses = demand->warehouses;
    for (size_t i = 0; i < demand->lines.count; i++) {
        const char *sku = demand->lines.items[i].sku;
        if (store_is_level_held(db, sku, warehouses.count > 0 ? "" : NULL))
            return true;
        for (size_t j = 0; j < warehouses.count; j++)
            if (store_is_level_held(db, sku, warehouses.items[j]))
                return true;
    }
    return false;
}

/* An order that needs a held row is BUSY, so that it keeps no other order waiting. */
static void add_claim(struct locking *locking, const Ls__LockOrder *order, bool is_recovery)
{
    struct batch *batch = locking->batch;
    struct demand demand =
        demand_from(batch->arena, lines_from_wire(batch->arena, order->lines, order->n_lines),
                    (struct names){order->warehouses, order->n_warehouses});
    struct claim *claim = ARENA_NEW(batch->arena, struct claim);
    const struct stock_service *service = batch->context;
    *claim = (struct claim){{order->order_id, order->hold, demand, service->delay_ms,
                             service->recheck_ms, order->customer_id, is_recovery}};
    g_ptr_array_add(locking->claims, claim);
    if (needs_held_level(batch->db, &demand) ||
        (*order->hold && store_is_reservation_held(batch->db, order->order_id))) {
        claim->result.outcome = LOCK_BUSY;
        return;
    }
    g_ptr_array_add(*order->hold ? locking->growing_ids : locking->ids, (void *)order->order_id);
    for (size_t i = 0; i < demand.lines.count; i++) {
        const char *sku = demand.lines.items[i].sku;
        bool is_partial = demand.warehouses.count > 0 && store_is_level_held(batch->db, sku, NULL);
        g_ptr_array_add(is_partial ? locking->partial_skus : locking->skus, (void *)sku);
        for (size_t j = 0; is_partial && j < demand.warehouses.count; j++)
            g_ptr_array_add(locking->single_levels,
                            arena_copy(batch->arena,
                                       &(struct level){sku, demand.warehouses.items[j]},
                                       sizeof(struct level)));
    }
}

/* One that is not stored stays in the books as empty, since its SKU is not unknown. */
static bool add_single_levels(db *db, const GPtrArray *singles, struct levels *levels)
{
    struct levels all = {ARENA_ARRAY(db_arena(db), struct level, levels->count + singles->len)};
    for (size_t i = 0; i < levels->count + singles->len; i++)
        all.items[all.count++] =
            i < singles->len ? *(struct level *)singles->pdata[i] : levels->items[i - singles->len];
    levels_sort(&all);
    *levels = all;
    return store_load_levels(db, ROWS_LOCK, all);
}

static bool load_purchases(struct locking *locking)
{
    for (unsigned i = 0; i < locking->claims->len; i++) {
        const struct lock_request *request = &((struct claim *)locking->claims->pdata[i])->request;
        for (size_t j = 0; j < request->demand.lines.count; j++)
            purchase_expect(&locking->books, request->demand.lines.items[j].sku,
                            request->customer_id);
    }
    return store_load_purchases(locking->batch->db, &locking->books);
}

/* Baskets share SKUs, so their batches take turns at the levels, and the index by SKU would be a
 * third of each turn. So its rows are written before that, from a guess that is seldom wrong. */
static bool index_ahead(struct locking *locking)
{
    struct batch *batch = locking->batch;
    GHashTable *guessed = locking->reservations.guessed;
    int64_t now_ms = 0;
    size_t row_count = 0;
    if (!db_rough_now(batch->db, &now_ms))
        return false;
    for (unsigned i = 0; i < locking->claims->len && row_count < MAX_BATCH_ALLOCATIONS; i++) {
        const struct claim *claim = locking->claims->pdata[i];
        if (claim->result.outcome == LOCK_BUSY || *claim->request.hold)
            continue;
        struct sku_index_rows rows = {claim->request.order_id, RESERVATION_LOCKED, now_ms,
                                      habits_guess(batch->arena, &claim->request.demand)};
        g_hash_table_insert(guessed, (void *)rows.order_id,
                            arena_copy(batch->arena, &rows, sizeof rows));
        row_count += rows.allocations.count;
    }
    if (row_count < LEAST_GUESSED_ROWS) {
        g_hash_table_remove_all(guessed);
        return true;
    }
    locking->books.now_ms = now_ms;
    return store_index_guesses(batch->db, &locking->reservations);
}

static bool has_guessed(const struct locking *locking)
{
    return g_hash_table_size(locking->reservations.guessed) > 0;
}

/* A reservation that may grow is locked before the levels, as Settle does it. A Submit's is read
 * after them and with no lock, since any other Lock of the same order and lines needs them too. */
static bool load(struct locking *locking, bool trusts_new_ids)
{
    struct batch *batch = locking->batch;
    struct books *books = &locking->books;
    for (size_t i = 0; i < batch->count; i++) {
        const Ls__LockRequest *request = batch_request(batch, i);
        for (size_t j = 0; j < request->n_orders; j++)
            add_claim(locking, request->orders[j], request->recovery);
    }
    GHashTable *stored = locking->reservations.stored;
    return (!trusts_new_ids || index_ahead(locking)) &&
           store_lock_reservations(batch->db, names_in(locking->growing_ids), true, stored) &&
           store_load_skus(batch->db, ROWS_LOCK, names_in(locking->skus), books) &&
           (locking->partial_skus->len == 0 ||
            (store_lock_limits(batch->db, names_in(locking->partial_skus), books) &&
             add_single_levels(batch->db, locking->single_levels, &books->levels))) &&
           load_purchases(locking) &&
           (trusts_new_ids || store_read_reservations(batch->db, names_in(locking->ids), stored)) &&
           (has_guessed(locking) || db_rough_now(batch->db, &books->now_ms));
}

static bool decide(struct locking *locking)
{
    size_t allocation_count = 0;
    for (unsigned i = 0; i < locking->claims->len; i++) {
        struct claim *claim = locking->claims->pdata[i];
        if (claim->result.outcome == LOCK_BUSY)
            continue;
        const char *id = claim->request.order_id;
        const struct reservation *existing = reservation_set_find(&locking->reservations, id);
        claim->result = reservation_lock(&locking->books, &claim->request, existing);
        habits_learn(&claim->request.demand, &claim->result);
        if (claim->result.changed) {
            reservation_set_put(&locking->reservations, claim->result.changed);
            g_ptr_array_add(locking->locked_ids, (void *)id);
        } else if (!existing) {
            g_ptr_array_add(locking->refused_ids, (void *)id);
        }
        allocation_count += claim->result.allocations.count;
        if (allocation_count > MAX_BATCH_ALLOCATIONS)
            return status_too_large(locking->batch->status,
                                    "the orders need more than %d allocations together",
                                    MAX_BATCH_ALLOCATIONS);
    }
    return true;
}

/* Before the commit, so the call's own entry in the log says whether it came true. */
static void log_result(struct rpc_call *call, const Ls__LockResult *result)
{
    const ProtobufCEnumValue *outcome = protobuf_c_enum_descriptor_get_value(
        &ls__lock_result__outcome__descriptor, (int)result->outcome);
    log_debug("locking", LOG_TEXT("order_id", result->order_id), LOG_TEXT("outcome", outcome->name),
              LOG_TEXT("trace_id", trace_id(&call->arena, call->traceparent)));
}

static bool answer(struct batch *batch, struct claim *const *claims)
{
    for (size_t i = 0; i < batch->count; i++) {
        Ls__LockResponse reply = LS__LOCK_RESPONSE__INIT;
        reply.n_results = ((const Ls__LockRequest *)batch_request(batch, i))->n_orders;
        reply.results = ARENA_ARRAY(batch->arena, Ls__LockResult *, reply.n_results);
        bool is_all_busy = reply.n_results > 0;
        for (size_t j = 0; j < reply.n_results; j++) {
            const struct claim *claim = *claims++;
            reply.results[j] =
                lock_result_to_wire(batch->arena, claim->request.order_id, &claim->result);
            is_all_busy &= claim->result.outcome == LOCK_BUSY;
            if (log_is_enabled(LOG_DEBUG) && claim->result.outcome != LOCK_BUSY)
                log_result(batch->tasks[i]->call, reply.results[j]);
        }
        batch->tasks[i]->must_wait = is_all_busy;
        if (!is_all_busy && !batch_reply(batch, i, &reply.base))
            return false;
    }
    return true;
}

/* A refusal inserts nothing that could conflict, yet it may be a repeat whose first try emptied
 * the shelf. */
static bool require_new_ids(db *db, struct names ids)
{
    GHashTable *stored = arena_map(db_arena(db));
    return store_read_reservations(db, ids, stored) &&
           (g_hash_table_size(stored) == 0 || db_conflict(db));
}

/* One message reminds the worker of all the new locks, after the delay. */
static bool schedule_check(const struct locking *locking)
{
    struct batch *batch = locking->batch;
    struct names ids = names_in(locking->locked_ids);
    struct mq_message reminder = topology_reminder(batch->arena, KEY_LOCKED, ids.items, ids.count);
    reminder.expiration_ms = ((const struct stock_service *)batch->context)->delay_ms;
    struct outbox outbox = outbox_begin(batch->db, locking->books.now_ms);
    outbox_add(&outbox, &reminder);
    return outbox_write(&outbox);
}

static bool lock(struct batch *batch, bool trusts_new_ids)
{
    struct arena *arena = batch->arena;
    struct locking locking = {batch,
                              books_open(arena),
                              .claims = arena_list(arena),
                              .ids = arena_list(arena),
                              .growing_ids = arena_list(arena),
                              .skus = arena_list(arena),
                              .partial_skus = arena_list(arena),
                              .single_levels = arena_list(arena),
                              .reservations = reservation_set_open(arena),
                              .locked_ids = arena_list(arena),
                              .refused_ids = arena_list(arena)};
    if (!load(&locking, trusts_new_ids) || !decide(&locking) ||
        (trusts_new_ids && !require_new_ids(batch->db, names_in(locking.refused_ids))) ||
        !answer(batch, (struct claim **)locking.claims->pdata))
        return false;
    /* Nothing but refusals: a sold-out rush writes nothing at all. */
    if (g_hash_table_size(locking.reservations.stored) == 0)
        db_waive_durability(batch->db);
    /* If all was guessed in vain, the rollback undoes that. */
    if (locking.locked_ids->len == 0)
        return !has_guessed(&locking) || db_conflict(batch->db);
    /* A guess has dated the locks before the wait for their levels, but events come after it. */
    return db_rough_now(batch->db, &locking.books.now_ms) &&
           store_write_reservations(batch->db, &locking.reservations) &&
           books_close(batch->db, &locking.books) && schedule_check(&locking);
}

static bool lock_reading_ids(struct batch *batch)
{
    return lock(batch, false);
}

/* Nearly every id is new. The insert of one that is not is a conflict. */
static bool lock_trusting_new_ids(struct batch *batch)
{
    return lock(batch, true);
}

const struct step lock_step = {lock_reading_ids, .shortcut = lock_trusting_new_ids};
