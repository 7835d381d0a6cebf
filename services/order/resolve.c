#include "services/order/resolve.h"

#include "services/order/ledger.h"
#include "services/order/store.h"

/* An id with no row cannot just be reported: its Submit may still be on its way to the insert. So
 * it gets a row, and whichever insert commits first decides. */
static bool fence_absent(db *db, const GPtrArray *ids, GHashTable *standings)
{
    struct arena *arena = db_arena(db);
    struct ledger_entry *entries =
        ARENA_ARRAY(arena, struct ledger_entry, ids->len - g_hash_table_size(standings));
    size_t count = 0;
    for (unsigned i = 0; i < ids->len; i++) {
        if (g_hash_table_contains(standings, ids->pdata[i]))
            continue;
        struct command fence = {COMMAND_FENCE, ids->pdata[i]};
        entries[count++].command = arena_copy(arena, &fence, sizeof fence);
    }
    if (count > 0 && !ledger_apply(db, entries, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct standing standing = {entries[i].order.state, entries[i].order.shipped_at_ms};
        g_hash_table_insert(standings, (void *)entries[i].command->order_id,
                            arena_copy(arena, &standing, sizeof standing));
    }
    return true;
}

/* Returns whether any verdict is final. */
static bool answer(struct arena *arena, struct rpc_call *call, GHashTable *standings)
{
    const Ls__ResolveRequest *request = call->request;
    Ls__ResolveResponse reply = LS__RESOLVE_RESPONSE__INIT;
    bool has_final = false;
    reply.n_results = reply.n_states = request->n_order_ids;
    reply.results = ARENA_ARRAY(arena, Ls__Resolution *, reply.n_results);
    reply.states = ARENA_ARRAY(arena, Ls__OrderState, reply.n_states);
    for (size_t i = 0; i < reply.n_results; i++) {
        const struct standing *standing = g_hash_table_lookup(standings, request->order_ids[i]);
        Ls__Resolution *resolution = reply.results[i] = ARENA_NEW(arena, Ls__Resolution);
        ls__resolution__init(resolution);
        resolution->order_id = request->order_ids[i];
        resolution->verdict = order_verdict(standing->state);
        resolution->shipped_at_ms = standing->shipped_at_ms;
        reply.states[i] = standing->state;
        has_final |= resolution->verdict != LS__VERDICT__HOLD;
    }
    rpc_prepare_reply(call, &reply.base);
    return has_final;
}

bool resolve_step(struct batch *batch)
{
    GPtrArray *ids = arena_list(batch->arena);
    for (size_t i = 0; i < batch->count; i++) {
        const Ls__ResolveRequest *request = batch->calls[i]->request;
        for (size_t j = 0; j < request->n_order_ids; j++)
            g_ptr_array_add(ids, (void *)request->order_ids[j]);
    }
    /* No locks: a final state never changes, and HOLD is always safe to say. */
    GHashTable *standings = arena_map(batch->arena);
    if (!order_store_resolve(batch->db, (const char **)ids->pdata, ids->len, standings) ||
        !fence_absent(batch->db, ids, standings))
        return false;

    bool has_final = false;
    for (size_t i = 0; i < batch->count; i++)
        has_final |= answer(batch->arena, batch->calls[i], standings);
    if (!has_final)
        db_waive_durability(batch->db);
    return true;
}
