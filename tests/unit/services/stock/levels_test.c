#include "services/stock/rules/levels.h"

#include "proto/contract/warehouse.h"
#include "services/stock/wire.h"
#include "tests/unit/support/books.h"
#include "tests/unit/support/dice.h"

SUITE(levels);

static const char *keys_of(struct levels levels)
{
    const char *keys = "";
    for (size_t i = 0; i < levels.count; i++)
        keys = text_of("%s%s/%s ", keys, levels.items[i].sku, levels.items[i].warehouse);
    return keys;
}

Test(levels, sorts_and_finds_by_bytes)
{
    struct level items[] = {{"café", "w"},   {"85123a", "w"}, {"cafe", "x"},
                            {"85123A", "w"}, {"cafe", "w"},   {"cafe", "x"}};
    struct levels levels = {items, G_N_ELEMENTS(items)};
    levels_sort(&levels);
    expect_text("sorted", keys_of(levels), "85123A/w 85123a/w cafe/w cafe/x café/w ");
    static const struct {
        const char *sku, *keys;
    } rows[] = {{"0", ""},           {"85123A", "85123A/w "},
                {"caf", ""},         {"cafe", "cafe/w cafe/x "},
                {"café", "café/w "}, {"z", ""}};
    EACH (row, rows)
        expect_text(row->sku, keys_of(levels_of(levels, row->sku)), row->keys);
    cr_expect(levels_find(levels, "cafe", "x") == &items[3]);
    cr_expect(!levels_find(levels, "café", "x"));
}

Test(levels, shows_a_negative_available_and_defaults_the_warehouse)
{
    struct level level = {"s", "w", .on_hand = 2, .locked = 5};
    expect_number("available", level_to_wire(&scratch, &level)->available, -3);
    expect_text("absent", warehouse_or_default(""), "main");
    expect_text("given", warehouse_or_default("w"), "w");
}

#define MOST "9007199254740991"

Test(levels, sells_what_is_available_less_kept_back_plus_backorders_and_incoming)
{
    static const struct {
        const char *name, *level;
        int64_t sellable, on_shelf;
    } rows[] = {
        {"no rules", "10 locked=3", 7, 7},
        {"kept back", "10 keep=2", 8, 8},
        {"all but one kept", "10 keep=9", 1, 1},
        {"all kept", "10 keep=10", 0, 0},
        {"more kept than there is", "10 keep=11", 0, 0},
        {"backorders", "10 back=5", 15, 10},
        {"a pre-order", "0 incoming=100", 100, 0},
        {"every rule", "10 locked=3 keep=2 back=20 incoming=300 low=4000", 325, 5},
        {"what is kept comes out of the first arrivals", "0 keep=2 incoming=100", 98, 0},
        {"the last backorder", "1 locked=5 back=5", 1, 0},
        {"backorders used up", "1 locked=6 back=5", 0, 0},
        {"more held than the rules now allow", "1 locked=7 back=5", 0, 0},
        {"shipped ahead of a receipt", "-3 incoming=10", 7, 0},
        {"not for sale", "10 back=5 incoming=5 unsold", 0, 0},
        {"the largest rules", "0 back=1000000000 incoming=1000000000", 2000000000, 0},
        {"which cancel out", "1 keep=1000000000 back=1000000000", 1, 0},
        {"the fullest shelf", MOST, 9007199254740991, 9007199254740991},
        {"less a kept unit", MOST " keep=1", 9007199254740990, 9007199254740990},
        {"never more than JSON can hold", MOST " back=1", 9007199254740991, 9007199254740991},
        {"the deepest shortage", "-" MOST " locked=" MOST " back=1000000000", 0, 0},
    };
    EACH (row, rows) {
        const struct level *level = books_from(text_of("a@X %s", row->level), 0).levels.items;
        const Ls__Level *shown = level_to_wire(&scratch, level);
        expect_number(row->name, shown->sellable, row->sellable);
        expect_number(row->name, shown->available, level->on_hand - level->locked);
        expect_number(row->name, level_on_shelf(level), row->on_shelf);
    }
}

