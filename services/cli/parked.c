/* The messages that the release worker gave up on. These commands talk to the broker. */

#include "lib/codec/decode.h"
#include "lib/mq/mq.h"
#include "lockstock/v1/events.pb-c.h"
#include "proto/contract/topology.h"
#include "services/cli/listing.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"
#include "services/cli/view/text.h"

#include <inttypes.h>

enum { SHOWN_IDS = 10, HEX_PREFIX_SIZE = 32 };

/* The connection ends with `arena`. NULL if `cli->status` says why there is none. */
static mq *open_broker(struct cli *cli, struct arena *arena)
{
    struct mq_source *source = ARENA_NEW(&cli->arena, struct mq_source);
    *source = (struct mq_source){.topology = &topology, .tls = cli->options.tls};
    if (!*cli->options.amqp_url) {
        status_invalid(&cli->status, "the broker has no address: set LOCKSTOCK_AMQP_URL or "
                                     "--amqp-url to amqp://user:password@host:port/vhost");
        return NULL;
    }
    source->nodes = mq_parse_urls(&cli->arena, cli->options.amqp_url, &cli->status);
    if (!source->nodes) {
        status_prefix(&cli->status, "LOCKSTOCK_AMQP_URL (--amqp-url) ");
        return NULL;
    }
    cli->retry_advice = "No message is lost. It is safe to run the same command again.";
    cli->advice = "Check that the broker is up, and that LOCKSTOCK_AMQP_URL is right.";
    return arena_adopt(arena, mq_open(source, &cli->status), (GDestroyNotify)mq_close);
}

/* A message's reason and size, with its order ids or, if it names none, its first bytes in hex. */
static json_t *describe(struct arena *arena, const struct mq_delivery *delivery)
{
    struct bytes body = delivery->body;
    struct status ignored;
    const Ls__Reminder *reminder =
        decode_bytes(arena, &ls__reminder__descriptor, body, DECODE_TOLERANT, &ignored);
    json_t *ids = json_array();
    for (size_t i = 0; reminder && i < reminder->n_order_ids; i++)
        json_array_append_new(ids, json_string(reminder->order_ids[i]));
    const char *hex = "";
    for (size_t i = 0; json_array_size(ids) == 0 && i < MIN(body.size, HEX_PREFIX_SIZE); i++)
        hex = arena_printf(arena, "%s%02x", hex, (unsigned char)body.data[i]);
    const char *reason = arena_adopt(arena, g_utf8_make_valid(delivery->header_value, -1), g_free);
    return json_pack("{ss sI so ss}", "reason", reason, "size", (json_int_t)body.size, "order_ids",
                     ids, "hex_prefix", hex);
}

static const char *id_text(struct arena *arena, const json_t *id)
{
    (void)arena;
    return json_string_value(id);
}

static const char *content(struct arena *arena, const json_t *message)
{
    const json_t *ids = json_object_get(message, "order_ids");
    const char *hex = member_text(message, "hex_prefix");
    if (*hex)
        return arena_printf(arena, "hex %s%s", hex,
                            member_number(message, "size") > HEX_PREFIX_SIZE ? "..." : "");
    return arena_printf(arena, "%s%s", cell_join(arena, ids, id_text, ", ", SHOWN_IDS),
                        json_array_size(ids) > SHOWN_IDS ? " (see --json)" : "");
}

static void view_list(struct cli *cli, const json_t *reply)
{
    const json_t *messages = json_object_get(reply, "messages");
    const struct column *columns = COLUMNS({"BYTES", "size", CELL_NUMBER}, {"REASON", "reason"},
                                           {"ORDER IDS OR BODY", .derive = content});
    if (json_array_size(messages) == 0)
        puts("No parked messages.");
    else
        table_print_rows(stdout, columns, messages);
    int64_t limit = member_number(cli->given, "limit");
    if (limit > 0 && member_number(reply, "total") > limit)
        output_note("There are more messages: raise --limit, or leave it out.");
}

