/* StockService.Availability: Lock's own rules, on levels that are only read. */

#include "services/stock/rules/sources.h"
#include "services/stock/service.h"
#include "services/stock/store/levels.h"
#include "services/stock/store/purchases.h"
#include "services/stock/wire.h"

static bool load(struct batch *batch, struct books *books)
{
    GPtrArray *skus = arena_list(batch->arena);
    for (size_t i = 0; i < batch->count; i++) {
        const Ls__AvailabilityRequest *request = batch_request(batch, i);
        for (size_t j = 0; j < request->n_skus; j++)
            g_ptr_array_add(skus, (void *)request->skus[j]);
    }
    if (!store_load_skus(batch->db, ROWS_READ, names_in(skus), books))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        const Ls__AvailabilityRequest *request = batch_request(batch, i);
        for (size_t j = 0; j < request->n_skus; j++)
            purchase_expect(books, request->skus[j], request->customer_id);
    }
    return store_load_purchases(batch->db, books);
}

static bool answer(struct batch *batch, size_t index, struct books *books)
{
    const Ls__AvailabilityRequest *request = batch_request(batch, index);
    struct names warehouses = warehouses_distinct(
        batch->arena, (struct names){request->warehouses, request->n_warehouses});
    Ls__AvailabilityResponse reply = LS__AVAILABILITY_RESPONSE__INIT;
    reply.n_skus = request->n_skus;
    reply.skus = ARENA_ARRAY(batch->arena, Ls__SkuAvailability *, reply.n_skus);
    for (size_t i = 0; i < reply.n_skus; i++)
        reply.skus[i] = availability_to_wire(
            batch->arena, request->skus[i],
            sources_availability(books, request->skus[i], warehouses, request->customer_id));
    return batch_reply(batch, index, &reply.base);
}

static bool availability(struct batch *batch)
{
    struct books books = books_open(batch->arena);
    if (!load(batch, &books))
        return false;
    for (size_t i = 0; i < batch->count; i++)
        if (!answer(batch, i, &books))
            return false;
    return true;
}

const struct step availability_step = {availability};
