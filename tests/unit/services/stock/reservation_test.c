#include "services/stock/rules/locking.h"
#include "services/stock/rules/replay.h"
#include "tests/unit/support/books.h"

SUITE(reservation);

/* `lines` has a letter and a digit for each line, as in "a2b1"; `warehouses` a letter for each. */
static struct demand demand_of(const char *lines, const char *warehouses)
{
    struct lines items = {ARENA_ARRAY(&scratch, struct line, strlen(lines))};
    struct names names = {ARENA_ARRAY(&scratch, const char *, strlen(warehouses))};
    for (const char *at = lines; *at; at += 2)
        items.items[items.count++] =
            (struct line){text_of("%c", at[0]), at[1] - '0', at - lines, .reference = ""};
    for (const char *at = warehouses; *at; at++)
        names.items[names.count++] = text_of("%c", *at);
    return demand_from(&scratch, items, names);
}

static struct lock_result submit(struct books *books, struct demand demand,
                                 const struct reservation *existing)
{
    return reservation_lock(books, &(struct lock_request){"o", "", demand, .customer_id = ""},
                            existing);
}

static struct replay settle(const struct reservation *existing, enum verdict verdict,
                            int64_t shipped_at_ms)
{
    struct journal_entry entry = journal_rest(1, verdict, shipped_at_ms);
    return reservation_replay(&scratch, existing, &(struct resolution){"o", verdict, &entry, 1},
                              false, 300);
}

static const char *describe(const struct lock_result *result)
{
    const char *text = "";
    for (size_t i = 0; i < result->allocations.count; i++) {
        const struct allocation *part = &result->allocations.items[i];
        text = text_of("%s %s%" PRId64 "@%s", text, part->sku, part->quantity, part->warehouse);
    }
    for (size_t i = 0; i < result->shortages.count; i++)
        text = text_of("%s %s%" PRId64 ">%" PRId64, text, result->shortages.items[i].sku,
                       result->shortages.items[i].requested, result->shortages.items[i].available);
    for (size_t i = 0; i < result->unknown_skus.count; i++)
        text = text_of("%s %s?", text, result->unknown_skus.items[i]);
    return *text ? text + 1 : text;
}

Test(reservation, locks_all_lines_or_none)
{
    static const struct {
        const char *name, *lines, *warehouses;
        enum lock_outcome outcome;
        const char *details;
        int64_t locked;
    } rows[] = {
        {"the last unit", "a3", "", LOCK_HELD, "a3@X", 3},
        {"lines are summed first", "a2a2", "", LOCK_OUT_OF_STOCK, "a4>3"},
        {"the first that covers it", "b2", "", LOCK_HELD, "b2@X", 2},
        {"whole before split", "b3", "", LOCK_HELD, "b3@Y", 3},
        {"split in order", "b5", "", LOCK_HELD, "b2@X b3@Y", 5},
        {"the buyer's order", "b5", "ZYX", LOCK_HELD, "b4@Y b1@X", 5},
        {"a negative available is zero", "b6", "", LOCK_HELD, "b2@X b4@Y", 6},
        {"one more than all have", "b7", "", LOCK_OUT_OF_STOCK, "b7>6"},
        {"a warehouse named twice", "b3", "XX", LOCK_OUT_OF_STOCK, "b3>2"},
        {"only in other warehouses", "a1", "Y", LOCK_OUT_OF_STOCK, "a1>0"},
        {"one line is short", "a1b7", "", LOCK_OUT_OF_STOCK, "b7>6"},
        {"every shortage is listed", "b7a4", "", LOCK_OUT_OF_STOCK, "a4>3 b7>6"},
        {"an unknown SKU comes first", "a4A1", "", LOCK_UNKNOWN_SKU, "a4>3 A?"},
    };
    EACH (row, rows) {
        struct level items[] = {{"a", "X", 3}, {"b", "X", 3, 1}, {"b", "Y", 4}, {"b", "Z", 1, 5}};
        struct demand demand = demand_of(row->lines, row->warehouses);
        struct books books = books_of(items, 4, 0);
        struct lock_result result = submit(&books, demand, NULL);
        expect_number(row->name, result.changed != NULL, row->outcome == LOCK_HELD);
        expect_number(row->name, result.outcome, row->outcome);
        expect_text(row->name, describe(&result), row->details);
        int64_t locked = 0;
        EACH (level, items)
            locked += level->locked;
        expect_number(row->name, locked, 6 + row->locked);
    }
}

Test(reservation, answers_a_repeat_without_the_shelf)
{
    static const struct {
        const char *name;
        const char *lines, *warehouses;
        enum reservation_state state;
        enum lock_outcome outcome;
    } rows[] = {
        {"the same", "a2b1", "XY", RESERVATION_LOCKED, LOCK_HELD},
        {"another spelling and prices", "b1a1a1", "XYX", RESERVATION_LOCKED, LOCK_HELD},
        {"another quantity", "a3b1", "XY", RESERVATION_LOCKED, LOCK_CONFLICT},
        {"another preference", "a2b1", "YX", RESERVATION_LOCKED, LOCK_CONFLICT},
        {"deducted", "a2b1", "XY", RESERVATION_DEDUCTED, LOCK_ENDED},
        {"released, with other lines", "a1", "", RESERVATION_RELEASED, LOCK_ENDED},
    };
    EACH (row, rows) {
        struct reservation existing =
            reservation_plain(&scratch, "o", row->state, (struct allocations){0}, 0);
        existing.demand = demand_of("a2b1", "XY");
        struct demand demand = demand_of(row->lines, row->warehouses);
        struct books books = books_of(NULL, 0, 0);
        struct lock_result result = submit(&books, demand, &existing);
        expect_number(row->name, result.changed != NULL, false);
        expect_number(row->name, result.outcome, row->outcome);
    }
}

