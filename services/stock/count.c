/* StockService.Count. */

#include "lib/db/query.h"
#include "proto/contract/fields.h"
#include "services/stock/change.h"
#include "services/stock/service.h"
#include "services/stock/store/history.h"

struct counting {
    struct arena *arena;
    struct levels levels;
    /* For each level: its result, and the row that gave it. */
    Ls__CountResult **results;
    size_t *first_rows;
    struct change change;
    GPtrArray *movements;
    int64_t now_ms, counted_at_ms;
};

static bool load(struct batch *batch, const Ls__CountRequest *request, struct counting *counting)
{
    struct levels *levels = &counting->levels;
    *levels = (struct levels){ARENA_ARRAY(batch->arena, struct level, request->n_counts),
                              request->n_counts};
    for (size_t i = 0; i < request->n_counts; i++)
        levels->items[i] =
            (struct level){request->counts[i]->sku, level_warehouse(request->counts[i]->warehouse)};
    levels_sort(levels);

    Ls__CountRequest content = *request;
    content.dry_run = false;
    if (!change_begin(batch->db, request->change_id, &content.base,
                      request->dry_run ? ROWS_READ : ROWS_LOCK, *levels, &counting->change))
        return false;
    if (counting->change.is_repeat)
        return true;
    /* A movement dated at a count's very millisecond follows the count. Let that millisecond pass,
     * so that a count of "now" comes after every movement that was recorded before it. */
    clock_sleep_ms(1);
    return db_now(batch->db, &counting->now_ms) &&
           field_resolve_time("counted_at_ms", request->counted_at_ms, counting->now_ms,
                              &counting->counted_at_ms, batch->status) &&
           store_sum_movements(batch->db, *levels, counting->counted_at_ms);
}

static Ls__CountResult__Outcome apply(struct counting *counting, struct level *level,
                                      int64_t counted)
{
    if (counting->change.is_repeat)
        return LS__COUNT_RESULT__OUTCOME__REPEATED;
    Ls__Movement *movement = level_count(counting->arena, level, counted, counting->counted_at_ms);
    if (!movement)
        return LS__COUNT_RESULT__OUTCOME__STALE;
    g_ptr_array_add(counting->movements, movement);
    return level->is_stored ? LS__COUNT_RESULT__OUTCOME__APPLIED
                            : LS__COUNT_RESULT__OUTCOME__CREATED;
}

static Ls__CountResult *decide(struct counting *counting, const Ls__CountRequest *request,
                               size_t index, struct status *status)
{
    const Ls__CountRow *row = request->counts[index];
    struct level *level = levels_find(counting->levels, row->sku, level_warehouse(row->warehouse));
    size_t place = (size_t)(level - counting->levels.items);
    if (counting->results[place]) {
        if (request->counts[counting->first_rows[place]]->on_hand == row->on_hand)
            return counting->results[place];
        status_invalid(status, "counts[%zu] and counts[%zu] give two counts for %s in %s",
                       counting->first_rows[place], index, level->sku, level->warehouse);
        return NULL;
    }
    Ls__CountResult *result = ARENA_NEW(counting->arena, Ls__CountResult);
    ls__count_result__init(result);
    result->previous_on_hand = level->on_hand;
    result->outcome = apply(counting, level, row->on_hand);
    result->level = level_describe(counting->arena, level);
    counting->first_rows[place] = index;
    return counting->results[place] = result;
}

bool count_step(struct batch *batch)
{
    const Ls__CountRequest *request = batch->calls[0]->request;
    struct counting counting = {
        .arena = batch->arena,
        .results = ARENA_ARRAY(batch->arena, Ls__CountResult *, request->n_counts),
        .first_rows = ARENA_ARRAY(batch->arena, size_t, request->n_counts),
        .movements = arena_list(batch->arena),
    };
    if (!load(batch, request, &counting))
        return false;

    Ls__CountResponse reply = LS__COUNT_RESPONSE__INIT;
    reply.n_results = request->n_counts;
    reply.results = ARENA_ARRAY(batch->arena, Ls__CountResult *, reply.n_results);
    for (size_t i = 0; i < reply.n_results; i++) {
        reply.results[i] = decide(&counting, request, i, batch->status);
        if (!reply.results[i])
            return false;
    }
    rpc_prepare_reply(batch->calls[0], &reply.base);

    if (request->dry_run)
        db_waive_durability(batch->db);
    return request->dry_run || counting.change.is_repeat ||
           change_record(batch->db, &counting.change, counting.levels, counting.movements,
                         counting.now_ms);
}
