/* One order's holds and journal, as commands parted by "; ". notation.h has the goods and entries.
 *
 *     lock [#HOLD] [from=WAREHOUSE] GOODS
 *     replay ENTRY, ENTRY    with `skip` in place of `replay`, it skips contradictions
 *     deduct, release        a plain order's verdict
 *     refuse HOLD
 *     now=TIME               the clock begins at 100, and a hold's check comes 1600 later
 *     count                  of a in X, which finds what is on hand */

#include "services/stock/rules/replay.h"

#include "proto/contract/goods_codec.h"
#include "services/stock/store/packing.h"
#include "services/stock/wire.h"
#include "tests/unit/support/books.h"

SUITE(replay);

enum { DELAY_MS = 1600, RECHECK_MS = 50 };

/* What the last command must give. A NULL is not compared. */
struct story {
    const char *name, *commands, *answer;
    /* On hand and locked: of a in X, a in Y, and b in X. Each begins as 5/0. */
    const char *levels;
    const char *movements;
    /* Its state and its allocations. */
    const char *reservation;
};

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

static const char *enum_name(const ProtobufCEnumDescriptor *type, unsigned value)
{
    return protobuf_c_enum_descriptor_get_value(type, (int)value)->name;
}

static const char *lock(struct shop *shop, const char *words)
{
    struct lock_request request = {"o", "", .delay_ms = DELAY_MS, RECHECK_MS, ""};
    struct lines lines = {0};
    struct names warehouses = {0};
    for (const char *const *word = split(words, " "); *word; word++) {
        const char *warehouse = after(*word, "from=");
        if (warehouse) {
            APPEND(warehouses, warehouse);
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
static const char *settle(struct shop *shop, struct resolution resolution, bool skips)
{
    struct replay replay =
        reservation_replay(&scratch, shop->reservation, &resolution, skips, shop->books.now_ms);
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

static struct resolution journal_of(const char *entries)
{
    struct resolution resolution = {"o", VERDICT_REPLAY};
    for (const char *const *each = split(entries, ", "); *each; each++) {
        struct journal_entry entry = entry_from(*each);
        resolution.entries = arena_append(&scratch, resolution.entries, resolution.entry_count++,
                                          &entry, sizeof entry);
    }
    return resolution;
}

static const char *run(struct shop *shop, const char *command)
{
    const char *space = strchr(command, ' ');
    const char *rest = space ? space + 1 : "";
    shop->books.movements = arena_list(&scratch);
    if (read_number(command, "now=", &shop->books.now_ms))
        return "";
    if (after(command, "count")) {
        shop->levels[0].counted_at_ms = shop->books.now_ms;
        return "";
    }
    if (after(command, "lock"))
        return lock(shop, rest);
    if (after(command, "refuse"))
        return settle(shop, (struct resolution){"o", VERDICT_REPLAY, .refused_holds = {&rest, 1}},
                      false);
    if (after(command, "replay") || after(command, "skip"))
        return settle(shop, journal_of(rest), after(command, "skip"));
    struct journal_entry entry = entry_from(text_of("1 %s", command));
    return settle(shop, (struct resolution){"o", entry.rest, &entry, 1}, false);
}

static void expect_story(const struct story *story)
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

    if (story->reservation)
        expect_text(
            story->name,
            shop.reservation
                ? joined(enum_name(&ls__reservation_state__descriptor, shop.reservation->state),
                         " ", allocations_text(reservation_allocations(&scratch, shop.reservation)))
                : "none",
            story->reservation);
}

Test(replay, locks_each_hold_once)
{
    static const struct story rows[] = {
        {"a second hold", "lock a3; lock #h a2 b1", "HELD a2@X b1@X", "5/5 5/0 5/1", "",
         "LOCKED a5@X b1@X"},
        {"a shortage leaves no trace", "lock a3; lock #h a8 b1; lock #h a7", "HELD a2@X a5@Y",
         "5/5 5/5 5/0"},
        {"its own units are not for sale", "lock a3; lock #h a3 from=X", "OUT_OF_STOCK a3>2",
         "5/3 5/0 5/0"},
        {"a repeat on an empty shelf", "lock a3; lock #h b5; lock #h b2 b3", "HELD b5@X",
         "5/3 5/0 5/5"},
        {"other lines", "lock a3; lock #h b1; lock #h b2", "CONFLICT"},
        {"other warehouses", "lock a3; lock #h a1 from=Y; lock #h a1", "CONFLICT"},
        {"joined", "lock a3; lock #h b1; replay 1 join=h; lock #h b1", "ENDED", "5/3 5/0 5/1"},
        {"refused", "lock a3; lock #h b1; refuse h; lock #h b1", "ENDED", "5/3 5/0 5/0"},
        {"on a released reservation", "lock a3; release; lock #h b1", "HELD b1@X", "5/0 5/0 5/1",
         "", "LOCKED b1@X"},
        {"with no reservation", "lock #h b1", "HELD b1@X", .reservation = "LOCKED b1@X"},
        {"Submit's repeat gets its own", "lock a3; lock #h b1; lock a3", "HELD a3@X"},
        {"a slow Submit, after a change", "lock a3; replay 1 free a1@X; lock a3", "ENDED",
         "5/2 5/0 5/0"},
        {"after another hold", "lock #h b1; lock a3", "ENDED", "5/0 5/0 5/1"},
        {"after an entry", "replay 1 release; lock a3", "ENDED", "5/0 5/0 5/0", "", "RELEASED"},
    };
    EACH (row, rows)
        expect_story(row);
}

Test(replay, keeps_a_pending_hold_until_it_is_joined_or_refused)
{
    static const struct story rows[] = {
        {"before its check", "lock a3; lock #h b1; now=900; replay", "UNCHANGED 0 pending=h"},
        {"each has its own check", "lock a3; lock #h b1; now=900; lock #i b1; now=1700; replay",
         "UNCHANGED 0 due=h pending=i"},
        {"a release leaves it", "lock a3; lock #h b1; replay 1 release", "SETTLED 1 pending=h",
         "5/0 5/0 5/1", "", "LOCKED b1@X"},
        {"so does a deduction", "lock a3; lock #h a1; replay 1 deduct", "SETTLED 1 pending=h",
         "2/1 5/0 5/0"},
        {"refused", "lock a3; lock #h b1; lock #i b2; refuse h", "SETTLED 0 pending=i",
         "5/3 5/0 5/2"},
        {"refused twice", "lock a3; lock #h b1; refuse h; refuse h", "UNCHANGED 0", "5/3 5/0 5/0"},
        {"refused, and the last", "lock a3; lock #h b1; replay 1 deduct; refuse h", "SETTLED 1",
         "2/0 5/0 5/0", "", "DEDUCTED a3@X/s3"},
        {"a joined one is never freed by name", "lock a3; lock #h b1; replay 1 join=h; refuse h",
         "UNCHANGED 1", "5/3 5/0 5/1"},
        {"an unknown one", "lock a3; refuse h", "UNCHANGED 0"},
        {"a revival", "lock a3; release; lock #h a3 from=Y; replay 1 release, 2 join=h, 3 deduct",
         "SETTLED 3", "5/0 2/0 5/0", "a-3@Y at=100", "DEDUCTED a3@Y/s3"},
    };
    EACH (row, rows)
        expect_story(row);
}

Test(replay, moves_the_goods_of_each_entry)
{
    static const struct story rows[] = {
        {"a part", "lock a3; replay 1 ship a2@X", "SETTLED 1", "3/1 5/0 5/0", "a-2@X at=100",
         "LOCKED a3@X/s2"},
        {"from elsewhere", "lock a3; replay 1 ship a2@X>Y", "SETTLED 1", "5/1 3/0 5/0",
         "a-2@Y at=100", "LOCKED a1@X a2@Y/s2"},
        {"though it is short there", "lock a8; replay 1 ship a3@Y a3@X>Y", "SETTLED 1",
         "5/2 -1/0 5/0"},
        {"freed", "lock a3 b1; replay 1 free a2@X", "SETTLED 1", "5/1 5/0 5/1", "",
         "LOCKED a1@X b1@X"},
        {"all freed", "lock a3; replay 1 free a3@X", "SETTLED 1", "5/0 5/0 5/0", "", "RELEASED"},
        {"the rest freed", "lock a3; replay 1 ship a1@X, 2 free a2@X", "SETTLED 2", "4/0 5/0 5/0",
         .reservation = "DEDUCTED a1@X/s1"},
        {"the rest shipped", "lock a3 b1; replay 1 ship a1@X; replay 2 deduct", "SETTLED 2",
         "2/0 5/0 4/0", "a-2@X at=100, b-1@X at=100"},
        {"a swap", "lock a3; lock #h b1; replay 1 join=h free a3@X", "SETTLED 1", "5/0 5/0 5/1", "",
         "LOCKED b1@X"},
        {"across holds", "lock a3; lock #h a2; replay 1 join=h, 2 ship a4@X", "SETTLED 2",
         "1/1 5/0 5/0"},
        {"a return", "lock a3; deduct; replay 1 deduct, 2 back a2@X", "SETTLED 2", "4/0 5/0 5/0",
         "a+2@X at=100", "DEDUCTED a3@X/s3/r2"},
        {"elsewhere, one damaged", "lock a3; deduct; replay 2 back a3@X>Y/d1", "SETTLED 2",
         "2/0 7/0 5/0", "a+2@Y at=100"},
        {"all damaged", "lock a3; deduct; replay 2 back a2@X/d2", "SETTLED 2", "2/0 5/0 5/0", "",
         "DEDUCTED a3@X/s3/r2"},
    };
    EACH (row, rows)
        expect_story(row);
}

Test(replay, applies_each_entry_once_and_in_order)
{
    static const struct story rows[] = {
        {"a repeat", "lock a3; replay 1 ship a1@X; replay 1 ship a1@X", "UNCHANGED 1",
         "4/2 5/0 5/0"},
        {"twice in one call", "lock a3; replay 1 ship a1@X, 1 ship a1@X", "SETTLED 1",
         "4/2 5/0 5/0"},
        {"an old one and a new one", "lock a3; replay 1 ship a1@X; replay 1 ship a1@X, 2 free a1@X",
         "SETTLED 2", "4/1 5/0 5/0"},
        {"a gap", "lock a3; replay 2 ship a1@X", "UNCHANGED 0", "5/3 5/0 5/0"},
        {"up to a gap", "lock a3; replay 1 free a1@X, 3 deduct", "SETTLED 1", "5/2 5/0 5/0"},
        {"a verdict is entry 1", "lock a3; deduct; replay 1 deduct", "UNCHANGED 1", "2/0 5/0 5/0"},
        {"a stale one meets a revival", "lock a3; release; lock #h a3; replay 2 join=h; release",
         "UNCHANGED 2", "5/3 5/0 5/0"},
        {"that has shipped", "lock a3; release; lock #h a3; replay 2 join=h, 3 deduct; release",
         "UNCHANGED 3"},
        {"a verdict makes no row", "release", "UNCHANGED 0", .reservation = "none"},
        {"a journal does", "replay 1 release", "SETTLED 1", .reservation = "RELEASED"},
    };
    EACH (row, rows)
        expect_story(row);
}

Test(replay, changes_nothing_at_a_contradiction_unless_told_to_skip_it)
{
    static const struct story rows[] = {
        {"more than is held", "lock a3; replay 1 ship a4@X", "CONTRADICTED 0", "5/3 5/0 5/0", "",
         "LOCKED a3@X"},
        {"skipped, the goods have still left", "lock a3; skip 1 ship a4@X", "SETTLED 1",
         "1/0 5/0 5/0"},
        {"after a good entry", "lock a3; replay 1 free a1@X, 2 free a1@Y", "CONTRADICTED 0",
         "5/3 5/0 5/0"},
        {"skipped, the next follows", "lock a3; skip 1 free a1@Y, 2 free a1@X", "SETTLED 2",
         "5/2 5/0 5/0"},
        {"a pending hold's units", "lock a3; lock #h b1; replay 1 ship b1@X",
         "CONTRADICTED 0 pending=h"},
        {"an unknown hold", "lock a3; replay 1 join=h", "CONTRADICTED 0"},
        {"a freed hold", "lock a3; lock #h b1; refuse h; replay 1 join=h", "CONTRADICTED 0"},
        {"skipped, it locks nothing", "lock a3; skip 1 join=h, 2 deduct", "SETTLED 2",
         "2/0 5/0 5/0"},
        {"the rest of nothing", "lock a3; replay 1 release, 2 deduct", "CONTRADICTED 0"},
        {"more back than has left", "lock a3; replay 1 ship a2@X, 2 back a1@X; replay 3 back a2@X",
         "CONTRADICTED 2", "4/1 5/0 5/0"},
        {"skipped, they have still come back", "lock a3; skip 1 back a1@X", "SETTLED 1",
         "6/3 5/0 5/0"},
        {"no reservation", "replay 1 ship a1@X", "NO_RESERVATION 0", "5/0 5/0 5/0", "", "none"},
        {"skipped, there is one", "skip 1 ship a1@X", "SETTLED 1", "4/0 5/0 5/0",
         .reservation = "DEDUCTED a1@X/s1"},
    };
    EACH (row, rows)
        expect_story(row);
}

#define GROWN "lock a3; now=200; lock #h a2; replay 1 join=h; now=400; "
#define SHIPPED "lock a3; now=400; replay 1 ship a2@X at=200, 2 ship a1@X at=300; "

Test(replay, dates_a_shipment_from_its_newest_hold_and_a_return_from_its_shipment)
{
    static const struct story rows[] = {
        {"before its hold", GROWN "replay 2 ship a1@X at=99", "SETTLED 2",
         .movements = "a-1@X at=100"},
        {"the first hold is enough", GROWN "replay 2 ship a3@X at=150", "SETTLED 2",
         .movements = "a-3@X at=150"},
        {"it needs the second", GROWN "replay 2 ship a4@X at=150", "SETTLED 2",
         .movements = "a-4@X at=200"},
        {"so does the rest", GROWN "replay 2 deduct at=150", "SETTLED 2",
         .movements = "a-5@X at=200"},
        {"unless that was freed", GROWN "replay 2 free a2@X, 3 deduct at=150", "SETTLED 3",
         .movements = "a-3@X at=150"},
        {"ahead of this clock", GROWN "replay 2 ship a1@X at=401", "SETTLED 2",
         .movements = "a-1@X at=400"},
        {"a count has seen it", GROWN "count; replay 2 ship a1@X at=399", "SETTLED 2",
         "5/4 5/0 5/0"},
        {"a return before any shipment", SHIPPED "replay 3 back a1@X at=150", "SETTLED 3",
         .movements = "a+1@X at=200"},
        {"it may be of the first", SHIPPED "replay 3 back a2@X at=250", "SETTLED 3",
         .movements = "a+2@X at=250"},
        {"it needs the second", SHIPPED "replay 3 back a3@X at=250", "SETTLED 3",
         .movements = "a+3@X at=300"},
        {"a shipment that was dated later",
         GROWN "replay 2 deduct at=150; replay 3 back a1@X at=160", "SETTLED 3",
         .movements = "a+1@X at=200"},
        {"a count has seen the return", SHIPPED "count; replay 3 back a1@X at=399", "SETTLED 3",
         "2/0 5/0 5/0"},
        {"it came back at the count", SHIPPED "count; replay 3 back a1@X at=400", "SETTLED 3",
         "3/0 5/0 5/0"},
    };
    EACH (row, rows)
        expect_story(row);
}

/* One for each change and each refusal that an order may have, beside Submit's. */
Test(replay, has_room_for_1000_holds)
{
    struct level level = {"a", "X", 5000};
    struct books books = books_of(&level, 1, 0);
    struct line line = goods_from("a1").line;
    struct lock_request request = {
        "o", "", demand_from(&scratch, (struct lines){&line, 1}, (struct names){0}),
        .customer_id = ""};
    const struct reservation *reservation = NULL;
    for (int i = 1; i <= 1001; i++) {
        reservation = reservation_lock(&books, &request, reservation).changed;
        cr_assert(reservation != NULL, "hold %d", i);
        request.hold = text_of("h%d", i);
    }
    expect_number("one more", reservation_lock(&books, &request, reservation).outcome,
                  LOCK_TOO_MANY_HOLDS);
    request.hold = "h1000";
    expect_number("a repeat", reservation_lock(&books, &request, reservation).outcome, LOCK_HELD);
    expect_number("locked", level.locked, 1001);
}

Test(replay, keeps_its_row_small_however_often_a_large_order_grows)
{
    enum { SKUS = 2000, HOLDS = 17 };
    struct books books = books_of(ARENA_ARRAY(&scratch, struct level, SKUS), SKUS, 0);
    struct lines lines = {ARENA_ARRAY(&scratch, struct line, SKUS), SKUS};
    for (size_t i = 0; i < SKUS; i++) {
        lines.items[i] = (struct line){text_of("%04zu", i), 1};
        books.levels.items[i] = (struct level){lines.items[i].sku, "X", HOLDS};
    }
    struct lock_request request = {"o", "", demand_from(&scratch, lines, (struct names){0}),
                                   .customer_id = ""};
    const struct reservation *reservation = reservation_lock(&books, &request, NULL).changed;
    for (int i = 1; i < HOLDS; i++) {
        request.hold = text_of("h%d", i);
        books.now_ms = i;
        reservation = reservation_lock(&books, &request, reservation).changed;
        cr_assert(reservation != NULL, "hold %d", i);
        struct resolution join = journal_of(text_of("%d join=h%d", i, i));
        reservation = reservation_replay(&scratch, reservation, &join, false, i).changed;
        cr_assert(reservation && reservation_size(reservation) <= 10000, "hold %d", i);
    }
    struct resolution rest = journal_of("17 deduct at=1");
    struct replay replay = reservation_replay(&scratch, reservation, &rest, false, 100);
    replay_book(&books, &replay, "");
    for (size_t i = 0; i < SKUS; i++)
        cr_assert(books.levels.items[i].on_hand == 0 && books.levels.items[i].locked == 0);
    expect_number("the date", ((struct movement *)books.movements->pdata[0])->happened_at_ms, 16);
}
