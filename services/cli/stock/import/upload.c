#include "services/cli/goods.h"
#include "services/cli/stock/import/import.h"

static void tally(struct import *import, const json_t *result)
{
    const char *outcome = member_text(result, "outcome");
    const json_t *level = json_object_get(result, "level");
    struct effect effect = {COUNT_AT(import->counts.items, import->chunks.done++),
                            text_equal(outcome, "CREATED"),
                            member_number(result, "previous_on_hand"),
                            member_number(level, "on_hand"), member_number(level, "locked")};
    bool is_change = effect.is_new || effect.on_hand != effect.previous_on_hand;
    if (text_equal(outcome, "STALE"))
        import->stale++;
    else if (text_equal(outcome, "REPEATED"))
        import->repeated++;
    else if (effect.is_new)
        import->created++;
    else if (is_change)
        import->changed++;
    else
        import->unchanged++;
    if (is_change && import->is_dry_run)
        g_array_append_val(import->changes, effect);
    if (effect.on_hand >= effect.locked)
        return;
    /* A count that takes goods from under an order is news, even where the order may wait. */
    if (deficit_of(level).missing == 0 && effect.on_hand >= effect.previous_on_hand)
        import->backordered++;
    else
        g_array_append_val(import->below_locked, effect);
}

/* Sends the next counts that share a time. */
static bool send_chunk(struct cli *cli, void *context, size_t number)
{
    struct import *import = context;
    const struct count *counts = COUNT_AT(import->counts.items, import->chunks.done);
    size_t most = (size_t)MIN(import->counts.items->len - import->chunks.done, CHUNK_SIZE);
    json_t *rows = json_array();
    size_t size = 0;
    for (; size < most && counts[size].at_ms == counts->at_ms; size++)
        json_array_append_new(rows, json_pack("{ss ss sI}", "sku", counts[size].row.sku,
                                              "warehouse", counts[size].row.warehouse, "on_hand",
                                              (json_int_t)counts[size].on_hand));
    struct arena arena = {0};
    json_t *request =
        json_build(&arena, "{ss so sI sb}", "change_id",
                   arena_printf(&arena, "%s-%zu", import->chunks.change_id, number), "counts", rows,
                   "counted_at_ms", (json_int_t)counts->at_ms, "dry_run", import->is_dry_run);
    const json_t *reply = request_send(cli, &arena, STOCK_METHOD("Count"), request);
    const json_t *results = json_object_get(reply, "results");
    bool is_stored = reply && (json_array_size(results) == size ||
                               status_set(&cli->status, CODE_UNKNOWN, "the reply lacks some row"));
    for (size_t i = 0; is_stored && i < size; i++)
        tally(import, json_array_get(results, i));
    if (!is_stored && failure_exit_status(cli->status.code) == EXIT_UNREACHABLE)
        import->chunks.in_doubt = (json_int_t)size;
    arena_clear(&arena);
    return is_stored;
}

bool import_upload(struct cli *cli, struct import *import)
{
    import->below_locked = items_new(&cli->arena, sizeof(struct effect));
    import->changes = items_new(&cli->arena, sizeof(struct effect));
    import->chunks.total = import->counts.items->len;
    return chunks_send(cli, &import->chunks, send_chunk, import);
}
