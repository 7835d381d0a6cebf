#include "services/stock/service.h"
#include "services/stock/store/history.h"
#include "services/stock/store/levels.h"
#include "services/stock/store/reservations.h"

static Ls__Level **describe_all(struct arena *arena, struct levels levels)
{
    Ls__Level **views = ARENA_ARRAY(arena, Ls__Level *, levels.count);
    for (size_t i = 0; i < levels.count; i++)
        views[i] = level_describe(arena, &levels.items[i]);
    return views;
}

static void answer_get(struct arena *arena, struct rpc_call *call, struct levels levels)
{
    const Ls__GetStockRequest *request = call->request;
    GPtrArray *skus = arena_list(arena);
    for (size_t i = 0; i < request->n_skus; i++)
        g_ptr_array_add(skus, (void *)request->skus[i]);
    g_ptr_array_sort(skus, text_compare_indirect);

    GPtrArray *views = arena_list(arena);
    for (unsigned i = 0; i < skus->len; i++) {
        if (i > 0 && text_equal(skus->pdata[i], skus->pdata[i - 1]))
            continue;
        struct levels own = levels_of(levels, skus->pdata[i]);
        for (size_t j = 0; j < own.count; j++)
            g_ptr_array_add(views, level_describe(arena, &own.items[j]));
    }
    Ls__GetStockResponse reply = LS__GET_STOCK_RESPONSE__INIT;
    reply.levels = (Ls__Level **)views->pdata;
    reply.n_levels = views->len;
    rpc_prepare_reply(call, &reply.base);
}

bool get_levels_step(struct batch *batch)
{
    GPtrArray *skus = arena_list(batch->arena);
    for (size_t i = 0; i < batch->count; i++) {
        const Ls__GetStockRequest *request = batch->calls[i]->request;
        for (size_t j = 0; j < request->n_skus; j++)
            g_ptr_array_add(skus, (void *)request->skus[j]);
    }
    struct levels levels;
    if (!store_load_skus(batch->db, ROWS_READ, (const char **)skus->pdata, skus->len, &levels))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        struct arena scratch = {0};
        answer_get(&scratch, batch->calls[i], levels);
        arena_clear(&scratch);
    }
    return true;
}

bool get_reservation_step(struct batch *batch)
{
    const char **ids = ARENA_ARRAY(batch->arena, const char *, batch->count);
    for (size_t i = 0; i < batch->count; i++)
        ids[i] = ((const Ls__GetReservationRequest *)batch->calls[i]->request)->order_id;
    GHashTable *found = arena_map(batch->arena);
    if (!store_read_reservations(batch->db, ids, batch->count, found))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        const struct reservation *reservation = g_hash_table_lookup(found, ids[i]);
        if (reservation) {
            rpc_prepare_reply(batch->calls[i], &reservation->view.base);
        } else {
            struct status status;
            status_set(&status, CODE_NOT_FOUND, "no stock was ever locked for order %s", ids[i]);
            rpc_prepare_error(batch->calls[i], &status);
        }
    }
    return true;
}

bool list_levels_step(struct batch *batch)
{
    struct rpc_call *call = batch->calls[0];
    const struct page *page = call->work;
    struct levels levels;
    if (!store_list_levels(batch->db, ((const Ls__ListStockRequest *)call->request)->prefix, page,
                           &levels))
        return false;
    Ls__ListStockResponse reply = LS__LIST_STOCK_RESPONSE__INIT;
    if (levels.count > page->size) {
        levels.count = page->size;
        const struct level *last = &levels.items[levels.count - 1];
        reply.next_page_token = page_token(batch->arena, 0, last->sku, last->warehouse);
    }
    reply.levels = describe_all(batch->arena, levels);
    reply.n_levels = levels.count;
    rpc_prepare_reply(call, &reply.base);
    return true;
}

bool list_reservations_step(struct batch *batch)
{
    struct rpc_call *call = batch->calls[0];
    Ls__ListReservationsResponse reply = LS__LIST_RESERVATIONS_RESPONSE__INIT;
    if (!store_list_reservations(batch->db, call->request, call->work, &reply))
        return false;
    rpc_prepare_reply(call, &reply.base);
    return true;
}

bool history_step(struct batch *batch)
{
    struct rpc_call *call = batch->calls[0];
    Ls__HistoryResponse reply = LS__HISTORY_RESPONSE__INIT;
    if (!store_list_movements(batch->db, ((const Ls__HistoryRequest *)call->request)->sku,
                              call->work, &reply))
        return false;
    rpc_prepare_reply(call, &reply.base);
    return true;
}
