/* StockService.Locate. */

#include "services/stock/service.h"
#include "services/stock/store/levels.h"
#include "services/stock/store/warehouses.h"

static bool locate(struct batch *batch)
{
    const Ls__LocateRequest *request = batch_request(batch, 0);
    struct levels levels = {ARENA_ARRAY(batch->arena, struct level, request->n_places)};
    struct names names = {ARENA_ARRAY(batch->arena, const char *, request->n_places)};
    for (size_t i = 0; i < request->n_places; i++) {
        const Ls__Place *place = request->places[i];
        if (*place->sku)
            levels.items[levels.count++] = (struct level){place->sku, place->warehouse};
        else
            names.items[names.count++] = place->warehouse;
    }
    levels_sort(&levels);
    GHashTable *warehouses = arena_map(batch->arena);
    if (!store_load_levels(batch->db, ROWS_READ, levels) ||
        !store_find_warehouses(batch->db, names, warehouses))
        return false;

    Ls__LocateResponse reply = LS__LOCATE_RESPONSE__INIT;
    reply.unknown = ARENA_ARRAY(batch->arena, Ls__Place *, request->n_places);
    for (size_t i = 0; i < request->n_places; i++) {
        Ls__Place *place = request->places[i];
        if (!(*place->sku ? level_exists(levels_find(levels, place->sku, place->warehouse))
                          : g_hash_table_contains(warehouses, place->warehouse)))
            reply.unknown[reply.n_unknown++] = place;
    }
    return batch_reply(batch, 0, &reply.base);
}

const struct step locate_step = {locate, .is_alone = true};
