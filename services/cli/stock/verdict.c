#include "services/cli/stock/verdict.h"

#include "services/cli/goods.h"
#include "services/cli/view/text.h"

#include <inttypes.h>

static bool is_for_sale(const json_t *facts, const json_t *level)
{
    const json_t *warehouse = member_find(json_object_get(facts, "warehouses"), "warehouse",
                                          member_text(level, "warehouse"));
    return !json_is_true(json_object_get(warehouse, "not_for_sale"));
}

static void print_headline(struct arena *arena, const json_t *facts)
{
    const json_t *levels = json_object_get(facts, "levels");
    /* Unsigned, because a thousand warehouses at the limit would overflow. */
    uint64_t on_hand = 0;
    uint64_t locked = 0;
    uint64_t sellable = 0;
    uint64_t on_shelf = 0;
    bool has_seller = false;
    const char *shortfalls = "";
    for (size_t i = 0; i < json_array_size(levels); i++) {
        const json_t *level = json_array_get(levels, i);
        int64_t available = member_number(level, "available");
        int64_t own = member_number(level, "sellable");
        on_hand += (uint64_t)member_number(level, "on_hand");
        locked += (uint64_t)member_number(level, "locked");
        sellable += (uint64_t)own;
        on_shelf += (uint64_t)CLAMP(available - member_number(level, "keep_back"), 0, own);
        has_seller |= is_for_sale(facts, level);
        int64_t missing = deficit_of(level).missing;
        if (missing > 0)
            shortfalls =
                arena_printf(arena, "%s%s %s is %" PRId64 " short", shortfalls,
                             *shortfalls ? "," : ", but", member_text(level, "warehouse"), missing);
    }
    const char *verdict = has_seller ? "is sold out" : "is not for sale";
    if (sellable > 0)
        verdict = arena_printf(arena, "has %" PRIu64 " for sale", sellable);
    if (on_shelf < sellable)
        verdict = arena_printf(arena, "%s (%" PRIu64 " from the shelf)", verdict, on_shelf);
    printf("%s %s: %" PRId64 " on hand, and orders hold %" PRIu64 "%s.\n",
           text_escape(arena, member_text(facts, "sku")), verdict, (int64_t)on_hand, locked,
           text_escape(arena, shortfalls));
}

static void print_rules(struct arena *arena, const json_t *facts, const json_t *level)
{
    const char *warehouse = text_escape(arena, member_text(level, "warehouse"));
    if (!is_for_sale(facts, level)) {
        printf("  %s is not for sale, and has %" PRId64 " on hand.\n", warehouse,
               member_number(level, "on_hand"));
        return;
    }
    struct deficit deficit = deficit_of(level);
    int64_t keep_back = member_number(level, "keep_back");
    int64_t incoming = member_number(level, "incoming");
    int64_t backorder_limit = member_number(level, "backorder_limit");
    if (keep_back > 0)
        printf("  %s keeps %" PRId64 " back.\n", warehouse, keep_back);
    if (incoming > 0)
        printf("  %s has %" PRId64 " on the way, with %" PRId64 " pre-ordered.\n", warehouse,
               incoming, deficit.pre_ordered);
    if (backorder_limit > 0)
        printf("  %s may sell %" PRId64 " beyond its shelf, with %" PRId64 " backordered.\n",
               warehouse, backorder_limit, deficit.backordered);
}

void verdict_print(struct arena *arena, const json_t *facts)
{
    print_headline(arena, facts);
    const json_t *levels = json_object_get(facts, "levels");
    for (size_t i = 0; i < json_array_size(levels); i++)
        print_rules(arena, facts, json_array_get(levels, i));
    int64_t limit = member_number(facts, "per_customer");
    if (limit > 0)
        printf("  It is limited to %" PRId64 " per customer, so an order must name its customer.\n",
               limit);
    (void)putchar('\n');
}
