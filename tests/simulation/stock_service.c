/* The stock service's rules and packing, as orders meet them. */

#include "proto/contract/goods_codec.h"
#include "services/stock/rules/sources.h"
#include "services/stock/store/packing.h"
#include "tests/simulation/world.h"

static struct row {
    /* As it was read back; NULL if there is none. */
    struct reservation *reservation;
    /* Written only once. */
    struct bytes demand, allocations;
    int64_t locked_at_ms;
} rows[ORDERS];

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
}

void stock_service_start(void)
{
    memset(rows, 0, sizeof rows);
}

static struct lock_view view_lock(struct demand demand, const struct lock_result *result)
{
    static const char *const outcomes[LOCK_CUSTOMER_REQUIRED + 1] = {
        [LOCK_HELD] = "repeated",
        [LOCK_CONFLICT] = "conflict",
        [LOCK_ENDED] = "ended",
        [LOCK_OUT_OF_STOCK] = "OUT_OF_STOCK",
        [LOCK_UNKNOWN_SKU] = "UNKNOWN_SKU",
        [LOCK_LIMIT_REACHED] = "LIMIT_REACHED",
        [LOCK_CUSTOMER_REQUIRED] = "CUSTOMER_REQUIRED",
    };
    struct lock_view view = {
        .answer = view_answer(result->changed ? "locked" : outcomes[result->outcome],
                              result->outcome == LOCK_UNKNOWN_SKU ? (struct shortages){0}
                                                                  : result->shortages)};
    for (size_t i = 0; i < result->unknown_skus.count; i++)
        view.answer.is_at_fault[sku_number(result->unknown_skus.items[i])] = true;
    for (size_t i = 0; i < demand.lines.count; i++)
        view.wanted[sku_number(demand.lines.items[i].sku)] = demand.lines.items[i].quantity;
    for (size_t i = 0; i < result->allocations.count; i++) {
        const struct allocation *each = &result->allocations.items[i];
        view.positions.at[sku_number(each->sku)][warehouse_number(each->warehouse)] = (int64_t)i;
    }
    return view;
}

struct lock_result stock_service_lock(struct attempt *attempt, const struct decision *decision)
{
    int order = attempt->request->order;
    struct lock_request request = {
        order_ids[order],
        decision->wanted.hold,
        demand_from(&world.arena, decision->wanted.lines, decision->wanted.warehouses),
        DELAY_MS,
        RECHECK_MS,
        decision->wanted.customer_id};
    struct books books = stock_tables_open_sale(request.customer_id);
    struct lock_result result = reservation_lock(&books, &request, rows[order].reservation);
    struct lock_view view = view_lock(request.demand, &result);
    REQUIRE(view.answer.outcome, order, "Lock gave the outcome %d", result.outcome);
    attempt->granted = view_open_units(result.allocations);
    attempt->backordered = view_backordered(result.allocations);
    TRACE(order, "#%d Lock \"%s\": %s, %s", attempt->request->serial, request.hold,
          view.answer.outcome, units_text(&attempt->granted));
    if (units_total(&attempt->backordered) > 0)
        TRACE(order, "    backordered: %s", units_text(&attempt->backordered));
    ledger_hear_lock(attempt, &view);
    if (result.changed) {
        write_reservation(order, result.changed);
        stock_tables_commit(&books);
        check_remind(order, DELAY_MS);
    }
    return result;
}

static struct allocation try_submit(struct line line, struct names warehouses,
                                    const char *customer_id)
{
    struct lock_request request = {
        "trial",  "",         demand_from(&world.arena, (struct lines){&line, 1}, warehouses),
        DELAY_MS, RECHECK_MS, customer_id};
    struct books books = stock_tables_open_sale(customer_id);
    return allocations_sum(reservation_lock(&books, &request, NULL).allocations);
}

void stock_service_probe(int sku, const struct buyer *buyer)
{
    const char *customer_id = buyer_customer_id(buyer);
    struct names warehouses = buyer_warehouses(buyer);
    struct books books = stock_tables_open_sale(customer_id);
    struct availability said =
        sources_availability(&books, sku_names[sku], warehouses, customer_id);
    TRACE(NONE, "Availability of %s %s: %" PRId64 ", with %" PRId64 " on the shelf", sku_names[sku],
          buyer_text(buyer), said.sellable, said.on_shelf);
    struct availability_view view = {said.sellable, said.on_shelf, said.per_customer,
                                     said.sellable};
    /* This answer leaves the limit to the shop, which applies it for a new customer. */
    if (!*customer_id && said.per_customer > 0) {
        customer_id = "newcomer";
        view.tried = MIN(said.sellable, said.per_customer);
    }
    if (view.tried > 0) {
        struct allocation got =
            try_submit((struct line){sku_names[sku], view.tried}, warehouses, customer_id);
        view.granted = got.quantity;
        view.backordered = got.backordered;
    }
    view.has_one_more =
        try_submit((struct line){sku_names[sku], view.tried + 1}, warehouses, customer_id)
            .quantity > 0;
    ledger_hear_availability(sku, buyer, &view);
}

static void book(int order, const struct replay *replay)
{
    struct levels keys = {ARENA_ARRAY(&world.arena, struct level, replay->bookings->len)};
    for (unsigned i = 0; i < replay->bookings->len; i++) {
        const struct booking *each = replay->bookings->pdata[i];
        keys.items[keys.count++] = (struct level){each->sku, each->warehouse};
    }
    struct books books = stock_tables_open(keys);
    replay_book(&books, replay, "");
    for (unsigned i = 0; i < books.movements->len; i++) {
        const struct movement *each = books.movements->pdata[i];
        TRACE(order, "    %+" PRId64 " %s in %s, dated %" PRId64, each->quantity, each->sku,
              each->warehouse, each->happened_at_ms);
        ledger_hear_move(order, (struct dated_move){sku_number(each->sku),
                                                    warehouse_number(each->warehouse),
                                                    each->quantity, each->happened_at_ms});
    }
    stock_tables_commit(&books);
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
