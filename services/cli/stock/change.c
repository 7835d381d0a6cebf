#include "services/cli/stock/change.h"

#include "lib/codec/json.h"
#include "services/cli/advice.h"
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
