#include "services/stock/reservation.h"

#include "tests/unit/support/messages.h"

SUITE(reservation);

#define LOCK(name) LS__LOCK_RESULT__OUTCOME__##name
#define SETTLE(name) LS__SETTLE_RESULT__OUTCOME__##name
#define STATE(name) LS__RESERVATION_STATE__##name

/* `lines` has a letter and a digit for each line, as in "a2b1"; `warehouses` a letter for each. */
static struct demand demand_of(const char *lines, const char *warehouses)
{
    const char *items = "";
    const char *names = "";
    for (const char *at = lines; *at; at += 2)
        items = text_of("%s%s{'sku':'%c','quantity':%c,'unit_price':%td}", items, *items ? "," : "",
                        at[0], at[1], at - lines);
    for (const char *at = warehouses; *at; at++)
        names = text_of("%s%s'%c'", names, *names ? "," : "", *at);
    return demand_from(&scratch,
                       message_from(&ls__lock_order__descriptor,
                                    text_of("{'lines':[%s],'warehouses':[%s]}", items, names)));
}

static const char *describe(const Ls__LockResult *result)
{
    const char *text = "";
    for (size_t i = 0; i < result->n_allocations; i++)
        text = text_of("%s %s%" PRId64 "@%s", text, result->allocations[i]->sku,
                       result->allocations[i]->quantity, result->allocations[i]->warehouse);
    for (size_t i = 0; i < result->n_shortages; i++)
        text = text_of("%s %s%" PRId64 ">%" PRId64, text, result->shortages[i]->sku,
                       result->shortages[i]->requested, result->shortages[i]->available);
    for (size_t i = 0; i < result->n_unknown_skus; i++)
        text = text_of("%s %s?", text, result->unknown_skus[i]);
    return *text ? text + 1 : text;
}

Test(reservation, locks_all_lines_or_none)
{
    static const struct {
        const char *name, *lines, *warehouses;
        Ls__LockResult__Outcome outcome;
        const char *details;
        int64_t locked;
    } rows[] = {
        {"the last unit", "a3", "", LOCK(HELD), "a3@X", 3},
        {"lines are summed first", "a2a2", "", LOCK(OUT_OF_STOCK), "a4>3"},
        {"the first that covers it", "b2", "", LOCK(HELD), "b2@X", 2},
        {"whole before split", "b3", "", LOCK(HELD), "b3@Y", 3},
        {"split in order", "b5", "", LOCK(HELD), "b2@X b3@Y", 5},
        {"the buyer's order", "b5", "ZYX", LOCK(HELD), "b4@Y b1@X", 5},
        {"a negative available is zero", "b6", "", LOCK(HELD), "b2@X b4@Y", 6},
        {"one more than all have", "b7", "", LOCK(OUT_OF_STOCK), "b7>6"},
        {"a warehouse named twice", "b3", "XX", LOCK(OUT_OF_STOCK), "b3>2"},
        {"only in other warehouses", "a1", "Y", LOCK(OUT_OF_STOCK), "a1>0"},
        {"one line is short", "a1b7", "", LOCK(OUT_OF_STOCK), "b7>6"},
        {"every shortage is listed", "b7a4", "", LOCK(OUT_OF_STOCK), "a4>3 b7>6"},
        {"an unknown SKU comes first", "a4A1", "", LOCK(UNKNOWN_SKU), "a4>3 A?"},
    };
    EACH (row, rows) {
        struct level items[] = {{"a", "X", 3}, {"b", "X", 3, 1}, {"b", "Y", 4}, {"b", "Z", 1, 5}};
        struct demand demand = demand_of(row->lines, row->warehouses);
        Ls__LockResult result = LS__LOCK_RESULT__INIT;
        bool is_new = reservation_lock(&scratch, &demand, NULL, (struct levels){items, 4}, &result);
        expect_number(row->name, is_new, row->outcome == LOCK(HELD));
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
        Ls__ReservationState state;
        Ls__LockResult__Outcome outcome;
    } rows[] = {
        {"the same", "a2b1", "XY", STATE(LOCKED), LOCK(HELD)},
        {"another spelling and prices", "b1a1a1", "XYX", STATE(LOCKED), LOCK(HELD)},
        {"another quantity", "a3b1", "XY", STATE(LOCKED), LOCK(CONFLICT)},
        {"another preference", "a2b1", "YX", STATE(LOCKED), LOCK(CONFLICT)},
        {"deducted", "a2b1", "XY", STATE(DEDUCTED), LOCK(ENDED)},
        {"released, with other lines", "a1", "", STATE(RELEASED), LOCK(ENDED)},
    };
    EACH (row, rows) {
        struct reservation existing = {{.state = row->state}, demand_of("a2b1", "XY").packed};
        struct demand demand = demand_of(row->lines, row->warehouses);
        Ls__LockResult result = LS__LOCK_RESULT__INIT;
        expect_number(row->name,
                      reservation_lock(&scratch, &demand, &existing, (struct levels){0}, &result),
                      false);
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
        demand.order.lines[0]->quantity = wanted;
        Ls__LockResult result = LS__LOCK_RESULT__INIT;
        reservation_lock(&scratch, &demand, NULL, levels, &result);
        expect_number("outcome", result.outcome,
                      wanted == 10000 ? LOCK(HELD) : LOCK(TOO_MANY_ALLOCATIONS));
        expect_number("locked", levels.items[0].locked, wanted == 10000);
    }
}