Test(levels, uses_incoming_up_as_goods_arrive)
{
    static const struct {
        const char *name;
        struct level_change change;
        const char *after;
    } rows[] = {
        {"a receipt", {MOVEMENT_RECEIPT, 4, 200}, "14 counted=200 back=3 incoming=2 arrived"},
        {"of all", {MOVEMENT_RECEIPT, 6, 200}, "16 counted=200 back=3 arrived"},
        {"of more", {MOVEMENT_RECEIPT, 7, 200}, "17 counted=200 back=3 arrived"},
        {"that a count has seen",
         {MOVEMENT_RECEIPT, 4, 199},
         "10 counted=200 back=3 incoming=2 arrived"},
        {"adjusted up", {MOVEMENT_ADJUSTMENT, 1, 200}, "11 counted=200 back=3 incoming=5 arrived"},
        {"before a count",
         {MOVEMENT_ADJUSTMENT, 1, 199},
         "10 counted=200 back=3 incoming=5 arrived"},
        {"transferred in", {MOVEMENT_TRANSFER, 2, 200}, "12 counted=200 back=3 incoming=4 arrived"},
        {"in, before a count",
         {MOVEMENT_TRANSFER, 2, 199},
         "10 counted=200 back=3 incoming=4 arrived"},
        {"a count's rise", {MOVEMENT_COUNT, 11, 300}, "11 counted=300 back=3 incoming=5 arrived"},
        {"a rise of more", {MOVEMENT_COUNT, 17, 300}, "17 counted=300 back=3 arrived"},
        {"a rise hidden by goods that left since",
         {MOVEMENT_COUNT, 15, 300, .extra = -3},
         "12 counted=300 back=3 incoming=4 arrived"},

        {"a count that agrees", {MOVEMENT_COUNT, 10, 300}, "10 counted=300 back=3 incoming=6"},
        {"given what has left since",
         {MOVEMENT_COUNT, 13, 300, .extra = -3},
         "10 counted=300 back=3 incoming=6"},
        {"a count that falls", {MOVEMENT_COUNT, 9, 300}, "9 counted=300 back=3 incoming=6"},
        {"a stale count", {MOVEMENT_COUNT, 50, 199}, "10 counted=200 back=3 incoming=6"},
        {"adjusted down", {MOVEMENT_ADJUSTMENT, -1, 200}, "9 counted=200 back=3 incoming=6"},
        {"transferred out", {MOVEMENT_TRANSFER, -2, 200}, "8 counted=200 back=3 incoming=6"},
        {"a shipment", {MOVEMENT_DEDUCTION, -2, 200}, "8 counted=200 back=3 incoming=6"},
        {"a return", {MOVEMENT_RETURN, 2, 200}, "12 counted=200 back=3 incoming=6"},
        {"a repair", {MOVEMENT_REPAIR, 0, 200, .extra = 2}, "12 counted=200 back=3 incoming=6"},
        {"a lock of everything", {.locked = 19}, "10 locked=19 counted=200 back=3 incoming=6"},
    };
    EACH (row, rows) {
        struct books books = books_from("a@X 10 counted=200 back=3 incoming=6", 300);
        level_apply(&books, books.levels.items, row->change);
        expect_text(row->name, levels_text(books.levels), text_of("a@X %s", row->after));
    }
}

Test(levels, sells_a_pre_order_once_however_it_arrives)
{
    static const enum movement_kind kinds[] = {MOVEMENT_RECEIPT, MOVEMENT_ADJUSTMENT,
                                               MOVEMENT_TRANSFER, MOVEMENT_COUNT};
    EACH (kind, kinds) {
        struct books books = books_from("a@X 0 locked=60 incoming=100", 0);
        struct level *level = books.levels.items;
        for (int64_t arrived = 25; arrived <= 125; arrived += 25) {
            level_apply(&books, level,
                        (struct level_change){*kind, *kind == MOVEMENT_COUNT ? arrived : 25});
            expect_number(movements_text(&books), level_sellable(level), arrived <= 100 ? 40 : 65);
        }
    }
}

