/* StockService.Verify and StockService.Repair. */

#include "lib/codec/decode.h"
#include "lib/db/query.h"
#include "proto/contract/warehouse.h"
#include "services/stock/events.h"
#include "services/stock/service.h"
#include "services/stock/store/evidence.h"
#include "services/stock/store/levels.h"
#include "services/stock/wire.h"

#include <inttypes.h>

static Ls__LevelFault *describe_fault(struct arena *arena, const struct evidence *evidence)
{
    Ls__LevelFault *fault = message_new(arena, &ls__level_fault__descriptor);
    fault->level = level_to_wire(arena, &evidence->level);
    fault->reserved = evidence->reserved;
    fault->history_on_hand = evidence->history_on_hand;
    fault->misdated_units = evidence->misdated_units;
    fault->is_damaged = evidence->is_damaged;
    return fault;
}

static bool verify(struct batch *batch)
{
    const Ls__VerifyRequest *request = batch_request(batch, 0);
    struct page page;
    if (!page_read(batch->arena, request->page_size, request->page_token, &page, batch->status) ||
        !store_list_evidence(batch->db, &page))
        return false;
    Ls__VerifyResponse reply = LS__VERIFY_RESPONSE__INIT;
    reply.faults = ARENA_ARRAY(batch->arena, Ls__LevelFault *, page.items->len);
    for (unsigned i = 0; i < page.items->len; i++) {
        const struct evidence *each = page.items->pdata[i];
        reply.checked += *each->level.warehouse && level_exists(&each->level);
        if (each->is_damaged || each->level.locked != each->reserved ||
            each->level.on_hand != each->history_on_hand)
            reply.faults[reply.n_faults++] = describe_fault(batch->arena, each);
    }
    reply.next_page_token = page.next_token;
    return batch_reply(batch, 0, &reply.base);
}

/* Raising `on_hand` on the word of a history that has lost rows would sell goods that are not
 * there. So its sum and its last balance must tell the same story, but for misdated deductions,
 * which the balance has missed. */
static bool require_whole_history(const struct evidence *evidence, struct status *status)
{
    int64_t missed = evidence->last_balance - evidence->history_on_hand;
    return evidence->level.on_hand == evidence->history_on_hand ||
           (missed >= 0 && missed <= evidence->misdated_units) ||
           status_refuse(status, "HISTORY_DAMAGED",
                         "the history adds up to %" PRId64 ", but its last balance is %" PRId64
                         "; count this level",
                         evidence->history_on_hand, evidence->last_balance);
}

/* The evidence was gathered with no lock, and orders have gone on since. They move a level and its
 * evidence alike, so the error is still the same. Only a count or another repair changes it. */
static bool correct(db *db, struct evidence *evidence, struct level_change correction)
{
    struct level *level = &evidence->level;
    struct books books = books_open(db_arena(db));
    books.levels = (struct levels){level, 1};
    if (!store_load_levels(db, ROWS_LOCK, books.levels) ||
        !store_require_fresh_evidence(db, evidence) || !db_now(db, &books.now_ms))
        return false;
    correction.happened_at_ms = books.now_ms;
    correction.reason = arena_printf(
        books.arena, "audit: on_hand %" PRId64 " to %" PRId64 ", locked %" PRId64 " to %" PRId64,
        level->on_hand, level->on_hand + correction.extra, level->locked,
        level->locked + correction.locked);
    return level_apply(&books, level, correction) && books_close(db, &books);
}

static bool repair(struct batch *batch)
{
    const Ls__RepairRequest *request = batch_request(batch, 0);
    const char *warehouse = warehouse_or_default(request->warehouse);
    batch->tasks[0]->must_wait = store_is_level_held(batch->db, request->sku, warehouse);
    if (batch->tasks[0]->must_wait)
        return true;
    struct evidence evidence;
    struct level_change correction = {MOVEMENT_REPAIR, .actor = batch->tasks[0]->call->caller.name};
    if (!store_read_evidence(batch->db, request->sku, warehouse, &evidence) ||
        !require_whole_history(&evidence, batch->status) ||
        (evidence.reserved != evidence.level.locked &&
         !store_measure_unlocked(batch->db, &evidence.level, &correction.locked)))
        return false;
    correction.extra = evidence.history_on_hand - evidence.level.on_hand;

    Ls__RepairResponse reply = LS__REPAIR_RESPONSE__INIT;
    reply.changed = correction.extra != 0 || correction.locked != 0;
    if (!reply.changed && evidence.level.is_removed)
        return status_set(batch->status, CODE_NOT_FOUND, "the level of %s in %s has been removed",
                          request->sku, warehouse);
    if (reply.changed && !correct(batch->db, &evidence, correction))
        return false;
    reply.level = level_to_wire(batch->arena, &evidence.level);
    return batch_reply(batch, 0, &reply.base);
}

const struct step verify_step = {verify, .is_alone = true};
const struct step repair_step = {repair, .is_alone = true};