Test(reservation, takes_at_most_10000_allocations)
{
    for (int64_t wanted = 10000; wanted <= 10002; wanted++) {
        struct levels levels = {ARENA_ARRAY(&scratch, struct level, 10002), 10002};
        for (size_t i = 0; i < levels.count; i++)
            levels.items[i] = (struct level){"a", text_of("%05zu", i), 1};
        struct demand demand = demand_of("a1", "");
        demand.lines.items[0].quantity = wanted;
        struct books books = books_of(levels.items, levels.count, 0);
        struct lock_result result = submit(&books, demand, NULL);
        expect_number("outcome", result.outcome,
                      wanted == 10000 ? LOCK_HELD : LOCK_TOO_MANY_ALLOCATIONS);
        expect_number("locked", levels.items[0].locked, wanted == 10000);
    }
}

Test(reservation, judges_each_verdict_in_each_state)
{
    static const struct {
        const char *name;
        enum reservation_state state;
        enum settle_outcome deduct, release;
    } rows[] = {
        {"none", 0, SETTLE_NO_RESERVATION, SETTLE_UNCHANGED},
        {"locked", RESERVATION_LOCKED, SETTLE_SETTLED, SETTLE_SETTLED},
        {"deducted", RESERVATION_DEDUCTED, SETTLE_UNCHANGED, SETTLE_CONTRADICTED},
        {"released", RESERVATION_RELEASED, SETTLE_CONTRADICTED, SETTLE_UNCHANGED},
    };
    EACH (row, rows) {
        for (enum verdict verdict = VERDICT_DEDUCT; verdict <= VERDICT_RELEASE; verdict++) {
            struct allocation part = {"a", "X", 2};
            struct reservation stored =
                reservation_plain(&scratch, "o", row->state, (struct allocations){&part, 1}, 0);
            expect_number(row->name, settle(row->state ? &stored : NULL, verdict, 0).outcome,
                          verdict == VERDICT_DEDUCT ? row->deduct : row->release);
        }
    }
}

Test(reservation, never_dates_a_lock_before_the_count_that_it_uses)
{
    struct level level = {"a", "X", .on_hand = 8, .counted_at_ms = 200};
    struct demand demand = demand_of("a1", "");
    struct books books = books_of(&level, 1, 199);
    expect_number("locked", submit(&books, demand, NULL).changed->locked_at_ms, 200);
}

Test(reservation, dates_a_deduction_by_its_shipment_and_never_before_its_lock)
{
    static const struct {
        const char *name;
        enum verdict verdict;
        int64_t locked_at_ms, shipped_at_ms, on_hand, happened_at_ms;
    } rows[] = {
        {"released", VERDICT_RELEASE, 100, 0, 8},
        {"shipped before the count", VERDICT_DEDUCT, 100, 199, 8, 199},
        {"shipped at the count", VERDICT_DEDUCT, 100, 200, 6, 200},
        {"no time", VERDICT_DEDUCT, 100, 0, 6, 300},
        {"ahead of this clock", VERDICT_DEDUCT, 100, 301, 6, 300},
        {"before a lock that followed the count", VERDICT_DEDUCT, 200, 1, 6, 200},
        {"before a lock that the count followed", VERDICT_DEDUCT, 199, 1, 8, 199},
    };
    EACH (row, rows) {
        struct level level = {"a", "X", .on_hand = 8, .locked = 3, .counted_at_ms = 200};
        struct books books = books_of(&level, 1, 300);
        struct allocation part = {"a", "X", 2};
        struct reservation reservation = reservation_plain(
            &scratch, "o", RESERVATION_LOCKED, (struct allocations){&part, 1}, row->locked_at_ms);
        reservation.next_check_at_ms = 900;
        struct replay replay = settle(&reservation, row->verdict, row->shipped_at_ms);
        replay_book(&books, &replay, "");
        expect_number(row->name, level.on_hand, row->on_hand);
        expect_number(row->name, level.locked, 1);
        expect_number(row->name, replay.changed->ended_at_ms, 300);
        expect_number(row->name, replay.changed->next_check_at_ms, 0);
        const struct movement *movement =
            books.movements->len > 0 ? books.movements->pdata[0] : NULL;
        expect_number(row->name, movement ? movement->happened_at_ms : 0, row->happened_at_ms);
    }
}

Test(reservation, backs_off_its_checks_up_to_a_cap)
{
    static const struct {
        const char *name;
        int64_t age_ms, pause_ms;
    } rows[] = {
        {"the clock went back", -5, 100}, {"young", 99, 100},           {"doubling", 101, 101},
        {"below the cap", 1599, 1599},    {"past the cap", 1601, 1600},
    };
    EACH (row, rows)
        expect_number(row->name, reservation_next_check_ms(9000 - row->age_ms, 9000, 100),
                      9000 + row->pause_ms);
}
