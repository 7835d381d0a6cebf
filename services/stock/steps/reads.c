/* The methods that only read levels, reservations or the history. */

#include "services/stock/service.h"
#include "services/stock/store/history.h"
#include "services/stock/store/levels.h"
#include "services/stock/store/reservations.h"
#include "services/stock/store/warehouses.h"
#include "services/stock/wire.h"

static bool answer_get(struct batch *batch, size_t index, struct levels levels)
{
    const Ls__GetStockRequest *request = batch_request(batch, index);
    struct arena scratch = {0};
    GPtrArray *skus = arena_list(&scratch);
    for (size_t i = 0; i < request->n_skus; i++)
        g_ptr_array_add(skus, (void *)request->skus[i]);
    g_ptr_array_sort(skus, text_compare_indirect);

    GPtrArray *messages = arena_list(&scratch);
    for (unsigned i = 0; i < skus->len; i++) {
        if (i > 0 && text_equal(skus->pdata[i], skus->pdata[i - 1]))
            continue;
        struct levels own = levels_of(levels, skus->pdata[i]);
        for (size_t j = 0; j < own.count; j++)
            g_ptr_array_add(messages, level_to_wire(&scratch, &own.items[j]));
    }
    Ls__GetStockResponse reply = LS__GET_STOCK_RESPONSE__INIT;
    reply.levels = (Ls__Level **)messages->pdata;
    reply.n_levels = messages->len;
    bool fits = batch_reply(batch, index, &reply.base);
    arena_clear(&scratch);
    return fits;
}

static bool get_levels(struct batch *batch)
{
    GPtrArray *skus = arena_list(batch->arena);
    for (size_t i = 0; i < batch->count; i++) {
        const Ls__GetStockRequest *request = batch_request(batch, i);
        for (size_t j = 0; j < request->n_skus; j++)
            g_ptr_array_add(skus, (void *)request->skus[j]);
    }
    struct books books = books_open(batch->arena);
    if (!store_load_skus(batch->db, ROWS_READ, names_in(skus), &books))
        return false;
    for (size_t i = 0; i < batch->count; i++)
        if (!answer_get(batch, i, books.levels))
            return false;
    return true;
}

static bool get_reservation(struct batch *batch)
{
    struct names ids = {ARENA_ARRAY(batch->arena, const char *, batch->count), batch->count};
    for (size_t i = 0; i < batch->count; i++)
        ids.items[i] = ((const Ls__GetReservationRequest *)batch_request(batch, i))->order_id;
    GHashTable *found = arena_map(batch->arena);
    if (!store_read_reservations(batch->db, ids, found))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        const struct reservation *reservation = g_hash_table_lookup(found, ids.items[i]);
        struct status status;
        if (!reservation) {
            status_set(&status, CODE_NOT_FOUND, "no stock was ever locked for order %s",
                       ids.items[i]);
            rpc_prepare_error(batch->tasks[i]->call, &status);
        } else if (!batch_reply(batch, i, &reservation_to_wire(batch->arena, reservation)->base)) {
            return false;
        }
    }
    return true;
}

static bool list_levels(struct batch *batch)
{
    const Ls__ListStockRequest *request = batch_request(batch, 0);
    struct page page;
    if (!page_read(batch->arena, request->page_size, request->page_token, &page, batch->status) ||
        !store_list_levels(batch->db,
                           (struct level_filter){request->prefix, request->warehouse,
                                                 (enum concern)request->concern},
                           &page))
        return false;
    Ls__ListStockResponse reply = LS__LIST_STOCK_RESPONSE__INIT;
    reply.n_levels = page.items->len;
    reply.levels = ARENA_ARRAY(batch->arena, Ls__Level *, reply.n_levels);
    for (size_t i = 0; i < reply.n_levels; i++)
        reply.levels[i] = level_to_wire(batch->arena, page.items->pdata[i]);
    reply.next_page_token = page.next_token;
    return batch_reply(batch, 0, &reply.base);
}

