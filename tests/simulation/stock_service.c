/* The stock service's rules and packing, over tables in memory. */

#include "proto/contract/goods_codec.h"
#include "services/stock/store/packing.h"
#include "tests/simulation/world.h"

struct stock_view stock_view;

static struct level levels[GOODS * WAREHOUSES];
/* Its movements are the whole history. */
static struct books books;
static struct row {
    /* As it was read back; NULL if there is none. */
    struct reservation *reservation;
    /* Written only once. */
    struct bytes demand, allocations;
    int64_t locked_at_ms;
} rows[ORDERS];

static struct level *level_at(int sku, int place)
{
    return &levels[sku * WAREHOUSES + place];
}

static struct books *open_books(void)
{
    books.now_ms = now_ms;
    return &books;
}

static void write_levels(void)
{
    EACH_LEVEL (sku, place) {
        struct level *level = level_at(sku, place);
        if (!level->is_changed)
            continue;
        TRACE(NONE, "    %s in %s: on_hand %" PRId64 ", locked %" PRId64, level->sku,
              level->warehouse, level->on_hand, level->locked);
        level->is_changed = false;
        stock_view.has_level[sku][place] = level->is_stored = true;
        stock_view.on_hand.at[sku][place] = level->on_hand;
        stock_view.locked.at[sku][place] = level->locked;
    }
}

static void write_reservation(int order, const struct reservation *changed)
{
    struct arena *arena = &world.arena;
    struct row *row = &rows[order];
    if (!row->reservation)
        *row = (struct row){NULL, reservation_pack_demand(arena, changed),
                            allocations_pack(arena, reservation_allocations(arena, changed)),
                            changed->locked_at_ms};
    struct reservation *stored = row->reservation = ARENA_NEW(arena, struct reservation);
    *stored =
        (struct reservation){changed->order_id, changed->state, .locked_at_ms = row->locked_at_ms};
    REQUIRE(reservation_unpack(arena, row->demand, row->allocations,
                               reservation_pack_life(arena, changed), stored),
            order, "its reservation cannot be read back");
    stored->ended_at_ms = changed->ended_at_ms;
    stored->next_check_at_ms = changed->next_check_at_ms;
    view_reservation(stored, &stock_view.reservations[order]);
    write_levels();
}

void stock_service_start(void)
{
    int most = dice_between(2, dice_one_in(2) ? 6 : 20);
    stock_view = (struct stock_view){0};
    memset(rows, 0, sizeof rows);
    books = books_open(&world.arena);
    books.levels = (struct levels){levels, G_N_ELEMENTS(levels)};
    EACH_LEVEL (sku, place) {
        *level_at(sku, place) = (struct level){sku_names[sku], warehouse_names[place]};
        if (!dice_one_in(5))
            level_apply(open_books(), level_at(sku, place),
                        (struct level_change){MOVEMENT_COUNT, dice_between(0, most), now_ms});
    }
    write_levels();
}

struct lock_result stock_service_lock(struct attempt *attempt, const struct decision *decision)
{
    static const char *const outcomes[LOCK_TOO_MANY_HOLDS + 1] = {
        [LOCK_HELD] = "repeated",
        [LOCK_OUT_OF_STOCK] = "out of stock",
        [LOCK_CONFLICT] = "conflict",
        [LOCK_ENDED] = "ended",
    };
    int order = attempt->request->order;
    struct lock_request request = {
        order_ids[order], decision->wanted.hold,
        demand_from(&world.arena, decision->wanted.lines, decision->wanted.warehouses), DELAY_MS,
        RECHECK_MS};
    struct lock_result result = reservation_lock(open_books(), &request, rows[order].reservation);
    const char *outcome = result.changed ? "locked" : outcomes[result.outcome];
    REQUIRE(outcome, order, "Lock gave the outcome %d", result.outcome);
    attempt->granted = view_open_units(result.allocations);
    TRACE(order, "#%d Lock \"%s\": %s, %s", attempt->request->serial, request.hold, outcome,
          units_text(&attempt->granted));
    tally("Lock", outcome);
    if (result.outcome == LOCK_OUT_OF_STOCK)
        ledger_hear_shortage(attempt);
    if (result.outcome == LOCK_CONFLICT)
        ledger_hear_conflict(attempt);
    if (result.changed) {
        ledger_hear_new_hold(attempt);
        write_reservation(order, result.changed);
        check_remind(order, DELAY_MS);
    }
    return result;
}