#define SHIPPED(units)                                                                             \
    {                                                                                              \
        MOVEMENT_DEDUCTION, -(units), 100, -(units)                                                \
    }
#define COUNTED(units)                                                                             \
    {                                                                                              \
        MOVEMENT_COUNT, units, 200                                                                 \
    }
#define EXPECTING(units)                                                                           \
    {                                                                                              \
        MOVEMENT_RULES, .rules = (const int64_t[RULE_COUNT])                                       \
        {                                                                                          \
            [RULE_INCOMING] = (units)                                                              \
        }                                                                                          \
    }

Test(levels, uses_incoming_up_alike_when_a_count_overtakes_goods_that_left)
{
    const struct {
        const char *name;
        struct level_change changes[3];
        int64_t incoming;
    } rows[] = {
        {"5 arrived, in order", {SHIPPED(3), COUNTED(12)}, 1},
        {"5 arrived", {COUNTED(12), SHIPPED(3)}, 1},
        {"as many as left", {COUNTED(10), SHIPPED(3)}, 3},
        {"one, so the count fell", {COUNTED(8), SHIPPED(3)}, 5},
        {"none", {COUNTED(7), SHIPPED(3)}, 6},
        {"none, and one was lost", {COUNTED(6), SHIPPED(3)}, 6},
        {"more than were expected", {COUNTED(14), SHIPPED(3)}, 0},
        {"a fall explains two shipments", {COUNTED(7), SHIPPED(2), SHIPPED(1)}, 6},
        {"but each unit once", {COUNTED(7), SHIPPED(2), SHIPPED(2)}, 5},
        {"shipped after the count", {COUNTED(10), {MOVEMENT_DEDUCTION, -3, 200, -3}}, 6},
        {"a transfer", {COUNTED(10), {MOVEMENT_TRANSFER, -3, 100}}, 3},
        {"a write-off", {COUNTED(10), {MOVEMENT_ADJUSTMENT, -3, 100}}, 3},
        {"counted twice", {COUNTED(7), COUNTED(7), SHIPPED(3)}, 6},
        {"a loss from before they left", {{MOVEMENT_COUNT, 7, 50}, COUNTED(7), SHIPPED(3)}, 3},
        {"a new pre-order since", {COUNTED(10), EXPECTING(9), SHIPPED(3)}, 9},
        {"the same one again", {COUNTED(10), EXPECTING(6), SHIPPED(3)}, 3},
    };
    EACH (row, rows) {
        struct books books = books_from("a@X 10 locked=4 incoming=6", 300);
        EACH (change, row->changes)
            level_apply(&books, books.levels.items, *change);
        expect_number(row->name, books.levels.items->rules[RULE_INCOMING], row->incoming);
    }
}

Test(levels, comes_back_after_a_removal_with_the_date_of_its_count)
{
    static const struct {
        const char *name;
        struct level_change change;
        const char *after;
    } rows[] = {
        {"a return", {MOVEMENT_RETURN, 2, 200}, "a@X 2 counted=200"},
        {"that the count has seen", {MOVEMENT_RETURN, 2, 199}, "a@X 0 counted=200"},
        {"a count", {MOVEMENT_COUNT, 0, 200}, "a@X 0 counted=200"},
        {"but not a stale one", {MOVEMENT_COUNT, 2, 199}, "a@X 0 counted=200 removed"},
    };
    EACH (row, rows) {
        struct books books = books_from("a@X 0 counted=200 removed", 300);
        level_apply(&books, books.levels.items, row->change);
        expect_text(row->name, levels_text(books.levels), row->after);
    }
}

enum kind { MOVE, COUNT };

