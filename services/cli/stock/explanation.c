#include "services/cli/stock/explanation.h"

#include "services/cli/stock/view.h"
#include "services/cli/view/table.h"

#include <inttypes.h>

static const char *held(struct arena *arena, const json_t *holder)
{
    const json_t *allocations = json_object_get(holder, "allocations");
    const char *text = "";
    for (size_t i = 0; i < json_array_size(allocations); i++) {
        const json_t *allocation = json_array_get(allocations, i);
        text = arena_printf(arena, "%s%s%" PRId64 " in %s", text, i > 0 ? ", " : "",
                            member_number(allocation, "quantity"),
                            member_text(allocation, "warehouse"));
    }
    return text;
}

static const char *until(struct arena *arena, const json_t *holder)
{
    static const struct {
        const char *state, *until;
    } ends[] = {
        {"PAID", "it ships or is cancelled"},
        {"SHIPPED", "its deduction, which is due"},
        {"CANCELLED", "its release, which is due"},
        {"EXPIRED", "its release, which is due"},
        {"ABORTED", "its release, which is due"},
        {HOLDER_NO_ORDER, "the delayed check, unless its Submit completes"},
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

static const struct column holder_columns[] = {
    {"ORDER", "order_id", CELL_TEXT},       {"STATE", "state", CELL_TEXT},
    {"CUSTOMER", "customer_id", CELL_TEXT}, {"HOLDS", NULL, CELL_TEXT, held},
    {"UNTIL", NULL, CELL_TEXT, until},      {0},
};

static void print_verdict(struct arena *arena, const json_t *facts)
{
    const json_t *levels = json_object_get(facts, "levels");
    /* Unsigned, because a thousand warehouses at the limit would overflow. */
    uint64_t on_hand = 0;
    uint64_t locked = 0;
    uint64_t for_sale = 0;
    for (size_t i = 0; i < json_array_size(levels); i++) {
        const json_t *level = json_array_get(levels, i);
        on_hand += (uint64_t)member_number(level, "on_hand");
        locked += (uint64_t)member_number(level, "locked");
        /* One warehouse's shortfall does not stop another from selling. */
        int64_t available = member_number(level, "available");
        for_sale += (uint64_t)MAX(available, 0);
    }
    printf("%s %s: %" PRId64 " on hand, and orders hold %" PRIu64 ".\n\n",
           cell_format(arena, CELL_TEXT, json_object_get(facts, "sku")),
           for_sale > 0 ? arena_printf(arena, "has %" PRIu64 " for sale", for_sale) : "is sold out",
           (int64_t)on_hand, locked);
}

static void print_holders(const json_t *facts)
{
    const json_t *holders = json_object_get(facts, "holders");
    if (json_array_size(holders) == 0) {
        puts("\nNo order holds it.");
        return;
    }
    puts("\nHeld by these orders. To free an order's stock, run: lockstock order cancel ID");
    table_print_rows(stdout, holder_columns, holders);
    if (json_is_true(json_object_get(facts, "has_more_holders")))
        puts("There may be older ones: raise --limit.");
}

void explanation_view(struct cli *cli, const json_t *facts)
{
    print_verdict(&cli->arena, facts);
    table_print_rows(stdout, level_columns, json_object_get(facts, "levels"));
    print_holders(facts);
    puts("\nLatest movements. For all of them, run: lockstock stock history SKU");
    table_print_rows(stdout, movement_columns, json_object_get(facts, "movements"));
}