static bool list_warehouses(struct batch *batch)
{
    const Ls__ListWarehousesRequest *request = batch_request(batch, 0);
    struct page page;
    if (!page_read(batch->arena, request->page_size, request->page_token, &page, batch->status) ||
        !store_list_warehouses(batch->db, &page))
        return false;
    Ls__ListWarehousesResponse reply = LS__LIST_WAREHOUSES_RESPONSE__INIT;
    reply.n_warehouses = page.items->len;
    reply.warehouses = ARENA_ARRAY(batch->arena, Ls__Warehouse *, reply.n_warehouses);
    for (size_t i = 0; i < reply.n_warehouses; i++)
        reply.warehouses[i] = warehouse_to_wire(batch->arena, page.items->pdata[i]);
    reply.next_page_token = page.next_token;
    return batch_reply(batch, 0, &reply.base);
}

static bool list_limits(struct batch *batch)
{
    const Ls__ListLimitsRequest *request = batch_request(batch, 0);
    struct page page;
    if (!page_read(batch->arena, request->page_size, request->page_token, &page, batch->status) ||
        !store_list_limits(batch->db, &page))
        return false;
    Ls__ListLimitsResponse reply = LS__LIST_LIMITS_RESPONSE__INIT;
    reply.n_limits = page.items->len;
    reply.limits = ARENA_ARRAY(batch->arena, Ls__Limit *, reply.n_limits);
    for (size_t i = 0; i < reply.n_limits; i++) {
        const struct limit *limit = page.items->pdata[i];
        reply.limits[i] = limit_to_wire(batch->arena, limit->sku, limit);
    }
    reply.next_page_token = page.next_token;
    return batch_reply(batch, 0, &reply.base);
}

static bool fill_with_reservations(struct batch *batch, const Ls__ListReservationsRequest *request,
                                   struct page *page)
{
    enum reservation_state state = (enum reservation_state)request->state;
    if (!request->by_id)
        return store_list_reservations(batch->db, state, request->sku, request->oldest_first, page);
    if (state != RESERVATION_NONE || *request->sku || request->oldest_first)
        return status_invalid(batch->status, "by_id takes no filter, and not oldest_first");
    return store_list_reservations_by_id(batch->db, page);
}

static bool list_reservations(struct batch *batch)
{
    const Ls__ListReservationsRequest *request = batch_request(batch, 0);
    struct page page;
    if (!page_read(batch->arena, request->page_size, request->page_token, &page, batch->status) ||
        !fill_with_reservations(batch, request, &page))
        return false;
    Ls__ListReservationsResponse reply = LS__LIST_RESERVATIONS_RESPONSE__INIT;
    reply.n_reservations = page.items->len;
    reply.reservations = ARENA_ARRAY(batch->arena, Ls__Reservation *, reply.n_reservations);
    for (size_t i = 0; i < reply.n_reservations; i++)
        reply.reservations[i] = reservation_to_wire(batch->arena, page.items->pdata[i]);
    reply.damaged_ids = (const char **)page.damaged_ids->pdata;
    reply.n_damaged_ids = page.damaged_ids->len;
    reply.next_page_token = page.next_token;
    return batch_reply(batch, 0, &reply.base);
}

static bool history(struct batch *batch)
{
    const Ls__HistoryRequest *request = batch_request(batch, 0);
    struct page page;
    if (!page_read(batch->arena, request->page_size, request->page_token, &page, batch->status) ||
        !store_list_movements(batch->db, request->sku, &page))
        return false;
    Ls__HistoryResponse reply = LS__HISTORY_RESPONSE__INIT;
    reply.n_movements = page.items->len;
    reply.movements = ARENA_ARRAY(batch->arena, Ls__Movement *, reply.n_movements);
    for (size_t i = 0; i < reply.n_movements; i++)
        reply.movements[i] = movement_to_wire(batch->arena, page.items->pdata[i]);
    reply.next_page_token = page.next_token;
    return batch_reply(batch, 0, &reply.base);
}

const struct step get_levels_step = {get_levels};
const struct step get_reservation_step = {get_reservation};
const struct step list_levels_step = {list_levels, .is_alone = true};
const struct step list_warehouses_step = {list_warehouses, .is_alone = true};
const struct step list_limits_step = {list_limits, .is_alone = true};
const struct step list_reservations_step = {list_reservations, .is_alone = true};
const struct step history_step = {history, .is_alone = true};
