#include "services/cli/goods.h"
#include "services/cli/stock/stock.h"
#include "services/cli/view/table.h"
#include "services/cli/view/text.h"

#include <inttypes.h>

enum { MOVEMENTS = 10 };

static const char *describe_allocation(struct arena *arena, const json_t *allocation)
{
    static const char *const remarks[] = {"pending", "shipped", NULL};
    return describe_units(arena, allocation, unshipped_units(allocation), remarks);
}

static const char *held(struct arena *arena, const json_t *holder)
{
    return cell_join(arena, json_object_get(holder, "allocations"), describe_allocation, ", ",
                     SIZE_MAX);
}

static const char *end_of_hold(struct arena *arena, const json_t *holder)
{
    static const struct {
        const char *state, *until;
    } ends[] = {
        {"PAID", "it ships or is cancelled"},
        {"CONFIRMED", "it ships or is cancelled"},
        {"SHIPPED", "its deduction, which is due"},
        {"CANCELLED", "its release, which is due"},
        {"EXPIRED", "its release, which is due"},
        {"ABORTED", "its release, which is due"},
        {"NO_ORDER", "the delayed check, unless its Submit completes"},
    };
    const char *state = member_text(holder, "state");
    if (text_equal(state, "UNPAID"))
        return arena_printf(
            arena, "it expires at %s",
            cell_format(arena, CELL_TIME, json_object_get(holder, "expires_at_ms")));
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        if (text_equal(state, ends[i].state))
            return ends[i].until;
    return "";
}

static const char *until(struct arena *arena, const json_t *holder)
{
    const char *end = end_of_hold(arena, holder);
    int64_t pending = record_sum(holder, "pending");
    int64_t own = record_sum(holder, "quantity") - record_sum(holder, "shipped") - pending;
    bool is_behind = member_number(holder, "applied") < member_number(holder, "journal_length");
    if (record_is_live(holder) && is_behind)
        return arena_printf(arena, "%s; stock has yet to apply its latest change", end);
    return own == 0 ? "its pending change is taken or refused" : end;
}

static void print_verdict(struct arena *arena, const json_t *facts)
{
    const json_t *levels = json_object_get(facts, "levels");
    /* Unsigned, because a thousand warehouses at the limit would overflow. */
    uint64_t on_hand = 0;
    uint64_t locked = 0;
    uint64_t for_sale = 0;
    const char *shortfalls = "";
    for (size_t i = 0; i < json_array_size(levels); i++) {
        const json_t *level = json_array_get(levels, i);
        on_hand += (uint64_t)member_number(level, "on_hand");
        locked += (uint64_t)member_number(level, "locked");
        /* One warehouse's shortfall does not stop another from selling. */
        int64_t available = member_number(level, "available");
        for_sale += (uint64_t)MAX(available, 0);
        if (available < 0)
            shortfalls = arena_printf(arena, "%s%s %s is %" PRId64 " short", shortfalls,
                                      *shortfalls ? "," : ", but", member_text(level, "warehouse"),
                                      -available);
    }
    printf("%s %s: %" PRId64 " on hand, and orders hold %" PRIu64 "%s.\n\n",
           text_escape(arena, member_text(facts, "sku")),
           for_sale > 0 ? arena_printf(arena, "has %" PRIu64 " for sale", for_sale) : "is sold out",
           (int64_t)on_hand, locked, text_escape(arena, shortfalls));
}

static void view(struct cli *cli, const json_t *facts)
{
    print_verdict(&cli->arena, facts);
    table_print_rows(stdout, level_columns, json_object_get(facts, "levels"));
    const json_t *holders = json_object_get(facts, "holders");
    if (json_array_size(holders) > 0) {
        puts(
            "\nHeld by these orders. To free an order's stock, run: lockstock order cancel ID\n"
            "To free a part, or the rest once some has shipped: lockstock order amend ID SKU:-QTY");
        table_print_rows(stdout,
                         COLUMNS({"ORDER", "order_id"}, {"STATE", "state"},
                                 {"CUSTOMER", "customer_id"}, {"HOLDS", .derive = held},
                                 {"UNTIL", .derive = until}),
                         holders);
    } else {
        puts("\nNo order holds it.");
    }
    if (json_is_true(json_object_get(facts, "has_more_holders")))
        puts("There may be older ones: raise --limit.");
    puts("\nLatest movements. For all of them, run: lockstock stock history SKU");
    table_print_rows(stdout, movement_columns, json_object_get(facts, "movements"));
}