static void book(int order, const struct replay *replay)
{
    unsigned first = books.movements->len;
    replay_book(open_books(), replay, "");
    for (unsigned i = first; i < books.movements->len; i++) {
        const struct movement *each = books.movements->pdata[i];
        TRACE(order, "    %+" PRId64 " %s in %s, dated %" PRId64, each->quantity, each->sku,
              each->warehouse, each->happened_at_ms);
        ledger_hear_date(order, (struct dated_units){each->quantity < 0 ? LEFT : CAME_BACK,
                                                     sku_number(each->sku), ABS(each->quantity),
                                                     each->happened_at_ms});
    }
}

struct replay stock_service_settle(int order, const struct resolution *resolution)
{
    static const char *const verdicts[] = {"nothing", "HOLD", "DEDUCT", "RELEASE", "REPLAY"};
    struct replay replay =
        reservation_replay(&world.arena, rows[order].reservation, resolution, false, now_ms);
    TRACE(order,
          "Settle %s, %zu entries from %" PRId64 ", %zu refused holds: applied %" PRId64
          ", %zu pending",
          verdicts[resolution->verdict], resolution->entry_count,
          resolution->entry_count > 0 ? resolution->entries->number : 0,
          resolution->refused_holds.count, replay.progress.applied, replay.progress.hold_count);
    REQUIRE(replay.outcome == SETTLE_SETTLED || replay.outcome == SETTLE_UNCHANGED, order,
            "the reservation contradicts the journal");
    if (replay.outcome == SETTLE_SETTLED) {
        tally("Settle", replay.freed_holds > 0 ? "freed" : "applied");
        book(order, &replay);
        write_reservation(order, replay.changed);
    } else if (resolution->entry_count > 0 && replay.progress.applied > 1) {
        tally("Settle", resolution->verdict == VERDICT_REPLAY ? "stale" : "stale verdict");
    }
    return replay;
}

static int64_t moved_since(const struct level *level, int64_t since_ms)
{
    int64_t sum = 0;
    for (unsigned i = 0; i < books.movements->len; i++) {
        const struct movement *each = books.movements->pdata[i];
        if (each->kind != MOVEMENT_COUNT && each->happened_at_ms >= since_ms &&
            text_equal(each->sku, level->sku) && text_equal(each->warehouse, level->warehouse))
            sum += each->quantity;
    }
    return sum;
}

void stock_service_take_report(struct message *message)
{
    const struct report *report = &message->report;
    struct level *level = level_at(report->sku, report->warehouse);
    struct level_change change = {MOVEMENT_ADJUSTMENT, report->change, report->at_ms};
    if (report->is_count)
        change = (struct level_change){MOVEMENT_COUNT, report->counted, report->at_ms,
                                       .extra = moved_since(level, report->at_ms)};
    const char *kind = report->is_count ? "count" : "adjustment";
    if (!level_apply(open_books(), level, change))
        kind = "stale count";
    TRACE(NONE, "the %s of %" PRId64 " ms arrives", kind, report->at_ms);
    tally("report", kind);
    write_levels();
    ledger_note_delivery(report);
}

void stock_service_note_lag(void)
{
    for (int order = 0; order < ORDERS; order++) {
        const struct reservation *reservation = rows[order].reservation;
        stock_view.reservations[order].is_behind =
            (reservation ? reservation->applied : 0) < order_service_journal_length(order);
    }
}

void stock_service_tick(void)
{
    for (int order = 0; world.has_backstops && order < ORDERS; order++) {
        struct reservation *due = rows[order].reservation;
        if (!due || due->next_check_at_ms == 0 || due->next_check_at_ms > now_ms)
            continue;
        TRACE(order, "the sweep reminds of it");
        tally("timer", "sweep");
        due->next_check_at_ms = reservation_next_check_ms(due->locked_at_ms, now_ms, RECHECK_MS);
        check_remind(order, 0);
    }
}
