#include "tests/unit/support/stock_story.h"

#include "proto/contract/goods_codec.h"
#include "services/stock/store/packing.h"
#include "services/stock/wire.h"

enum { DELAY_MS = 1600, RECHECK_MS = 50 };

struct shop {
    struct level levels[3];
    struct books books;
    /* NULL if there is none. */
    const struct reservation *reservation;
    struct bytes first_allocations;
};

/* Each command meets the reservation as it comes back from its row. */
static void store(struct shop *shop, const struct reservation *changed)
{
    if (!changed)
        return;
    if (!shop->reservation)
        shop->first_allocations =
            allocations_pack(&scratch, reservation_allocations(&scratch, changed));
    struct reservation row = {"o", changed->state, .locked_at_ms = changed->locked_at_ms};
    cr_assert(reservation_unpack(&scratch, reservation_pack_demand(&scratch, changed),
                                 shop->first_allocations, reservation_pack_life(&scratch, changed),
                                 &row));
    expect_number("a sweep comes while it is locked", changed->next_check_at_ms > 0,
                  changed->state == RESERVATION_LOCKED);
    expect_number("it has an end once it is not", changed->ended_at_ms > 0,
                  changed->state != RESERVATION_LOCKED);
    row.ended_at_ms = changed->ended_at_ms;
    row.next_check_at_ms = changed->next_check_at_ms;
    shop->reservation = arena_copy(&scratch, &row, sizeof row);
}

static const char *lock(struct shop *shop, const char *words)
{
    struct lock_request request = {"o", "", .delay_ms = DELAY_MS, RECHECK_MS, "P"};
    struct lines lines = {0};
    struct names warehouses = {0};
    for (const char *const *word = split(words, " "); *word; word++) {
        const char *warehouse = after(*word, "from=");
        if (warehouse) {
            APPEND(warehouses, warehouse);
        } else if (after(*word, "by=")) {
            request.customer_id = after(*word, "by=");
        } else if (text_equal(*word, "again")) {
            request.is_recovery = true;
        } else if (**word == '#') {
            request.hold = *word + 1;
        } else {
            struct goods goods = goods_from(*word);
            APPEND(lines, goods.line);
        }
    }
    request.demand = demand_from(&scratch, lines, warehouses);
    struct lock_result result = reservation_lock(&shop->books, &request, shop->reservation);
    store(shop, result.changed);
    return joined(
        enum_name(&ls__lock_result__outcome__descriptor, result.outcome), " ",
        joined(allocations_text(result.allocations), " ", shortages_text(result.shortages)));
}

/* The outcome, the number that is applied, and the pending holds. */
static const char *conclude(struct shop *shop, struct replay replay)
{
    if (replay.outcome == SETTLE_SETTLED)
        replay_book(&shop->books, &replay, "");
    store(shop, replay.changed);
    const char *text =
        text_of("%s %" PRId64, enum_name(&ls__settle_result__outcome__descriptor, replay.outcome),
                replay.progress.applied);
    for (size_t i = 0; i < replay.progress.hold_count; i++)
        text = text_of("%s %s=%s", text, replay.progress.holds[i].is_due ? "due" : "pending",
                       replay.progress.holds[i].name);
    return text;
}

static const char *settle(struct shop *shop, struct resolution resolution, bool skips)
{
    return conclude(shop, reservation_replay(&scratch, shop->reservation, &resolution, skips,
                                             shop->books.now_ms));
}

static const char *restate(struct shop *shop, const char *words, bool is_live)
{
    char *rest = NULL;
    struct statement statement = {"o", strtoll(words, &rest, 10), .is_live = is_live, 20, 60};
    statement.applied = strtoll(rest + 1, &rest, 10);
    statement.allocations = allocations_from(rest + (*rest == ' '));
    return conclude(shop, reservation_restate(&scratch, shop->reservation, &statement,
                                              shop->books.now_ms, RECHECK_MS));
}

