#include "lib/codec/json.h"
#include "proto/contract/topology.h"
#include "services/cli/listing.h"
#include "services/cli/parked/broker.h"
#include "services/cli/parked/commands.h"
#include "services/cli/parked/message.h"
#include "services/cli/request.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"

enum { SHOWN_IDS = 10 };

static int64_t limit;

static const struct setting flags[] = {
    LISTING_LIMIT_FLAG(&limit),
    {0},
};

static const char *content(struct arena *arena, const json_t *message)
{
    const json_t *ids = json_object_get(message, "order_ids");
    size_t count = json_array_size(ids);
    const char *hex = member_text(message, "hex_prefix");
    if (*hex) {
        bool is_cut = (int64_t)strlen(hex) / 2 < member_number(message, "size");
        return arena_printf(arena, "hex %s%s", hex, is_cut ? "..." : "");
    }
    const char *text = "";
    for (size_t i = 0; i < MIN(count, SHOWN_IDS); i++)
        text = arena_printf(arena, "%s%s%s", text, i > 0 ? ", " : "",
                            json_string_value(json_array_get(ids, i)));
    return count > SHOWN_IDS
               ? arena_printf(arena, "%s and %zu more (see --json)", text, count - SHOWN_IDS)
               : text;
}

static const struct column columns[] = {
    {"BYTES", "size", CELL_NUMBER},
    {"REASON", "reason", CELL_TEXT},
    {"ORDER IDS OR BODY", NULL, CELL_TEXT, content},
    {0},
};

static void view(struct cli *cli, const json_t *reply)
{
    (void)cli;
    const json_t *messages = json_object_get(reply, "messages");
    if (json_array_size(messages) == 0)
        puts("No parked messages.");
    else
        table_print_rows(stdout, columns, messages);
    if (limit > 0 && member_number(reply, "total") > limit)
        output_note("There are more messages: raise --limit, or leave it out.");
}

/* Acks nothing, so all go back to the queue when the connection ends, however it ends. */
static bool peek(mq *mq, int64_t count, json_t *messages, struct status *status)
{
    for (; count > 0; count--) {
        struct arena arena = {0};
        struct mq_delivery delivery;
        bool is_fetched =
            mq_fetch(mq, &arena, PARKED_QUEUE, PARKED_REASON_HEADER, &delivery, status);
        if (is_fetched && delivery.tag != 0)
            json_array_append_new(messages, parked_describe(&arena, &delivery));
        arena_clear(&arena);
        if (!is_fetched || delivery.tag == 0)
            return is_fetched;
    }
    return true;
}

static enum exit_status run(struct cli *cli)
{
    json_t *messages = json_adopt(&cli->arena, json_array());
    int64_t total = 0;
    mq *mq = broker_open(cli);
    bool is_read = mq && mq_depth(mq, PARKED_QUEUE, &total, NULL, &cli->status) &&
                   peek(mq, limit > 0 ? MIN(limit, total) : total, messages, &cli->status);
    mq_close(mq);
    if (!is_read)
        return broker_report_failure(cli);
    json_t *reply = json_pack("{sO sI}", "messages", messages, "total", (json_int_t)total);
    return request_show(cli, json_adopt(&cli->arena, reply), view);
}

const struct command parked_list_command = {
    .name = "parked list",
    .operands = "",
    .summary = "Show the messages that the release worker gave up on",
    .description =
        "They stay in the queue. One that names no orders is shown by its first bytes, in hex.",
    .examples = EXAMPLES("lockstock parked list"),
    .flags = flags,
    .run = run,
};
