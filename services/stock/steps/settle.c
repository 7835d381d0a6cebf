/* StockService.Settle: replay each order's journal on its reservation, and then move the goods. */

#include "lib/db/held.h"
#include "proto/contract/journal_codec.h"
#include "proto/contract/limits.h"
#include "services/stock/events.h"
#include "services/stock/service.h"
#include "services/stock/store/levels.h"
#include "services/stock/store/reservations.h"
#include "services/stock/wire.h"

enum { BACKLOG_ORDERS = 100, MAX_BATCH_BOOKINGS = 2 * LIMIT_ALLOCATIONS };

/* One order of one call. */
struct settlement {
    const Ls__SettleRequest *request;
    const char *order_id;
    /* Only a recovery has a statement, in place of the resolution. */
    struct resolution resolution;
    const struct statement *statement;
    struct replay replay;
};

struct settling {
    struct batch *batch;
    struct books books;
    /* Of `struct settlement`: all in the order of the calls, and those that change something. */
    GPtrArray *settlements, *settled;
    struct reservation_set reservations;
    size_t booking_count;
};

static size_t count_orders(const Ls__SettleRequest *request)
{
    return request->n_orders + request->n_statements;
}

static struct settlement read_settlement(struct arena *arena, const Ls__SettleRequest *request,
                                         size_t index)
{
    if (index < request->n_orders)
        return (struct settlement){request, request->orders[index]->order_id,
                                   resolution_from_wire(arena, request->orders[index])};
    const struct statement *statement =
        statement_from_wire(arena, request->statements[index - request->n_orders]);
    return (struct settlement){request, statement->order_id, .statement = statement};
}

static bool lock_reservations(struct settling *settling)
{
    struct batch *batch = settling->batch;
    GPtrArray *ids = arena_list(batch->arena);
    for (size_t i = 0; i < batch->count; i++) {
        const Ls__SettleRequest *request = batch_request(batch, i);
        for (size_t j = 0; j < count_orders(request); j++) {
            struct settlement *settlement = ARENA_NEW(batch->arena, struct settlement);
            *settlement = read_settlement(batch->arena, request, j);
            g_ptr_array_add(settling->settlements, settlement);
            if (store_is_reservation_held(batch->db, settlement->order_id))
                settlement->replay.outcome = SETTLE_BUSY;
            else
                g_ptr_array_add(ids, (void *)settlement->order_id);
        }
    }
    return store_lock_reservations(batch->db, names_in(ids), false, settling->reservations.stored);
}

static bool needs_held_level(const db *db, const GPtrArray *bookings)
{
    for (unsigned i = 0; i < bookings->len; i++) {
        const struct booking *booking = bookings->pdata[i];
        if (store_is_level_held(db, booking->sku, booking->warehouse))
            return true;
    }
    return false;
}

static struct replay decide_one(const struct settling *settling, const struct settlement *each)
{
    const struct batch *batch = settling->batch;
    const struct reservation *existing =
        reservation_set_find(&settling->reservations, each->order_id);
    if (each->statement)
        return reservation_restate(batch->arena, existing, each->statement, settling->books.now_ms,
                                   ((const struct stock_service *)batch->context)->recheck_ms);
    return reservation_replay(batch->arena, existing, &each->resolution,
                              each->request->skip_contradictions, settling->books.now_ms);
}

/* An order that needs a held row is BUSY, so that it keeps no other order waiting. */
static bool decide(struct settling *settling)
{
    struct batch *batch = settling->batch;
    for (unsigned i = 0; i < settling->settlements->len; i++) {
        struct settlement *each = settling->settlements->pdata[i];
        if (each->replay.outcome == SETTLE_BUSY)
            continue;
        each->replay = decide_one(settling, each);
        if (each->replay.outcome == SETTLE_SETTLED &&
            needs_held_level(batch->db, each->replay.bookings))
            each->replay = (struct replay){SETTLE_BUSY};
        if (each->replay.outcome != SETTLE_SETTLED)
            continue;
        reservation_set_put(&settling->reservations, each->replay.changed);
        g_ptr_array_add(settling->settled, each);
        settling->booking_count += each->replay.bookings->len;
        if (settling->booking_count > MAX_BATCH_BOOKINGS && settling->settled->len > 1)
            return status_too_large(batch->status, "the orders move too many goods together");
    }
    return true;
}

static bool lock_levels(struct settling *settling)
{
    struct levels *levels = &settling->books.levels;
    levels->items = ARENA_ARRAY(settling->batch->arena, struct level, settling->booking_count);
    for (unsigned i = 0; i < settling->settled->len; i++) {
        const GPtrArray *bookings =
            ((struct settlement *)settling->settled->pdata[i])->replay.bookings;
        for (unsigned j = 0; j < bookings->len; j++) {
            const struct booking *booking = bookings->pdata[j];
            levels->items[levels->count++] = (struct level){booking->sku, booking->warehouse};
        }
    }
    levels_sort(levels);
    return store_load_levels(settling->batch->db, ROWS_LOCK, *levels);
}

/* The levels are locked last, since checkout waits for them. But a large batch means that checkout
 * is outrunning the releases, and then it must wait, or the backlog would grow without end. */
static bool write_reservations(struct settling *settling)
{
    db *db = settling->batch->db;
    if (settling->settled->len < BACKLOG_ORDERS)
        return store_write_reservations(db, &settling->reservations) && lock_levels(settling);
    db_expect_long_waits(db);
    return lock_levels(settling) && store_write_reservations(db, &settling->reservations);
}

/* A return or a shipment that finds no level creates it, but held units must have had one. */
static bool book_goods(struct settling *settling)
{
    for (unsigned i = 0; i < settling->settled->len; i++) {
        const struct settlement *each = settling->settled->pdata[i];
        replay_book(&settling->books, &each->replay, each->request->repair_reason);
    }
    struct levels levels = settling->books.levels;
    for (const struct level *level = levels.items; level < levels.items + levels.count; level++)
        if (level->locked < 0)
            return status_set(
                settling->batch->status, CODE_DATA_LOSS,
                level->is_stored
                    ? "%s in %s has less locked than its reservations hold; run an audit"
                    : "the level of %s in %s is missing",
                level->sku, level->warehouse);
    return books_close(settling->batch->db, &settling->books);
}

static bool answer(struct batch *batch, struct settlement *const *settlements)
{
    for (size_t i = 0; i < batch->count; i++) {
        Ls__SettleResponse reply = LS__SETTLE_RESPONSE__INIT;
        reply.n_results = count_orders(batch_request(batch, i));
        reply.results = ARENA_ARRAY(batch->arena, Ls__SettleResult *, reply.n_results);
        for (size_t j = 0; j < reply.n_results; j++) {
            const struct settlement *settlement = *settlements++;
            reply.results[j] =
                replay_to_wire(batch->arena, settlement->order_id, &settlement->replay);
        }
        if (!batch_reply(batch, i, &reply.base))
            return false;
    }
    return true;
}

static bool settle(struct batch *batch)
{
    struct arena *arena = batch->arena;
    struct settling settling = {batch, books_open(arena), arena_list(arena), arena_list(arena),
                                reservation_set_open(arena)};
    return lock_reservations(&settling) && db_now(batch->db, &settling.books.now_ms) &&
           decide(&settling) && write_reservations(&settling) && book_goods(&settling) &&
           answer(batch, (struct settlement **)settling.settlements->pdata);
}

const struct step settle_step = {settle, .is_impatient = true};
