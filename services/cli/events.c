/* The commands that print a feed. */

#include "lib/base/clock.h"
#include "proto/contract/limits.h"
#include "services/cli/interrupt.h"
#include "services/cli/listing.h"
#include "services/cli/view/output.h"
#include "services/cli/view/text.h"

#include <inttypes.h>

/* Short, since Ctrl-C is heard only between two calls. */
enum { WAIT_MS = 1000, RETRY_MS = 500 };

struct reader {
    struct cli *cli;
    /* Of the latest page. */
    struct arena *arena;
    bool is_following;
    int64_t left, started_at_ms;
    /* NULL until the service has answered. */
    char *cursor;
    bool is_out_of_touch;
};

static const char *describe_order(struct arena *arena, const json_t *order)
{
    return arena_printf(arena, "%s  version %" PRId64 ", %s, total %" PRId64 "%s%s",
                        member_text(order, "order_id"), member_number(order, "version"),
                        member_text(order, "state"), member_number(order, "total"),
                        *member_text(order, "currency") ? " " : "", member_text(order, "currency"));
}

static const char *describe_level(struct arena *arena, const json_t *level)
{
    return arena_printf(arena,
                        "%s in %s  %" PRId64 " sellable, %" PRId64 " on hand, %" PRId64 " locked",
                        member_text(level, "sku"), member_text(level, "warehouse"),
                        member_number(level, "sellable"), member_number(level, "on_hand"),
                        member_number(level, "locked"));
}

static void print_event(const struct reader *reader, const json_t *event)
{
    if (reader->cli->options.is_json) {
        output_json(event);
        return;
    }
    struct arena *arena = reader->arena;
    const json_t *order = json_object_get(event, "order");
    const char *line = arena_printf(
        arena, "%s  %-*s  %s", cell_format(arena, CELL_TIME, json_object_get(event, "at_ms")),
        (int)strlen(order ? "order.partly_shipped" : "stock.sold_out"), member_text(event, "kind"),
        order ? describe_order(arena, order)
              : describe_level(arena, json_object_get(event, "level")));
    puts(text_escape(arena, line));
}

/* The first call does not wait, so that there is a cursor at once. */
static json_t *next_request(const struct reader *reader)
{
    json_t *request = reader->cursor ? json_build(reader->arena, "{ss si}", "after", reader->cursor,
                                                  "wait_ms", reader->is_following ? WAIT_MS : 0)
                                     : json_adopt(reader->arena, json_copy(reader->cli->given));
    json_object_set_new(request, "page_size", json_integer(MIN(reader->left, LIMIT_PAGE_SIZE)));
    return request;
}

/* A busy feed may never give an empty page. */
static bool has_caught_up(const struct reader *reader, const json_t *events)
{
    size_t count = json_array_size(events);
    return count == 0 ||
           (count < LIMIT_PAGE_SIZE &&
            member_number(json_array_get(events, count - 1), "at_ms") > reader->started_at_ms);
}

/* A follower outlasts a restart, but not an address that has never answered. */
static bool wait_out_failure(struct reader *reader)
{
    struct status *status = &reader->cli->status;
    if (!reader->is_following || !reader->cursor || !code_is_retryable(status->code))
        return false;
    if (!reader->is_out_of_touch && !reader->cli->options.is_json)
        output_note("Trying again after: %s", status->message);
    reader->is_out_of_touch = true;
    *status = (struct status){0};
    clock_sleep_ms(RETRY_MS);
    return true;
}

/* Returns whether to go on. */
static bool print_page(struct reader *reader)
{
    struct cli *cli = reader->cli;
    arena_clear(reader->arena);
    const json_t *page =
        request_send(cli, reader->arena, cli->command->method, next_request(reader));
    if (!page)
        return wait_out_failure(reader);
    const json_t *events = json_object_get(page, "events");
    for (size_t i = 0; i < json_array_size(events); i++)
        print_event(reader, json_array_get(events, i));
    /* The cursor must not pass events that nobody got. */
    if (fflush(stdout) != 0 || ferror(stdout))
        return false;
    g_free(reader->cursor);
    reader->cursor = g_strdup(member_text(page, "cursor"));
    reader->is_out_of_touch = false;
    reader->left -= (int64_t)json_array_size(events);
    return reader->left > 0 && (reader->is_following || !has_caught_up(reader, events));
}

static void print_cursor(struct cli *cli, const char *cursor)
{
    if (cli->options.is_json) {
        json_dumpf(json_build(&cli->arena, "{ss}", "cursor", cursor), stderr, JSON_COMPACT);
        (void)fputc('\n', stderr);
    } else {
        output_note("To go on from here: lockstock %s --after %s", cli->command->name, cursor);
    }
}

static enum exit_status run(struct cli *cli)
{
    if (json_object_get(cli->given, "after") && json_object_get(cli->given, "from_now")) {
        status_invalid(&cli->status, "give --after or --from-now, not both");
        return failure_report(cli);
    }
    int64_t limit = member_number(cli->given, "limit");
    struct reader reader = {cli, INNER_ARENA(&cli->arena), json_object_get(cli->given, "follow"),
                            limit > 0 ? limit : INT64_MAX, g_get_real_time() / 1000};
    json_object_del(cli->given, "limit");
    json_object_del(cli->given, "follow");
    cli->options.timeout_ms += reader.is_following ? WAIT_MS : 0;
    interrupt_catch();
    while (print_page(&reader) && !interrupt_has_come())
        continue;
    enum exit_status exit_status = cli->status.code == CODE_OK ? EXIT_DONE : failure_report(cli);
    if (reader.cursor && !text_equal(cli->status.reason, "CURSOR_EXPIRED"))
        print_cursor(cli, reader.cursor);
    g_free(reader.cursor);
    return exit_status;
}

static const char description[] =
    "It begins with the oldest event that is kept, and ends at the newest. The cursor to go on\n"
    "from then goes to the standard error, also after Ctrl-C. With --json each line is one event.";

static const struct field fields[] = {
    {"--after", "after", FIELD_TEXT, "CURSOR", "begin where an earlier run ended"},
    {"--from-now", "from_now", FIELD_SWITCH, NULL, "begin with the next event to come"},
    {"--follow", "follow", FIELD_SWITCH, NULL, "wait for more, also while the service restarts"},
    LIMIT_FIELD,
    {0},
};

const struct command events_orders_command = {
    .name = "events orders",
    .summary = "Print the feed of changes to orders",
    .description = description,
    .examples = EXAMPLES("lockstock events orders --from-now --follow",
                         "lockstock events orders --json > events.jsonl"),
    .fields = fields,
    .method = ORDER_METHOD("Events"),
    .run = run,
    .retry_advice = NOTHING_CHANGED,
};

const struct command events_stock_command = {
    .name = "events stock",
    .summary = "Print the feed of levels that sell out, come back, or run low or short",
    .description = description,
    .examples = EXAMPLES("lockstock events stock", "lockstock events stock --from-now --follow"),
    .fields = fields,
    .method = STOCK_METHOD("Events"),
    .run = run,
    .retry_advice = NOTHING_CHANGED,
};
