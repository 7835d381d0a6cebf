#include "services/cli/order/review.h"

#include "lib/base/clock.h"
#include "services/cli/goods.h"
#include "services/cli/lookup.h"
#include "services/cli/parse/moment.h"
#include "services/cli/view/output.h"

#include <inttypes.h>

static json_t *name_order(struct cli *cli)
{
    return json_build(&cli->arena, "{sO}", "order_id", json_object_get(cli->given, "order_id"));
}

const json_t *review_order(struct cli *cli)
{
    return lookup_reply(cli, ORDER_METHOD("Get"), name_order(cli));
}

static const json_t *read_history(struct cli *cli)
{
    return lookup_rows(cli, ORDER_METHOD("History"), name_order(cli), "entries");
}

/* The sums of `amount` by SKU, and by the member `detail` if that is not empty. */
static json_t *tally(struct arena *arena, const json_t *lines, const char *amount,
                     const char *detail)
{
    json_t *sums = json_build(arena, "{}");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        const char *key =
            arena_printf(arena, "%s\n%s", member_text(line, "sku"),
                         cell_format(arena, CELL_TEXT, json_object_get(line, detail)));
        json_object_set_new_nocheck(
            sums, key, json_integer(member_number(sums, key) + member_number(line, amount)));
    }
    return sums;
}

static bool is_same_change(struct cli *cli, const json_t *entry)
{
    const json_t *given = cli->given;
    const json_t *first = json_array_get(json_object_get(given, "lines"), 0);
    /* The history splits lines by warehouse and price, also where the request named none. */
    const struct {
        const char *asked, *recorded, *amount, *detail;
    } goods[] = {
        {"lines", "lines", "quantity", *member_text(first, "warehouse") ? "warehouse" : ""},
        {"lines", "lines", "damaged", ""},
        {"add", "added", "quantity", "unit_price"},
        {"remove", "removed", "quantity", ""},
    };
    const char *method = cli->command->method;
    const char *kind = text_equal(method, ORDER_METHOD("Ship"))     ? "shipped"
                       : text_equal(method, ORDER_METHOD("Return")) ? "returned"
                                                                    : "amended";
    bool is_same = g_str_has_suffix(member_text(entry, "kind"), kind) &&
                   text_equal(member_text(entry, "tracking"), member_text(given, "tracking")) &&
                   text_equal(member_text(entry, "reason"), member_text(given, "reason"));
    struct arena arena = {0};
    for (size_t i = 0; is_same && i < G_N_ELEMENTS(goods); i++)
        is_same = json_equal(
            tally(&arena, json_object_get(given, goods[i].asked), goods[i].amount, goods[i].detail),
            tally(&arena, json_object_get(entry, goods[i].recorded), goods[i].amount,
                  goods[i].detail));
    arena_clear(&arena);
    return is_same;
}

bool review_is_new(struct cli *cli, const char *change_id, void *context)
{
    (void)context;
    const json_t *history = read_history(cli);
    if (member_find(history, "change_id", change_id))
        return true;
    for (size_t i = json_array_size(history); i-- > 0;) {
        const json_t *entry = json_array_get(history, i);
        if (is_same_change(cli, entry))
            return status_refuse(&cli->status, "ALREADY_RECORDED",
                                 "the same change was recorded at %s, as version %" PRId64,
                                 moment_format_local(&cli->arena, member_number(entry, "at_ms")),
                                 member_number(entry, "version"));
    }
    return true;
}

bool review_date(struct cli *cli, const json_t *order, const json_t *levels, const json_t *date)
{
    int64_t at_ms = json_integer_value(date);
    int64_t created_at_ms = member_number(order, "created_at_ms");
    for (size_t i = 0; at_ms > 0 && at_ms < created_at_ms - DAY_MS && i < json_array_size(levels);
         i++) {
        const json_t *level = json_array_get(levels, i);
        if (member_number(level, "counted_at_ms") > created_at_ms)
            return status_invalid(&cli->status,
                                  "%s is more than a day before the order was created, at %s; and "
                                  "%s was counted since, so its stock would not move",
                                  moment_format_local(&cli->arena, at_ms),
                                  moment_format_local(&cli->arena, created_at_ms),
                                  member_text(level, "sku"));
    }
    return true;
}

bool review_is_unchanged(const struct cli *cli, const json_t *before)
{
    return json_equal(json_object_get(cli->reply, "version"), json_object_get(before, "version"));
}

const json_t *review_levels(struct cli *cli, const json_t *order)
{
    const json_t *goods = json_object_get(cli->given, "lines");
    goods = goods ? goods : json_object_get(order, "allocations");
    return lookup_levels(cli, member_of_each(&cli->arena, goods, "sku"));
}

static const json_t *find_place(const json_t *list, const json_t *line)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *each = json_array_get(list, i);
        if (text_equal(member_text(each, "sku"), member_text(line, "sku")) &&
            text_equal(member_text(each, "warehouse"), member_text(line, "warehouse")))
            return each;
    }
    return NULL;
}

static void review_line(struct cli *cli, const json_t *before, const json_t *level,
                        const json_t *line, int64_t at_ms)
{
    const char *sku = member_text(line, "sku");
    const char *warehouse = member_text(line, "warehouse");
    int64_t quantity = member_number(line, "quantity");
    int64_t counted_at_ms = member_number(level, "counted_at_ms");
    bool is_counted = at_ms < counted_at_ms;
    if (is_counted)
        output_note(LATER_COUNT_NOTE, sku, warehouse,
                    moment_format_local(&cli->arena, counted_at_ms));
    int64_t held = unshipped_units(find_place(json_object_get(before, "allocations"), line));
    json_t *after = json_build(
        &cli->arena, "{sI sI}", "on_hand",
        (json_int_t)member_number(level, "on_hand") - (is_counted ? 0 : quantity), "locked",
        (json_int_t)MAX(member_number(level, "locked") - MIN(held, quantity), 0));
    json_object_update_missing(after, (json_t *)level);
    int64_t missing = deficit_of(after).missing;
    if (level && missing > 0 && text_equal(cli->command->method, ORDER_METHOD("Ship")))
        output_note("%s in %s will be %" PRId64 " short. See who holds it with: "
                    "lockstock stock explain SKU",
                    sku, warehouse, missing);
}

void review_movements(struct cli *cli, const json_t *before, const json_t *levels,
                      const json_t *date)
{
    const json_t *history = read_history(cli);
    const json_t *change = NULL;
    /* Stock dates no movement before the lock of its goods. */
    int64_t locked_at_ms = 0;
    for (size_t i = 0; !change && i < json_array_size(history); i++) {
        const json_t *entry = json_array_get(history, i);
        if (json_array_size(json_object_get(entry, "added")) > 0 ||
            json_is_true(json_object_get(entry, "revived")))
            locked_at_ms = member_number(entry, "at_ms");
        if (member_number(entry, "version") == member_number(cli->reply, "version"))
            change = entry;
    }
    int64_t at_ms = member_number(change, "happened_at_ms");
    if (json_integer_value(date) > 0 && json_integer_value(date) < at_ms)
        output_note("The goods had not left by then, so the return is dated at their shipment, %s.",
                    moment_format_local(&cli->arena, at_ms));
    const json_t *lines = json_object_get(change, "lines");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        review_line(cli, before, find_place(levels, line), line, MAX(at_ms, locked_at_ms));
    }
}
