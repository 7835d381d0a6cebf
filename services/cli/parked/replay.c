#include "lib/codec/json.h"
#include "proto/contract/topology.h"
#include "services/cli/parked/broker.h"
#include "services/cli/parked/commands.h"
#include "services/cli/request.h"
#include "services/cli/view/cell.h"

#include <inttypes.h>

struct replay {
    /* Two connections, because the broker stops reading from a publisher during an alarm. */
    mq *consumer, *publisher;
    int64_t left, replayed;
};

static bool replay_next(struct replay *replay, struct arena *arena, struct status *status)
{
    struct mq_delivery delivery;
    if (!mq_fetch(replay->consumer, arena, PARKED_QUEUE, NULL, &delivery, status))
        return false;
    if (delivery.tag == 0) {
        replay->left = 0;
        return true;
    }
    struct mq_message message = {STOCK_EXCHANGE, KEY_RELEASE_MANUAL, delivery.body,
                                 .is_mandatory = true};
    /* Confirm, then ack: dying between them repeats a reminder, which is harmless. */
    if (!mq_publish(replay->publisher, &message, 1, status) ||
        !mq_ack(replay->consumer, delivery.tag, status))
        return false;
    replay->left--;
    replay->replayed++;
    return true;
}

static bool replay_all(struct replay *replay, struct status *status)
{
    /* Counted once: what the worker parks again joins the back of the queue, and stays there. */
    bool is_going = mq_depth(replay->consumer, PARKED_QUEUE, &replay->left, NULL, status);
    while (is_going && replay->left > 0) {
        struct arena arena = {0};
        is_going = replay_next(replay, &arena, status);
        arena_clear(&arena);
    }
    return is_going;
}

static void view(struct cli *cli, const json_t *reply)
{
    (void)cli;
    int64_t count = member_number(reply, "replayed");
    if (count == 0)
        puts("No parked messages.");
    else
        printf("Replayed %" PRId64
               " message%s. See what is parked again with: lockstock parked list\n",
               count, count == 1 ? "" : "s");
}

static enum exit_status run(struct cli *cli)
{
    struct replay replay = {broker_open(cli)};
    replay.publisher = replay.consumer ? broker_open(cli) : NULL;
    bool is_done = replay.publisher && replay_all(&replay, &cli->status);
    mq_close(replay.consumer);
    mq_close(replay.publisher);

    json_t *progress =
        json_adopt(&cli->arena, json_pack("{sI}", "replayed", (json_int_t)replay.replayed));
    if (is_done)
        return request_show(cli, progress, view);
    cli->details = progress;
    if (replay.replayed > 0)
        status_prefix(&cli->status, "after replaying %" PRId64 ": ", replay.replayed);
    return broker_report_failure(cli);
}

const struct command parked_replay_command = {
    .name = "parked replay",
    .operands = "",
    .summary = "Give the parked messages to the release worker again",
    .description =
        "Put their cause right first: a message that still cannot succeed is parked again.",
    .examples = EXAMPLES("lockstock parked replay"),
    .run = run,
};
