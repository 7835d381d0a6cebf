/* StockService.Count. */

#include "lib/codec/decode.h"
#include "lib/db/query.h"
#include "proto/contract/fields.h"
#include "proto/contract/warehouse.h"
#include "services/stock/service.h"
#include "services/stock/steps/change.h"
#include "services/stock/store/history.h"
#include "services/stock/wire.h"

struct counting {
    const Ls__CountRequest *request;
    struct change change;
    int64_t counted_at_ms;
    /* For each level: the sum of its movements since the count; its result; the row that gave it.
     */
    int64_t *moved;
    Ls__CountResult **results;
    size_t *first_rows;
};

/* What a repeat must equal. The stored fingerprints leave a zero out, as an absent field. */
static const ProtobufCMessage *content_of(struct arena *arena, const Ls__CountRequest *request)
{
    Ls__CountRequest *content = arena_copy(arena, request, sizeof *request);
    content->dry_run = false;
    content->counts = ARENA_ARRAY(arena, Ls__CountRow *, request->n_counts);
    for (size_t i = 0; i < request->n_counts; i++) {
        content->counts[i] = arena_copy(arena, request->counts[i], sizeof(Ls__CountRow));
        if (content->counts[i]->on_hand == 0)
            content->counts[i]->given_case = LS__COUNT_ROW__GIVEN__NOT_SET;
    }
    return &content->base;
}

static bool read_clock(db *db, struct counting *counting)
{
    /* A movement dated at a count's very millisecond follows the count. Let that millisecond pass,
     * so that a count of "now" comes after every movement that was recorded before it. */
    clock_sleep_ms(1);
    return db_now(db, &counting->change.books.now_ms) &&
           field_resolve_time("counted_at_ms", counting->request->counted_at_ms,
                              counting->change.books.now_ms, &counting->counted_at_ms,
                              db_status(db));
}

/* The history since a backdated count may be long, and checkout must not wait for the sum. So it
 * lets the levels go, sums what they had until then, locks them again and adds what came since. */
static bool sum_movements(db *db, struct counting *counting)
{
    struct levels levels = counting->change.books.levels;
    int64_t since_ms = counting->counted_at_ms;
    size_t stored_count = levels_count_stored(levels);
    if (counting->change.is_dry_run || since_ms == counting->change.books.now_ms ||
        stored_count == 0)
        return store_sum_movements_up_to(db, levels, since_ms, INT64_MAX, counting->moved);
    int64_t last_id = 0;
    return store_last_movement_id(db, &last_id) && db_release_rows(db) &&
           store_sum_movements_up_to(db, levels, since_ms, last_id, counting->moved) &&
           store_load_levels(db, ROWS_LOCK, levels) &&
           (levels_count_stored(levels) == stored_count || db_conflict(db)) &&
           store_sum_movements_after(db, levels, since_ms, last_id, counting->moved) &&
           db_now(db, &counting->change.books.now_ms);
}

static bool load(db *db, struct counting *counting)
{
    const Ls__CountRequest *request = counting->request;
    struct levels keys = {ARENA_ARRAY(db_arena(db), struct level, request->n_counts),
                          request->n_counts};
    for (size_t i = 0; i < request->n_counts; i++)
        keys.items[i] = (struct level){request->counts[i]->sku,
                                       warehouse_or_default(request->counts[i]->warehouse)};
    return change_begin(&counting->change, content_of(db_arena(db), request), keys) &&
           (counting->change.is_repeat ||
            (read_clock(db, counting) && sum_movements(db, counting) &&
             change_admit_levels(&counting->change)));
}

static Ls__CountResult__Outcome apply(struct counting *counting, size_t place, int64_t counted)
{
    struct level *level = &counting->change.books.levels.items[place];
    bool is_new = !level_exists(level);
    if (counting->change.is_repeat)
        return LS__COUNT_RESULT__OUTCOME__REPEATED;
    if (!level_apply(&counting->change.books, level,
                     (struct level_change){MOVEMENT_COUNT, counted, counting->counted_at_ms,
                                           .extra = counting->moved[place],
                                           .change_id = counting->change.id}))
        return LS__COUNT_RESULT__OUTCOME__STALE;
    return is_new ? LS__COUNT_RESULT__OUTCOME__CREATED : LS__COUNT_RESULT__OUTCOME__APPLIED;
}

static Ls__CountResult *decide(struct counting *counting, size_t index, struct status *status)
{
    Ls__CountRow *const *rows = counting->request->counts;
    struct books *books = &counting->change.books;
    struct level *level =
        levels_find(books->levels, rows[index]->sku, warehouse_or_default(rows[index]->warehouse));
    size_t place = (size_t)(level - books->levels.items);
    if (counting->results[place]) {
        if (rows[counting->first_rows[place]]->on_hand == rows[index]->on_hand)
            return counting->results[place];
        status_invalid(status, "counts[%zu] and counts[%zu] give two counts for %s in %s",
                       counting->first_rows[place], index, level->sku, level->warehouse);
        return NULL;
    }
    Ls__CountResult *result = message_new(books->arena, &ls__count_result__descriptor);
    result->previous_on_hand = level->on_hand;
    result->outcome = apply(counting, place, rows[index]->on_hand);
    result->level = level_to_wire(books->arena, level);
    counting->first_rows[place] = index;
    return counting->results[place] = result;
}

static bool count(struct batch *batch)
{
    const Ls__CountRequest *request = batch_request(batch, 0);
    struct counting counting = {
        request,
        {batch, request->change_id, request->dry_run},
        .moved = ARENA_ARRAY(batch->arena, int64_t, request->n_counts),
        .results = ARENA_ARRAY(batch->arena, Ls__CountResult *, request->n_counts),
        .first_rows = ARENA_ARRAY(batch->arena, size_t, request->n_counts),
    };
    if (!load(batch->db, &counting))
        return false;

    Ls__CountResponse reply = LS__COUNT_RESPONSE__INIT;
    reply.n_results = request->n_counts;
    reply.results = ARENA_ARRAY(batch->arena, Ls__CountResult *, reply.n_results);
    for (size_t i = 0; i < reply.n_results; i++) {
        reply.results[i] = decide(&counting, i, batch->status);
        if (!reply.results[i])
            return false;
    }
    return batch_reply(batch, 0, &reply.base) && change_record(&counting.change);
}

const struct step count_step = {count, .is_alone = true};
