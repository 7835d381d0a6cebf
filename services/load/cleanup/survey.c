/* Which levels runs have created. A name proves nothing: a shop may sell a load-bearing-wall. */

#include "lib/codec/decode.h"
#include "lockstock/v1/stock.pb-c.h"
#include "proto/contract/limits.h"
#include "services/load/cleanup/leftover.h"
#include "services/load/names.h"

enum { HISTORIES_AT_ONCE = 32 };

static void add_candidate(void *context, const struct listed_level *level)
{
    struct cleanup *cleanup = context;
    if (!names_has_prefix(level->sku) || !text_equal(level->warehouse, DEFAULT_WAREHOUSE))
        return;
    struct leftover *leftover = ARENA_NEW(cleanup->arena, struct leftover);
    *leftover = (struct leftover){arena_text(cleanup->arena, level->sku), .locked = level->locked};
    g_ptr_array_add(cleanup->leftovers, leftover);
    g_hash_table_insert(cleanup->leftovers_by_sku, (void *)leftover->sku, leftover);
}

static void prove_by_run(struct cleanup *cleanup)
{
    const GPtrArray *items = cleanup->run->workload->items;
    for (unsigned i = 0; i < items->len; i++) {
        const struct item *item = items->pdata[i];
        struct leftover *leftover = leftovers_find(cleanup, item->sku, DEFAULT_WAREHOUSE);
        if (leftover) {
            leftover->is_proven = true;
            leftover->has_limit = cleanup->plan->per_customer > 0;
        }
    }
}

static const ProtobufCMessage *ask_history(struct arena *arena, const struct leftover *leftover)
{
    Ls__HistoryRequest *request = message_new(arena, &ls__history_request__descriptor);
    request->sku = leftover->sku;
    request->page_token = leftover->page_token;
    return &request->base;
}

static bool is_by_its_run(const json_t *movement, const char *sku, const char *name)
{
    const char *id = reply_text(movement, "change_id");
    return strncmp(id, sku, NAMES_PREFIX_SIZE) == 0 &&
           g_str_has_prefix(id + NAMES_PREFIX_SIZE, name);
}

/* Goes back to the run's count. After a removal, someone else has made the level anew. */
static bool read_history(G_GNUC_UNUSED void *context, struct leftover *leftover, const json_t *page)
{
    const json_t *movements = json_object_get(page, "movements");
    for (size_t i = 0; i < json_array_size(movements); i++) {
        const json_t *movement = json_array_get(movements, i);
        const char *kind = reply_text(movement, "kind");
        if (text_equal(kind, "LIMIT"))
            leftover->has_limit |= is_by_its_run(movement, leftover->sku, NAMES_LIMIT);
        if (!text_equal(reply_text(movement, "warehouse"), DEFAULT_WAREHOUSE))
            continue;
        leftover->is_proven =
            text_equal(kind, "COUNT") && is_by_its_run(movement, leftover->sku, NAMES_COUNT);
        if (leftover->is_proven || text_equal(kind, "REMOVAL"))
            return false;
    }
    return true;
}

bool leftovers_survey(struct cleanup *cleanup)
{
    static const struct sku_listing histories = {"read the history", "finding who made",
                                                 HISTORIES_AT_ONCE, ask_history, read_history};
    GPtrArray *candidates = cleanup->leftovers = arena_list(cleanup->arena);
    cleanup->leftovers_by_sku = arena_map(cleanup->arena);
    cleanup->plan->show_progress("cleaning up: listing the levels");
    if (!levels_list(cleanup->channel, cleanup->prefix, add_candidate, cleanup, &cleanup->failure))
        return status_prefix(&cleanup->failure, "cannot list the levels: ");
    if (cleanup->run)
        prove_by_run(cleanup);
    else if (!leftovers_read_each(cleanup, &histories))
        return false;

    cleanup->leftovers = arena_list(cleanup->arena);
    for (unsigned i = 0; i < candidates->len; i++) {
        struct leftover *leftover = candidates->pdata[i];
        if (leftover->is_proven)
            g_ptr_array_add(cleanup->leftovers, leftover);
        else
            g_hash_table_remove(cleanup->leftovers_by_sku, leftover->sku);
    }
    return true;
}
