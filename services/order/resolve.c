/* OrderService.Resolve: what the release worker is to have stock do. */

#include "services/order/resolve.h"

#include "lib/codec/decode.h"
#include "proto/contract/journal_codec.h"
#include "services/order/ledger.h"
#include "services/order/service.h"
#include "services/order/store/journal.h"
#include "services/order/store/orders.h"

/* One order of one call. */
struct inquiry {
    const char *order_id;
    const struct progress *progress;
    struct standing standing;
    struct names refused_holds;
    bool is_recovery;
};

Ls__Resolution *resolution_begin(struct arena *arena, const char *order_id,
                                 struct standing standing, struct names refused_holds)
{
    Ls__Resolution *resolution = message_new(arena, &ls__resolution__descriptor);
    enum verdict verdict = standing_verdict(standing);
    resolution->order_id = order_id;
    resolution->verdict = (Ls__Verdict)verdict;
    resolution->shipped_at_ms = verdict == VERDICT_DEDUCT ? standing.shipped_at_ms : 0;
    resolution->actor = verdict == VERDICT_DEDUCT ? standing.shipped_by : "";
    resolution->journal_length = standing_journal_length(standing);
    resolution->refused_holds = refused_holds.items;
    resolution->n_refused_holds = refused_holds.count;
    return resolution;
}

static void add_inquiries(struct arena *arena, const Ls__ResolveRequest *request,
                          GPtrArray *inquiries)
{
    GHashTable *progress_by_id = arena_map(arena);
    for (size_t i = 0; i < request->n_progress; i++) {
        const Ls__Progress *each = request->progress[i];
        struct progress progress =
            progress_from_wire(arena, each->applied, each->holds, each->n_holds);
        g_hash_table_insert(progress_by_id, (void *)each->order_id,
                            arena_copy(arena, &progress, sizeof progress));
    }
    for (size_t i = 0; i < request->n_order_ids; i++) {
        struct inquiry inquiry = {request->order_ids[i],
                                  g_hash_table_lookup(progress_by_id, request->order_ids[i]),
                                  .is_recovery = request->recovery};
        g_ptr_array_add(inquiries, arena_copy(arena, &inquiry, sizeof inquiry));
    }
}

/* No locks: a journal only grows, and HOLD is always safe to say. */
static bool read_standings(db *db, const GPtrArray *inquiries)
{
    struct names ids = {ARENA_ARRAY(db_arena(db), const char *, inquiries->len), inquiries->len};
    for (size_t i = 0; i < ids.count; i++)
        ids.items[i] = ((struct inquiry *)inquiries->pdata[i])->order_id;
    GHashTable *standings = arena_map(db_arena(db));
    if (!order_store_read_standings(db, ids, standings))
        return false;
    for (size_t i = 0; i < ids.count; i++) {
        const struct standing *standing = g_hash_table_lookup(standings, ids.items[i]);
        if (standing)
            ((struct inquiry *)inquiries->pdata[i])->standing = *standing;
    }
    return true;
}

/* An id with no row cannot just be reported, nor a hold that its order has not taken: the Submit or
 * the change may still be on its way to its commit. So the refusal is written, and whichever
 * commits first decides. */
static bool fence(struct batch *batch, const GPtrArray *inquiries)
{
    GPtrArray *fenced = arena_list(batch->arena);
    for (unsigned i = 0; i < inquiries->len; i++) {
        struct inquiry *each = inquiries->pdata[i];
        if (each->standing.state == ORDER_ABSENT ||
            (each->progress && each->progress->hold_count > 0))
            g_ptr_array_add(fenced, each);
    }
    struct ledger_entry *entries = ARENA_ARRAY(batch->arena, struct ledger_entry, fenced->len);
    for (unsigned i = 0; i < fenced->len; i++) {
        const struct inquiry *each = fenced->pdata[i];
        entries[i] = (struct ledger_entry){{COMMAND_FENCE, each->order_id,
                                            .findings.progress = each->progress,
                                            .is_recovery = each->is_recovery},
                                           each->standing.state == ORDER_ABSENT};
    }
    struct ledger_options options = {((const struct order_service *)batch->context)->remind_ms,
                                     .trusts_new_ids = true};
    if (fenced->len > 0 && !ledger_apply(batch->db, options, entries, fenced->len))
        return false;
    for (unsigned i = 0; i < fenced->len; i++) {
        struct inquiry *each = fenced->pdata[i];
        /* A new id whose row is held has one after all, and the next run will read it. */
        if (!entries[i].decision)
            return entries[i].is_new ? db_conflict(batch->db) : db_fail_as_busy(batch->db);
        each->standing = order_standing(&entries[i].decision->order);
        each->refused_holds = entries[i].decision->refused_holds;
    }
    return true;
}

static bool confirm_progress(db *db, const GPtrArray *inquiries)
{
    struct applied_entries *list =
        ARENA_ARRAY(db_arena(db), struct applied_entries, inquiries->len);
    size_t count = 0;
    for (unsigned i = 0; i < inquiries->len; i++) {
        const struct inquiry *each = inquiries->pdata[i];
        if (each->progress && each->progress->applied > 0 && each->standing.has_journal)
            list[count++] = (struct applied_entries){each->order_id, each->progress->applied};
    }
    return journal_store_confirm(db, list, count);
}

static bool answer(struct batch *batch, const GPtrArray *inquiries)
{
    struct journal_query *queries = ARENA_ARRAY(batch->arena, struct journal_query, inquiries->len);
    Ls__Resolution **results = ARENA_ARRAY(batch->arena, Ls__Resolution *, inquiries->len);
    Ls__OrderState *states = ARENA_ARRAY(batch->arena, Ls__OrderState, inquiries->len);
    size_t query_count = 0;
    bool has_promise = false;
    for (unsigned i = 0; i < inquiries->len; i++) {
        const struct inquiry *each = inquiries->pdata[i];
        results[i] =
            resolution_begin(batch->arena, each->order_id, each->standing, each->refused_holds);
        states[i] = (Ls__OrderState)each->standing.state;
        has_promise |= results[i]->verdict != LS__VERDICT__HOLD;
        if (results[i]->verdict == LS__VERDICT__REPLAY)
            queries[query_count++] = (struct journal_query){each->progress, results[i]};
    }
    if (!has_promise)
        db_waive_durability(batch->db);
    if (!journal_store_read(batch->db, queries, query_count))
        return false;

    for (size_t i = 0, first = 0; i < batch->count; i++) {
        Ls__ResolveResponse reply = LS__RESOLVE_RESPONSE__INIT;
        reply.n_results = reply.n_states =
            ((const Ls__ResolveRequest *)batch_request(batch, i))->n_order_ids;
        reply.results = results + first;
        reply.states = states + first;
        first += reply.n_results;
        if (!batch_reply(batch, i, &reply.base))
            return false;
    }
    return true;
}

static bool resolve(struct batch *batch)
{
    GPtrArray *inquiries = arena_list(batch->arena);
    for (size_t i = 0; i < batch->count; i++)
        add_inquiries(batch->arena, batch_request(batch, i), inquiries);
    return read_standings(batch->db, inquiries) && fence(batch, inquiries) &&
           confirm_progress(batch->db, inquiries) && answer(batch, inquiries);
}

const struct step resolve_step = {resolve, .is_impatient = true};