struct resolution journal_of(const char *entries)
{
    struct resolution resolution = {"o", VERDICT_REPLAY};
    for (const char *const *each = split(entries, ", "); *each; each++) {
        struct journal_entry entry = entry_from(*each);
        resolution.entries = arena_append(&scratch, resolution.entries, resolution.entry_count++,
                                          &entry, sizeof entry);
    }
    return resolution;
}

/* Carries out a command that has no answer, if it is one. */
static bool arrange(struct shop *shop, const char *command, const char *rest)
{
    struct books *books = &shop->books;
    if (after(command, "count")) {
        shop->levels[0].counted_at_ms = books->now_ms;
    } else if (after(command, "limit")) {
        struct line line = goods_from(rest).line;
        limit_set(books, line.sku, line.quantity, "c");
    } else if (after(command, "bought")) {
        struct line line = goods_from(rest).line;
        purchase_open(books, line.sku, "P", limit_find(books, line.sku)->since_ms)->stored_units =
            line.quantity;
    } else {
        return read_number(command, "now=", &books->now_ms) ||
               read_number(command, "on_hand=", &shop->levels[0].on_hand) ||
               read_number(command, "back=", &shop->levels[0].rules[RULE_BACKORDER_LIMIT]);
    }
    return true;
}

static const char *run(struct shop *shop, const char *command)
{
    const char *space = strchr(command, ' ');
    const char *rest = space ? space + 1 : "";
    shop->books.movements = arena_list(&scratch);
    if (arrange(shop, command, rest))
        return "";
    if (after(command, "lock"))
        return lock(shop, rest);
    if (after(command, "live") || after(command, "ended"))
        return restate(shop, rest, after(command, "live"));
    if (after(command, "refuse"))
        return settle(shop, (struct resolution){"o", VERDICT_REPLAY, .refused_holds = {&rest, 1}},
                      false);
    if (after(command, "replay") || after(command, "skip"))
        return settle(shop, journal_of(rest), after(command, "skip"));
    struct journal_entry entry = entry_from(text_of("1 %s", command));
    return settle(shop, (struct resolution){"o", entry.rest, &entry, 1}, false);
}

static const char *room_of(struct books *books, const char *sku)
{
    int64_t room = purchase_room(books, sku, "P");
    return unless(INT64_MAX, sku, room);
}

void expect_stock_story(const struct stock_story *story)
{
    struct shop shop = {{{"a", "X", 5}, {"a", "Y", 5}, {"b", "X", 5}}};
    shop.books = books_of(shop.levels, G_N_ELEMENTS(shop.levels), 100);
    const char *answer = "";
    for (const char *const *command = split(story->commands, "; "); *command; command++)
        answer = run(&shop, *command);
    expect_text(story->name, answer, story->answer);

    const char *text = "";
    EACH (level, shop.levels)
        text = joined(text, " ", text_of("%" PRId64 "/%" PRId64, level->on_hand, level->locked));
    if (story->levels)
        expect_text(story->name, text, story->levels);

    text = "";
    for (unsigned i = 0; story->movements && i < shop.books.movements->len; i++) {
        const struct movement *each = shop.books.movements->pdata[i];
        expect_number(story->name, each->kind,
                      each->quantity < 0 ? MOVEMENT_DEDUCTION : MOVEMENT_RETURN);
        text = joined(text, ", ",
                      text_of("%s%+" PRId64 "@%s at=%" PRId64, each->sku, each->quantity,
                              each->warehouse, each->happened_at_ms));
    }
    if (story->movements)
        expect_text(story->name, text, story->movements);

    if (story->room)
        expect_text(story->name, joined(room_of(&shop.books, "a"), " ", room_of(&shop.books, "b")),
                    story->room);
    if (story->reservation)
        expect_text(
            story->name,
            shop.reservation
                ? joined(enum_name(&ls__reservation_state__descriptor, shop.reservation->state),
                         " ", allocations_text(reservation_allocations(&scratch, shop.reservation)))
                : "none",
            story->reservation);
}
