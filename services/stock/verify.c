/* StockService.Verify and StockService.Repair. */

#include "lib/db/query.h"
#include "services/stock/service.h"
#include "services/stock/store/evidence.h"
#include "services/stock/store/history.h"
#include "services/stock/store/levels.h"

#include <inttypes.h>

static Ls__LevelFault *describe_fault(struct arena *arena, const struct evidence *evidence)
{
    Ls__LevelFault *fault = ARENA_NEW(arena, Ls__LevelFault);
    ls__level_fault__init(fault);
    fault->level = level_describe(arena, &evidence->level);
    fault->reserved = evidence->reserved;
    fault->history_on_hand = evidence->history_on_hand;
    return fault;
}

bool verify_step(struct batch *batch)
{
    const struct page *page = batch->calls[0]->work;
    struct evidence *list = NULL;
    size_t count = 0;
    if (!store_list_evidence(batch->db, page, &list, &count))
        return false;
    Ls__VerifyResponse reply = LS__VERIFY_RESPONSE__INIT;
    reply.checked = (int32_t)count;
    reply.faults = ARENA_ARRAY(batch->arena, Ls__LevelFault *, count);
    for (const struct evidence *each = list; each < list + count; each++)
        if (each->level.locked != each->reserved || each->level.on_hand != each->history_on_hand)
            reply.faults[reply.n_faults++] = describe_fault(batch->arena, each);
    if (count == page->size)
        reply.next_page_token =
            page_token(batch->arena, 0, list[count - 1].level.sku, list[count - 1].level.warehouse);
    rpc_prepare_reply(batch->calls[0], &reply.base);
    return true;
}

/* Raising `on_hand` on the word of a history that has lost rows would sell goods that are not
 * there. So its sum and its last balance must tell the same story. */
static bool check_history(const struct evidence *evidence, struct status *status)
{
    return evidence->level.on_hand == evidence->history_on_hand ||
           evidence->last_balance == evidence->history_on_hand ||
           status_refuse(status, "HISTORY_DAMAGED",
                         "the history adds up to %" PRId64 ", but its last balance is %" PRId64
                         "; count this level",
                         evidence->history_on_hand, evidence->last_balance);
}

static bool restore(struct batch *batch, struct level *level, int64_t on_hand, int64_t locked)
{
    const char *reason = arena_printf(
        batch->arena, "audit: on_hand %" PRId64 " to %" PRId64 ", locked %" PRId64 " to %" PRId64,
        level->on_hand, on_hand, level->locked, locked);
    int64_t now_ms = 0;
    if (!db_now(batch->db, &now_ms))
        return false;
    level->on_hand = on_hand;
    level->locked = locked;
    GPtrArray *notes = arena_list(batch->arena);
    g_ptr_array_add(notes, level_note_repair(batch->arena, level, reason, now_ms));
    return store_write_levels(batch->db, (struct levels){level, 1}) &&
           store_record_movements(batch->db, notes, now_ms);
}

bool repair_step(struct batch *batch)
{
    const Ls__RepairRequest *request = batch->calls[0]->request;
    struct level level = {request->sku, level_warehouse(request->warehouse)};
    /* With its row locked, neither its reservations nor its history can change. */
    if (!store_load_levels(batch->db, ROWS_LOCK, (struct levels){&level, 1}))
        return false;
    if (!level.is_stored)
        return status_set(batch->status, CODE_NOT_FOUND, "there is no level of %s in %s", level.sku,
                          level.warehouse);
    struct evidence evidence;
    int64_t locked = level.locked;
    if (!store_read_evidence(batch->db, &level, &evidence) ||
        !check_history(&evidence, batch->status) ||
        (evidence.reserved != level.locked && !store_sum_reservations(batch->db, &level, &locked)))
        return false;

    Ls__RepairResponse reply = LS__REPAIR_RESPONSE__INIT;
    reply.changed = level.on_hand != evidence.history_on_hand || level.locked != locked;
    if (reply.changed && !restore(batch, &level, evidence.history_on_hand, locked))
        return false;
    reply.level = level_describe(batch->arena, &level);
    rpc_prepare_reply(batch->calls[0], &reply.base);
    return true;
}
