#include "services/cli/stock/change.h"

#include "lib/codec/json.h"
#include "lockstock/v1/stock.pb-c.h"
#include "proto/contract/limits.h"
#include "services/cli/advice.h"
#include "services/cli/view/cell.h"
#include "services/cli/view/output.h"
#include "services/cli/view/text.h"

const char *change_id_choose(struct arena *arena, const char *given)
{
    return *given ? given : arena_adopt(arena, g_uuid_string_random(), g_free);
}

static void explain_retry(struct cli *cli, const char *change_id)
{
    cli->retry_advice = arena_printf(&cli->arena,
                                     "The change may or may not be recorded. So that it counts "
                                     "only once, run the same command again with: --change-id %s",
                                     text_escape(&cli->arena, change_id));
    if (!cli->details)
        cli->details = json_adopt(&cli->arena, json_object());
    json_object_set_new(cli->details, "change_id", json_string(change_id));
}

enum exit_status change_run(struct cli *cli, const char *method, const ProtobufCMessage *request,
                            const char *change_id, reply_view *view)
{
    const json_t *reply = request_send(cli, &cli->arena, method, request);
    if (!reply && advice_exit_status(cli->status.code) == EXIT_UNREACHABLE)
        explain_retry(cli, change_id);
    return request_show(cli, reply, view);
}

void change_note_other_warehouses(struct cli *cli, const char *sku, const char *warehouse)
{
    bool was_answered = cli->status.code == CODE_OK || cli->status.code == CODE_FAILED_PRECONDITION;
    if (cli->options.is_json || !was_answered || !text_equal(warehouse, DEFAULT_WAREHOUSE))
        return;
    Ls__GetStockRequest request = LS__GET_STOCK_REQUEST__INIT;
    request.skus = &sku;
    request.n_skus = 1;
    const json_t *levels = json_object_get(
        request_send(cli, &cli->arena, STOCK_METHOD("Get"), &request.base), "levels");
    for (size_t i = 0; i < json_array_size(levels); i++) {
        const char *other = member_text(json_array_get(levels, i), "warehouse");
        if (!text_equal(other, warehouse))
            output_note("That was for %s. This SKU is also in %s; choose with --warehouse.",
                        warehouse, other);
    }
}
