/* Where the goods really are, and who holds them. The levels must agree with that. */

#include "tests/simulation/ledger/account.h"

struct ledger ledger;

void ledger_open(const struct stock_view *stock)
{
    memset(&ledger, 0, sizeof ledger);
    ledger.stock = stock;
}

int64_t ledger_shelf(int sku, int warehouse)
{
    return ledger.shelves.at[sku][warehouse];
}

int64_t really_sellable(int sku, int place)
{
    const int64_t *rules = ledger.levels[sku][place].rules;
    int64_t units = ledger.shelves.at[sku][place] + ledger.unreported_losses.at[sku][place];
    for (const struct account *each = ledger.accounts; each < ledger.accounts + ORDERS; each++)
        units += each->unseen_unheld.at[sku][place] - each->order.open.at[sku][place];
    return units - rules[KEEP_BACK] + rules[BACKORDER_LIMIT] + rules[INCOMING];
}

/* What the chore does to the shelves. */
static struct units effect_of(const struct chore *chore)
{
    struct units effect = {0};
    for (const struct item *item = chore->items.at; item < chore->items.at + chore->items.count;
         item++) {
        int64_t *of_sku = effect.at[item->sku];
        if (chore->kind == COUNT) {
            of_sku[chore->warehouse] = chore->found;
        } else if (chore->kind == ADJUST || chore->kind == RECEIVE) {
            of_sku[chore->warehouse] = item->quantity;
        } else if (chore->kind == TRANSFER) {
            of_sku[chore->warehouse] = -item->quantity;
            of_sku[chore->destination] = item->quantity;
        }
    }
    return effect;
}

static int64_t *unreported(int sku, int place, int64_t change)
{
    return &(change < 0 ? &ledger.unreported_losses : &ledger.unreported_gains)->at[sku][place];
}

void ledger_note_work(const struct chore *chore)
{
    struct units effect = effect_of(chore);
    EACH_LEVEL (sku, place) {
        ledger.shelves.at[sku][place] += effect.at[sku][place];
        *unreported(sku, place, effect.at[sku][place]) += ABS(effect.at[sku][place]);
    }
}

void note_delivery(const struct chore *chore)
{
    if (chore->at_ms == 0)
        ledger_note_work(chore);
    struct units effect = effect_of(chore);
    EACH_LEVEL (sku, place)
        *unreported(sku, place, effect.at[sku][place]) -= ABS(effect.at[sku][place]);
}

static struct units held_for(int order)
{
    const struct reservation_view *reservation = &ledger.stock->reservations[order];
    struct units held = {0};
    for (int i = 0; i < reservation->hold_count; i++)
        EACH_LEVEL (sku, place)
            held.at[sku][place] += reservation->holds[i].units.at[sku][place];
    return held;
}

void ledger_verify(void)
{
    struct units all_held = {0};
    struct units unseen_out = ledger.unreported_losses;
    struct units unseen_in = ledger.unreported_gains;
    for (int order = 0; order < ORDERS; order++) {
        struct account *account = &ledger.accounts[order];
        struct units held = held_for(order);
        const struct reservation_view *reservation = &ledger.stock->reservations[order];
        REQUIRE(reservation->is_behind || !is_live(account) ||
                    units_equal(&reservation->backordered, &account->order.backordered),
                order, "its reservation should have backordered %s",
                units_text(&account->order.backordered));
        if (!reservation->is_behind)
            account->unseen_out = account->unseen_unheld = account->unseen_in = (struct units){0};
        EACH_LEVEL (sku, place) {
            REQUIRE(held.at[sku][place] >= account->order.open.at[sku][place], order,
                    LEVEL "the order has open units that nobody holds", OF_LEVEL);
            all_held.at[sku][place] += held.at[sku][place];
            unseen_out.at[sku][place] += account->unseen_out.at[sku][place];
            unseen_in.at[sku][place] += account->unseen_in.at[sku][place];
        }
    }
    EACH_LEVEL (sku, place) {
        int64_t locked = ledger.stock->locked.at[sku][place];
        int64_t on_hand = ledger.stock->on_hand.at[sku][place];
        int64_t shelf = ledger.shelves.at[sku][place];
        REQUIRE(locked == all_held.at[sku][place], NONE,
                LEVEL "locked is %" PRId64 ", but %" PRId64 " are held", OF_LEVEL, locked,
                all_held.at[sku][place]);
        /* With nothing on its way, it must be exact. */
        REQUIRE(on_hand <= shelf + unseen_out.at[sku][place] &&
                    on_hand >= shelf - unseen_in.at[sku][place],
                NONE, LEVEL "on_hand is %" PRId64 ", but the shelf has %" PRId64, OF_LEVEL, on_hand,
                shelf);
    }
    verify_books();
    verify_customers(false);
}

void ledger_verify_at_rest(void)
{
    for (int order = 0; order < ORDERS; order++) {
        const struct order_view *own = &ledger.accounts[order].order;
        const struct reservation_view *reservation = &ledger.stock->reservations[order];
        struct units held = held_for(order);
        verify_dates(order);
        for (int i = 0; i < reservation->hold_count; i++)
            REQUIRE(!reservation->holds[i].is_pending, order, "a hold is pending for ever");
        REQUIRE(units_equal(&held, &own->open), order, "it holds %s for ever", units_text(&held));
        REQUIRE(reservation->is_locked == (units_total(&held) > 0) &&
                    reservation->is_deducted ==
                        (!reservation->is_locked && units_total(&own->shipped) > 0),
                order, "its reservation is in the wrong state");
    }
    EACH_LEVEL (sku, place)
        REQUIRE(ledger.stock->on_hand.at[sku][place] == ledger.shelves.at[sku][place], NONE,
                LEVEL "on_hand stays at %" PRId64 ", but the shelf has %" PRId64, OF_LEVEL,
                ledger.stock->on_hand.at[sku][place], ledger.shelves.at[sku][place]);
    verify_customers(true);
}