/* Acks nothing, so all go back to the queue when the connection ends, however it ends. */
static enum exit_status run_list(struct cli *cli)
{
    int64_t limit = member_number(cli->given, "limit");
    int64_t total = 0;
    struct arena *visit = INNER_ARENA(&cli->arena);
    mq *mq = open_broker(cli, visit);
    if (!mq || !mq_depth(mq, PARKED_QUEUE, &total, NULL, &cli->status))
        return failure_report(cli);
    json_t *messages = json_build(&cli->arena, "[]");
    struct arena *arena = INNER_ARENA(&cli->arena);
    for (int64_t left = limit > 0 ? MIN(limit, total) : total; left > 0; left--) {
        struct mq_delivery delivery;
        if (!mq_fetch(mq, arena, PARKED_QUEUE, PARKED_REASON_HEADER, &delivery, &cli->status))
            return failure_report(cli);
        if (delivery.tag == 0)
            break;
        json_array_append_new(messages, describe(arena, &delivery));
        arena_clear(arena);
    }
    /* Before a pager can keep us waiting. */
    arena_clear(visit);
    return request_show(
        cli, json_build(&cli->arena, "{sO sI}", "messages", messages, "total", (json_int_t)total));
}

const struct command parked_list_command = {
    .name = "parked list",
    .summary = "Show the messages that the release worker gave up on",
    .description =
        "They stay in the queue. One that names no orders is shown by its first bytes, in hex.",
    .examples = EXAMPLES("lockstock parked list"),
    .fields = FIELDS(LIMIT_FIELD),
    .view = view_list,
    .run = run_list,
};

static bool replay(struct cli *cli, json_int_t *replayed)
{
    /* Two connections, because the broker stops reading from a publisher during an alarm. */
    mq *consumer = open_broker(cli, &cli->arena);
    mq *publisher = consumer ? open_broker(cli, &cli->arena) : NULL;
    /* Counted once: what the worker parks again joins the back of the queue, and stays there. */
    int64_t total = 0;
    if (!publisher || !mq_depth(consumer, PARKED_QUEUE, &total, NULL, &cli->status))
        return false;
    for (struct arena *arena = INNER_ARENA(&cli->arena); *replayed < total; ++*replayed) {
        struct mq_delivery delivery;
        if (!mq_fetch(consumer, arena, PARKED_QUEUE, NULL, &delivery, &cli->status))
            return false;
        if (delivery.tag == 0)
            break;
        struct mq_message message = {STOCK_EXCHANGE, KEY_RELEASE_MANUAL, delivery.body,
                                     .is_mandatory = true};
        /* Confirm, then ack: dying between them repeats a reminder, which is harmless. */
        if (!mq_publish(publisher, &message, 1, &cli->status) ||
            !mq_ack(consumer, delivery.tag, &cli->status))
            return false;
        arena_clear(arena);
    }
    return true;
}

static enum exit_status run_replay(struct cli *cli)
{
    json_int_t count = 0;
    bool is_done = replay(cli, &count);
    cli->details = json_build(&cli->arena, "{sI}", "replayed", count);
    if (!is_done && count > 0)
        status_prefix(&cli->status, "after replaying %lld: ", count);
    if (!is_done)
        return failure_report(cli);
    if (cli->options.is_json)
        output_json(cli->details);
    else if (count == 0)
        puts("No parked messages.");
    else
        printf("Replayed %lld message%s. See what is parked again with: lockstock parked list\n",
               count, plural_ending(count));
    return EXIT_DONE;
}

const struct command parked_replay_command = {
    .name = "parked replay",
    .summary = "Give the parked messages to the release worker again",
    .description =
        "Put their cause right first: a message that still cannot succeed is parked again.",
    .examples = EXAMPLES("lockstock parked replay"),
    .run = run_replay,
};

static enum exit_status run_discard(struct cli *cli)
{
    int64_t count = 0;
    mq *mq = open_broker(cli, &cli->arena);
    if (!mq || !mq_purge(mq, PARKED_QUEUE, &count, &cli->status))
        return failure_report(cli);
    if (cli->options.is_json)
        output_json(json_build(&cli->arena, "{sI}", "discarded", (json_int_t)count));
    else
        printf("Discarded %" PRId64 " message%s.\n", count, plural_ending(count));
    return EXIT_DONE;
}

const struct command parked_discard_command = {
    .name = "parked discard",
    .summary = "Delete all the parked messages",
    .description =
        "No stock is lost by it: the sweep announces every lock that is still held, and\n"
        "the audit reports every disagreement. Their reasons are lost, so list them first.",
    .examples = EXAMPLES("lockstock parked discard"),
    .run = run_discard,
};
