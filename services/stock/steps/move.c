/* StockService.Adjust, Receive and Transfer: goods come, go or move, with no order. */

#include "proto/contract/fields.h"
#include "proto/contract/goods_codec.h"
#include "proto/contract/warehouse.h"
#include "services/stock/service.h"
#include "services/stock/steps/change.h"
#include "services/stock/wire.h"

static bool begin(struct change *change, const ProtobufCMessage *content, struct levels keys,
                  struct cause *cause)
{
    return change_begin(change, content, keys) &&
           (change->is_repeat ||
            (change_admit_levels(change) &&
             field_resolve_time("happened_at_ms", cause->happened_at_ms, change->books.now_ms,
                                &cause->happened_at_ms, change->batch->status)));
}

static struct levels keys_of(struct arena *arena, struct lines lines, struct names warehouses)
{
    struct levels keys = {ARENA_ARRAY(arena, struct level, lines.count * warehouses.count)};
    for (size_t i = 0; i < lines.count; i++)
        for (size_t j = 0; j < warehouses.count; j++)
            keys.items[keys.count++] = (struct level){lines.items[i].sku, warehouses.items[j]};
    return keys;
}

static bool adjust(struct batch *batch)
{
    const Ls__AdjustRequest *request = batch_request(batch, 0);
    struct level level = {request->sku, warehouse_or_default(request->warehouse)};
    struct change change = {batch, request->change_id};
    struct cause cause = {request->change_id, request->reason, request->happened_at_ms};
    struct refusal refusal = {0};
    if (!begin(&change, &request->base, (struct levels){&level, 1}, &cause))
        return false;
    if (!change.is_repeat && !books_adjust(&change.books, &level, request->delta, cause, &refusal))
        return change_refuse(&change, &refusal);
    return change_record(&change) &&
           batch_reply(batch, 0, &level_to_wire(batch->arena, &level)->base);
}

static bool receive(struct batch *batch)
{
    struct arena *arena = batch->arena;
    Ls__ReceiveRequest request = *(const Ls__ReceiveRequest *)batch_request(batch, 0);
    struct change change = {batch, request.change_id, request.dry_run};
    request.dry_run = false;
    const char *warehouse = warehouse_or_default(request.warehouse);
    struct lines lines =
        lines_summed(arena, lines_from_wire(arena, request.lines, request.n_lines));
    struct cause cause = {request.change_id, request.reason, request.happened_at_ms};
    struct refusal refusal = {0};
    if (!begin(&change, &request.base, keys_of(arena, lines, (struct names){&warehouse, 1}),
               &cause))
        return false;
    return change.is_repeat || books_receive(&change.books, warehouse, lines, cause, &refusal)
               ? change_finish(&change)
               : change_refuse(&change, &refusal);
}

/* Both sides are locked by one pass in key order, so opposite transfers cannot deadlock. */
static bool transfer(struct batch *batch)
{
    struct arena *arena = batch->arena;
    Ls__TransferRequest request = *(const Ls__TransferRequest *)batch_request(batch, 0);
    struct change change = {batch, request.change_id, request.dry_run};
    request.dry_run = false;
    const char *sides[] = {warehouse_or_default(request.source),
                           warehouse_or_default(request.destination)};
    struct lines lines =
        lines_summed(arena, lines_from_wire(arena, request.lines, request.n_lines));
    struct cause cause = {request.change_id, request.reason, request.happened_at_ms};
    struct refusal refusal = {0};
    if (!begin(&change, &request.base, keys_of(arena, lines, (struct names){sides, 2}), &cause))
        return false;
    return change.is_repeat ||
                   books_transfer(&change.books, sides[0], sides[1], lines, cause, &refusal)
               ? change_finish(&change)
               : change_refuse(&change, &refusal);
}

const struct step adjust_step = {adjust, .is_alone = true};
const struct step receive_step = {receive, .is_alone = true};
const struct step transfer_step = {transfer, .is_alone = true};
