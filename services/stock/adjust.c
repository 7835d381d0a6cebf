/* StockService.Adjust. */

#include "lib/db/query.h"
#include "proto/contract/fields.h"
#include "services/stock/change.h"
#include "services/stock/service.h"

#include <inttypes.h>

static bool check_balance(const struct level *level, int64_t effect, struct status *status)
{
    if (effect < 0 && level->on_hand + effect < 0)
        return status_refuse(status, "BELOW_ZERO",
                             "%s has %" PRId64 " on hand in %s, too few to take %" PRId64 " away",
                             level->sku, level->on_hand, level->warehouse, -effect);
    return effect <= 0 || level->on_hand + effect <= LIMIT_AMOUNT ||
           status_invalid(status, "delta would take on_hand past %" PRId64, LIMIT_AMOUNT);
}

static bool apply(struct batch *batch, const Ls__AdjustRequest *request,
                  const struct change *change, struct level *level)
{
    int64_t now_ms = 0;
    int64_t happened_at_ms = 0;
    if (!db_now(batch->db, &now_ms) ||
        !field_resolve_time("happened_at_ms", request->happened_at_ms, now_ms, &happened_at_ms,
                            batch->status) ||
        !check_balance(level, level_effect(level, request->delta, happened_at_ms), batch->status))
        return false;
    Ls__Movement *movement = level_move(batch->arena, level, LS__MOVEMENT__KIND__ADJUSTMENT,
                                        request->delta, happened_at_ms);
    movement->reason = request->reason;
    GPtrArray *movements = arena_list(batch->arena);
    g_ptr_array_add(movements, movement);
    return change_record(batch->db, change, (struct levels){level, 1}, movements, now_ms);
}

bool adjust_step(struct batch *batch)
{
    const Ls__AdjustRequest *request = batch->calls[0]->request;
    struct level level = {request->sku, level_warehouse(request->warehouse)};
    struct change change;
    if (!change_begin(batch->db, request->change_id, &request->base, ROWS_LOCK,
                      (struct levels){&level, 1}, &change) ||
        (!change.is_repeat && !apply(batch, request, &change, &level)))
        return false;
    rpc_prepare_reply(batch->calls[0], &level_describe(batch->arena, &level)->base);
    return true;
}