struct event {
    enum kind kind;
    int64_t quantity, at_ms;
};

/* Applies events in their order of arrival, and checks that the history adds up. */
static int64_t on_hand_after(const struct event *events, size_t count)
{
    struct level level = {"s", "w"};
    struct books books = books_open(&scratch);
    int64_t balance = 0;
    for (const struct event *event = events; event < events + count; event++) {
        struct level_change change = {event->kind == COUNT ? MOVEMENT_COUNT : MOVEMENT_ADJUSTMENT,
                                      event->quantity, event->at_ms};
        /* What the store's sum does. */
        for (unsigned i = 0; event->kind == COUNT && i < books.movements->len; i++) {
            const struct movement *past = books.movements->pdata[i];
            if (past->kind != MOVEMENT_COUNT && past->happened_at_ms >= event->at_ms)
                change.extra += past->quantity;
        }
        if (!level_apply(&books, &level, change))
            continue;
        const struct movement *entry = books.movements->pdata[books.movements->len - 1];
        balance += entry->delta;
        cr_assert(level.is_changed && entry->on_hand == balance && level.on_hand == balance);
    }
    return level.on_hand;
}

Test(levels, dates_counts_and_movements)
{
    static const struct {
        const char *name;
        struct event events[2];
        int64_t on_hand;
    } rows[] = {
        {"the count arrives after a later shipment", {{MOVE, -2, 205}, {COUNT, 10, 200}}, 8},
        {"a shipment arrives after a later count", {{COUNT, 8, 200}, {MOVE, -2, 199}}, 8},
        {"a shipment at the count's own time", {{COUNT, 10, 200}, {MOVE, -2, 200}}, 8},
        {"an older count", {{COUNT, 8, 200}, {COUNT, 3, 199}}, 8},
        {"a count of the same time", {{COUNT, 8, 200}, {COUNT, 3, 200}}, 3},
    };
    EACH (row, rows)
        expect_number(row->name, on_hand_after(row->events, 2), row->on_hand);
}

/* The latest count, plus the movements dated from then on. */
static int64_t model_on_hand(const struct event *events, size_t count)
{
    struct event latest = {COUNT};
    for (size_t i = 0; i < count; i++)
        if (events[i].kind == COUNT && events[i].at_ms >= latest.at_ms)
            latest = events[i];
    int64_t on_hand = latest.quantity;
    for (size_t i = 0; i < count; i++)
        if (events[i].kind == MOVE && events[i].at_ms >= latest.at_ms)
            on_hand += events[i].quantity;
    return on_hand;
}

Test(levels, follows_the_model_in_any_order_of_arrival)
{
    for (unsigned seed = 1; seed <= 500; seed++) {
        dice_seed(seed);
        struct event events[12];
        for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
            events[i].kind = dice_one_in(3) ? COUNT : MOVE;
            events[i].quantity = dice_between(events[i].kind == COUNT ? 0 : -50, 50);
            events[i].at_ms = dice_between(1, 8);
            require_text(text_of("seed %u, event %zu", seed, i),
                         text_of("%" PRId64, on_hand_after(events, i + 1)),
                         text_of("%" PRId64, model_on_hand(events, i + 1)));
        }
        scratch_clear();
    }
}

Test(levels, a_movement_names_its_own_actor_or_else_the_books)
{
    struct books books = books_from("a@X 5", 100);
    struct level_change change = {MOVEMENT_ADJUSTMENT, 1, 100};
    level_apply(&books, books.levels.items, change);
    books.actor = "ann";
    level_apply(&books, books.levels.items, change);
    change.actor = "bob";
    level_apply(&books, books.levels.items, change);
    static const char *const actors[] = {"", "ann", "bob"};
    for (size_t i = 0; i < G_N_ELEMENTS(actors); i++)
        expect_text("the actor", ((const struct movement *)books.movements->pdata[i])->actor,
                    actors[i]);
}
