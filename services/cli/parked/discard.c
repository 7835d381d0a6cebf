#include "lib/codec/json.h"
#include "proto/contract/topology.h"
#include "services/cli/parked/broker.h"
#include "services/cli/parked/commands.h"
#include "services/cli/request.h"
#include "services/cli/view/cell.h"

#include <inttypes.h>

static void view(struct cli *cli, const json_t *reply)
{
    (void)cli;
    int64_t count = member_number(reply, "discarded");
    printf("Discarded %" PRId64 " message%s.\n", count, count == 1 ? "" : "s");
}

static enum exit_status run(struct cli *cli)
{
    int64_t count = 0;
    mq *mq = broker_open(cli);
    bool is_done = mq && mq_purge(mq, PARKED_QUEUE, &count, &cli->status);
    mq_close(mq);
    if (!is_done)
        return broker_report_failure(cli);
    json_t *reply = json_pack("{sI}", "discarded", (json_int_t)count);
    return request_show(cli, json_adopt(&cli->arena, reply), view);
}

const struct command parked_discard_command = {
    .name = "parked discard",
    .operands = "",
    .summary = "Delete all the parked messages",
    .description =
        "No stock is lost by it: the sweep announces every lock that is still held, and\n"
        "the audit reports every disagreement. Their reasons are lost, so list them first.",
    .examples = EXAMPLES("lockstock parked discard"),
    .run = run,
};