/* A reservation that has shipped all of this SKU stays LOCKED for its others, but is no holder. */
static void add_holder(struct arena *arena, json_t *holders, const json_t *lock, const char *sku)
{
    json_t *holder = json_build(
        arena, "{ss sI sO sI ss ss si si}", "order_id", member_text(lock, "order_id"),
        "locked_at_ms", (json_int_t)member_number(lock, "locked_at_ms"), "allocations",
        allocations_of(arena, lock, sku), "applied", (json_int_t)member_number(lock, "applied"),
        "state", "UNKNOWN", "customer_id", "", "expires_at_ms", 0, "journal_length", 0);
    if (record_sum(holder, "quantity") > record_sum(holder, "shipped"))
        json_array_append(holders, holder);
}

/* Returns the command's JSON, as far as the stock service knows it, or NULL. */
static json_t *ask_stock(struct cli *cli)
{
    struct arena *arena = &cli->arena;
    json_t *sku = json_object_get(cli->given, "sku");
    const json_t *reply =
        request_send(cli, arena, STOCK_METHOD("Get"), json_build(arena, "{s[O]}", "skus", sku));
    json_t *levels = json_object_get(reply, "levels");
    if (reply && json_array_size(levels) == 0) {
        cli->advice =
            "Check its spelling and letter case. To search, run: lockstock stock list PREFIX";
        status_set(&cli->status, CODE_NOT_FOUND, "no warehouse has ever had %s", cli->operands[0]);
    }
    if (json_array_size(levels) == 0)
        return NULL;

    struct listing locks = {STOCK_METHOD("ListReservations"), "reservations",
                            json_build(arena, "{sO ss}", "sku", sku, "state", "LOCKED"),
                            member_number(cli->given, "limit")};
    json_t *holders = json_build(arena, "[]");
    for (const json_t *lock; (lock = listing_next_row(cli, &locks));)
        add_holder(arena, holders, lock, cli->operands[0]);
    struct listing history = {STOCK_METHOD("History"), "movements",
                              json_build(arena, "{sO}", "sku", sku), MOVEMENTS};
    json_t *movements = json_build(arena, "[]");
    while (locks.is_complete && listing_next_page(cli, &history))
        json_array_extend(movements, history.rows);
    if (!history.is_complete)
        return NULL;
    return json_build(arena, "{sO sO sO sb sO}", "sku", sku, "levels", levels, "holders", holders,
                      "has_more_holders", *member_text(locks.page, "next_page_token"), "movements",
                      movements);
}

static bool ask_order(struct cli *cli, json_t *holder)
{
    struct arena arena = {0};
    json_t *request = json_build(&arena, "{ss}", "order_id", member_text(holder, "order_id"));
    json_t *order = request_send(cli, &arena, ORDER_METHOD("Get"), request);
    /* The holder keeps its own, which are of this SKU only. */
    json_object_del(order, "allocations");
    json_object_update_existing(holder, order);
    arena_clear(&arena);
    if (!order && cli->status.code == CODE_NOT_FOUND)
        json_object_set_new(holder, "state", json_string("NO_ORDER"));
    /* One damaged order should not hide the others. */
    return order || cli->status.code == CODE_NOT_FOUND || cli->status.code == CODE_DATA_LOSS;
}

static enum exit_status run(struct cli *cli)
{
    const json_t *facts = ask_stock(cli);
    const json_t *holders = json_object_get(facts, "holders");
    for (size_t i = 0; i < json_array_size(holders); i++) {
        if (ask_order(cli, json_array_get(holders, i)))
            continue;
        /* An outage of the order service is just when people ask, so show what stock knows. */
        if (!cli->options.is_json)
            view(cli, facts);
        return failure_report(cli);
    }
    return request_show(cli, facts);
}

const struct command stock_explain_command = {
    .name = "stock explain",
    .summary = "Show why a SKU is or is not for sale",
    .description =
        "Shows its level in each warehouse, the orders that hold it and until when, and its\n"
        "latest movements.",
    .examples = EXAMPLES("lockstock stock explain TEA"),
    .fields = FIELDS({"SKU", "sku"},
                     {"--limit", "limit", FIELD_NUMBER, "N",
                      "show at most this many orders, newest first", "100", 1, INT32_MAX}),
    .view = view,
    .run = run,
    .retry_advice = NOTHING_CHANGED,
};