Test(reservation, judges_each_verdict_in_each_state)
{
    static const struct {
        const char *name;
        Ls__ReservationState state;
        Ls__SettleResult__Outcome deduct, release;
    } rows[] = {
        {"none", 0, SETTLE(NO_RESERVATION), SETTLE(UNCHANGED)},
        {"locked", STATE(LOCKED), SETTLE(SETTLED), SETTLE(SETTLED)},
        {"deducted", STATE(DEDUCTED), SETTLE(UNCHANGED), SETTLE(CONTRADICTED)},
        {"released", STATE(RELEASED), SETTLE(CONTRADICTED), SETTLE(UNCHANGED)},
    };
    EACH (row, rows) {
        struct reservation stored = {{.state = row->state}};
        const struct reservation *found = row->state ? &stored : NULL;
        expect_number(row->name, reservation_judge(found, LS__VERDICT__DEDUCT), row->deduct);
        expect_number(row->name, reservation_judge(found, LS__VERDICT__RELEASE), row->release);
    }
}

Test(reservation, dates_a_deduction_by_its_shipment)
{
    static const struct {
        const char *name, *resolution;
        int64_t on_hand, happened_at_ms;
    } rows[] = {
        {"released", "{'verdict':'RELEASE'}", 8},
        {"shipped before the count", "{'verdict':'DEDUCT','shipped_at_ms':199}", 8, 199},
        {"shipped at the count", "{'verdict':'DEDUCT','shipped_at_ms':200}", 6, 200},
        {"no time", "{'verdict':'DEDUCT'}", 6, 300},
        {"ahead of this clock", "{'verdict':'DEDUCT','shipped_at_ms':301}", 6, 300},
    };
    EACH (row, rows) {
        struct level level = {"a", "X", .on_hand = 8, .locked = 3, .counted_at_ms = 200};
        const Ls__Reservation *view =
            message_from(&ls__reservation__descriptor,
                         "{'order_id':'o','state':'LOCKED','next_check_at_ms':900,'allocations':[{'"
                         "sku':'a','warehouse':'X','quantity':2}]}");
        struct reservation reservation = {*view};
        GPtrArray *movements = arena_list(&scratch);
        reservation_settle(&scratch, &reservation,
                           message_from(&ls__resolution__descriptor, row->resolution), 300,
                           (struct levels){&level, 1}, movements);
        expect_number(row->name, level.on_hand, row->on_hand);
        expect_number(row->name, level.locked, 1);
        expect_number(row->name, reservation.view.settled_at_ms, 300);
        expect_number(row->name, reservation.view.next_check_at_ms, 0);
        const Ls__Movement *movement = movements->len > 0 ? movements->pdata[0] : NULL;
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
