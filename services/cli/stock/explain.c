#include "services/cli/goods.h"
#include "services/cli/stock/stock.h"
#include "services/cli/stock/verdict.h"
#include "services/cli/view/table.h"

#include <inttypes.h>

enum { MOVEMENTS = 10 };

static const char *describe_allocation(struct arena *arena, const json_t *allocation)
{
    static const char *const remarks[] = {"backordered", "pending", "shipped", NULL};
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

static const char *coverage(struct arena *arena, const json_t *holder)
{
    int64_t covered = record_sum(holder, "covered");
    int64_t units = record_sum(holder, "quantity") - record_sum(holder, "shipped");
    if (covered == 0 || covered == units)
        return covered == 0 ? "no" : "yes";
    return arena_printf(arena, "%" PRId64 " of %" PRId64, covered, units);
}

static void view(struct cli *cli, const json_t *facts)
{
    verdict_print(&cli->arena, facts);
    table_print_rows(stdout, level_columns, json_object_get(facts, "levels"));
    const json_t *holders = json_object_get(facts, "holders");
    if (json_array_size(holders) > 0) {
        puts(
            "\nHeld by these orders. What is on hand covers the oldest first, and backorders "
            "last.\n"
            "To free an order's stock, run: lockstock order cancel ID\n"
            "To free a part, or the rest once some has shipped: lockstock order amend ID SKU:-QTY");
        table_print_rows(stdout,
                         COLUMNS({"ORDER", "order_id"}, {"STATE", "state"},
                                 {"CUSTOMER", "customer_id"}, {"HOLDS", .derive = held},
                                 {"COVERED", .derive = coverage}, {"UNTIL", .derive = until}),
                         holders);
    } else {
        puts("\nNo order holds it.");
    }
    if (json_is_true(json_object_get(facts, "has_more_holders")))
        puts("There may be newer ones: raise --limit.");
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

static void cover(json_t *shelves, json_t *allocation, int64_t up_to)
{
    const char *warehouse = member_text(allocation, "warehouse");
    int64_t left = member_number(shelves, warehouse);
    int64_t covered = member_number(allocation, "covered");
    int64_t more = CLAMP(left, 0, up_to - covered);
    json_object_set_new(allocation, "covered", json_integer(covered + more));
    json_object_set_new(shelves, warehouse, json_integer(left - more));
}

/* Hands each level's `on_hand` to its holders in turn, as their allocations' `covered`. Backordered
 * units come after all others, since an old order may have added its own only later. */
static void cover_holders(struct arena *arena, const json_t *levels, const json_t *holders)
{
    json_t *shelves = json_build(arena, "{}");
    for (size_t i = 0; i < json_array_size(levels); i++) {
        const json_t *level = json_array_get(levels, i);
        json_object_set(shelves, member_text(level, "warehouse"),
                        json_object_get(level, "on_hand"));
    }
    for (int has_backordered = 0; has_backordered <= 1; has_backordered++) {
        for (size_t i = 0; i < json_array_size(holders); i++) {
            const json_t *allocations = json_object_get(json_array_get(holders, i), "allocations");
            for (size_t j = 0; j < json_array_size(allocations); j++) {
                json_t *each = json_array_get(allocations, j);
                cover(shelves, each,
                      unshipped_units(each) -
                          (has_backordered ? 0 : member_number(each, "backordered")));
            }
        }
    }
}

/* Each of these adds to `facts`, the command's JSON, or returns false. */

static bool ask_levels(struct cli *cli, json_t *facts)
{
    struct arena *arena = &cli->arena;
    json_t *request = json_build(arena, "{s[O]}", "skus", json_object_get(facts, "sku"));
    const json_t *reply = request_send(cli, arena, STOCK_METHOD("Get"), request);
    if (!reply)
        return false;
    json_t *levels = json_object_get(reply, "levels");
    if (json_array_size(levels) == 0) {
        cli->advice =
            "Check its spelling and letter case. To search, run: lockstock stock list PREFIX\n"
            "If it was removed, this shows when: lockstock stock history SKU";
        return status_set(&cli->status, CODE_NOT_FOUND, "no warehouse has %s", cli->operands[0]);
    }
    json_object_set(facts, "levels", levels);
    reply = request_send(cli, arena, STOCK_METHOD("Availability"), request);
    const json_t *availability = json_array_get(json_object_get(reply, "skus"), 0);
    json_object_set_new(facts, "per_customer",
                        json_integer(member_number(availability, "per_customer")));
    return reply != NULL;
}

static bool ask_warehouses(struct cli *cli, json_t *facts)
{
    const json_t *all = listing_warehouses(cli);
    json_t *own = json_array();
    for (size_t i = 0; i < json_array_size(all); i++)
        if (member_find(json_object_get(facts, "levels"), "warehouse",
                        member_text(json_array_get(all, i), "warehouse")))
            json_array_append(own, json_array_get(all, i));
    json_object_set_new(facts, "warehouses", own);
    return all != NULL;
}

static bool ask_holders(struct cli *cli, json_t *facts)
{
    struct arena *arena = &cli->arena;
    struct listing locks = {STOCK_METHOD("ListReservations"), "reservations",
                            json_build(arena, "{sO ss sb}", "sku", json_object_get(facts, "sku"),
                                       "state", "LOCKED", "oldest_first", true),
                            member_number(cli->given, "limit")};
    json_t *holders = json_array();
    while (listing_next_page(cli, &locks)) {
        for (size_t i = 0; i < json_array_size(locks.rows); i++)
            add_holder(arena, holders, json_array_get(locks.rows, i), cli->operands[0]);
        listing_note_damaged(&locks);
    }
    cover_holders(arena, json_object_get(facts, "levels"), holders);
    json_object_set_new(facts, "holders", holders);
    json_object_set_new(facts, "has_more_holders",
                        json_boolean(*member_text(locks.page, "next_page_token")));
    return locks.is_complete;
}

static bool ask_movements(struct cli *cli, json_t *facts)
{
    struct listing history = {STOCK_METHOD("History"), "movements",
                              json_build(&cli->arena, "{sO}", "sku", json_object_get(facts, "sku")),
                              MOVEMENTS};
    return json_object_set(facts, "movements", listing_all_rows(cli, history)) == 0;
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
    json_t *facts = json_build(&cli->arena, "{sO}", "sku", json_object_get(cli->given, "sku"));
    if (!ask_levels(cli, facts) || !ask_warehouses(cli, facts) || !ask_holders(cli, facts) ||
        !ask_movements(cli, facts))
        return failure_report(cli);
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
    .description = "Shows the rules that it sells by, its level in each warehouse, the orders that "
                   "hold it and\n"
                   "until when, and its latest movements. The goods on hand cover the orders "
                   "oldest first, and\n"
                   "their backordered units last. Ship the pre-orders that are covered.",
    .examples = EXAMPLES("lockstock stock explain TEA"),
    .fields = FIELDS({"SKU", "sku"},
                     {"--limit", "limit", FIELD_NUMBER, "N",
                      "show at most this many orders, oldest first", "100", 1, INT32_MAX}),
    .view = view,
    .run = run,
    .retry_advice = NOTHING_CHANGED,
};
