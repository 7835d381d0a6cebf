/* The warehouses' staff. What they report is true as of its date, but reaches stock late and in any
 * order. */

#include "tests/simulation/world.h"

static void take_count(struct message *message);
static void send_chore(struct message *message);

/* Goods that have gone cannot be called back. So the staff count what is left, and try again. */
static void deliver(struct message *message)
{
    const struct chore *chore = &message->chore;
    if (stock_chores_take(chore) || chore->at_ms == 0)
        return;
    /* The source's counts may never miss a transfer's goods, if others came in their place. */
    int place = chore->kind == TRANSFER && dice_one_in(4) ? chore->destination : chore->warehouse;
    for (int i = 0; i < chore->items.count; i++)
        bag_put(&(struct message){.chore = {COUNT, {{chore->items.at[i]}, 1}, place}}, take_count,
                dice_between(1, 50));
    bag_put(message, send_chore, dice_between(50, MAX_LATENESS_MS));
}

static void send_chore(struct message *message)
{
    bag_put(message, deliver, dice_between(1, dice_one_in(2) ? MAX_LATENESS_MS : 20));
}

static void work(struct chore *chore)
{
    chore->at_ms = now_ms;
    TRACE(NONE, "the staff's work: %s", chore_text(chore));
    ledger_note_work(chore);
}

/* A shelf below 0 has shipped goods that nobody knew it had. */
static void count_shelf(struct chore *chore)
{
    struct item *item = chore->items.at;
    int64_t shelf = ledger_shelf(item->sku, chore->warehouse);
    chore->found = MAX(chore->found, -shelf);
    item->quantity = (int)(shelf + chore->found);
    work(chore);
}

static void take_count(struct message *message)
{
    count_shelf(&message->chore);
    send_chore(message);
}

static void add_item(struct chore *chore, int sku, int quantity)
{
    chore->items.at[chore->items.count++] = (struct item){sku, quantity, .warehouse = NONE};
}

/* No more can go than is there. Often all of it does, so that the level can be removed. */
static int pick_outgoing(int sku, int warehouse)
{
    int shelf = (int)ledger_shelf(sku, warehouse);
    if (shelf <= 0)
        return 0;
    return dice_one_in(4) ? shelf : dice_between(1, MIN(shelf, 4));
}

/* Returns 0 to leave the SKU out. */
static int pick_quantity(const struct chore *chore, int sku)
{
    if (chore->kind == TRANSFER)
        return pick_outgoing(sku, chore->warehouse);
    if (chore->kind == ADJUST && dice_one_in(2))
        return -pick_outgoing(sku, chore->warehouse);
    return dice_between(1, 4);
}

static void fill_move(struct chore *chore, int first_sku)
{
    chore->destination = (chore->warehouse + dice_between(1, WAREHOUSES - 1)) % WAREHOUSES;
    for (int sku = 0; sku < GOODS; sku++) {
        int quantity = pick_quantity(chore, sku);
        if (quantity != 0 && (sku == first_sku || (chore->kind != ADJUST && dice_one_in(4))))
            add_item(chore, sku, quantity);
    }
}

static void fill_rules(struct chore *chore)
{
    static const int most[RULES] = {3, 4, 8, 2};
    for (int rule = 0; rule < RULES; rule++)
        chore->rules[rule] = dice_one_in(2) ? NONE : dice_between(0, most[rule]);
    chore->never_reopen = dice_one_in(2);
}

/* One that moves no goods. */
static void fill_arrangement(struct chore *chore, int first_sku)
{
    if (chore->kind == SET_WAREHOUSE) {
        chore->not_for_sale = dice_one_in(4);
        chore->priority = dice_between(-1, 1);
    } else if (chore->kind == SET_LIMIT) {
        add_item(chore, first_sku, dice_one_in(3) ? 0 : dice_between(1, 12));
    } else {
        for (int sku = 0; sku < GOODS; sku++) {
            bool is_empty = stock_view.on_hand.at[sku][chore->warehouse] == 0;
            if (dice_one_in(8) || (chore->kind == REMOVE ? is_empty : sku == first_sku))
                add_item(chore, sku, 0);
        }
        if (chore->kind == SET_RULES)
            fill_rules(chore);
    }
}

static enum chore_kind pick_kind(int first)
{
    const int weights[CHORES] = {[COUNT] = world.has_false_dates ? 0 : 8,
                                 [ADJUST] = 5,
                                 [RECEIVE] = 3,
                                 [TRANSFER] = 8,
                                 [REMOVE] = 4,
                                 [SET_RULES] = 6 * world.has_rules,
                                 [SET_LIMIT] = 8 * world.has_limits,
                                 [SET_WAREHOUSE] = 2 * world.has_rules};
    return (enum chore_kind)(first + pick_by_weight(weights + first, CHORES - first));
}

void staff_start(void)
{
    int most = dice_between(2, dice_one_in(2) ? 6 : 20);
    EACH_LEVEL (sku, place) {
        if (dice_one_in(4))
            continue;
        struct chore count = {COUNT, .warehouse = place, .found = dice_between(0, most)};
        add_item(&count, sku, 0);
        count_shelf(&count);
        stock_chores_take(&count);
    }
    for (int i = dice_between(0, 10); i > 0; i--) {
        struct chore chore = {pick_kind(REMOVE)};
        chore.warehouse = dice_between(0, WAREHOUSES - 1);
        fill_arrangement(&chore, dice_between(0, GOODS - 1));
        stock_chores_take(&chore);
    }
}

/* So that a transfer's report has to race the counts of both its sides. */
static void count_around(const struct chore *transfer)
{
    for (int side = 0; side < 2; side++)
        if (dice_one_in(3))
            bag_put(&(struct message){.chore = {COUNT,
                                                {{*transfer->items.at}, 1},
                                                side == 0 ? transfer->warehouse
                                                          : transfer->destination}},
                    take_count, dice_between(1, 100));
}

/* Soon after a limit is lifted, so that orders live through both. */
static void start_next_sale(struct message lifted)
{
    lifted.chore.items.at->quantity = dice_between(4, 12);
    bag_put(&lifted, send_chore, dice_between(20, 100));
}

void staff_act(void)
{
    struct message message = {.chore = {pick_kind(COUNT)}};
    struct chore *chore = &message.chore;
    int sku = dice_between(0, GOODS - 1);
    chore->warehouse = dice_between(0, WAREHOUSES - 1);
    if (chore->kind == COUNT) {
        add_item(chore, sku, 0);
        chore->found = dice_one_in(3) ? dice_between(-2, 3) : 0;
        take_count(&message);
        return;
    }
    if (chore->kind >= REMOVE) {
        fill_arrangement(chore, sku);
        if (chore->kind == SET_LIMIT && chore->items.at->quantity == 0 && !dice_one_in(3))
            start_next_sale(message);
    } else {
        fill_move(chore, sku);
        /* Where no count may be taken, a refusal could not be put right. */
        if (chore->items.count > 0 && !world.has_false_dates && !dice_one_in(4))
            work(chore);
        if (chore->kind == TRANSFER && chore->at_ms > 0)
            count_around(chore);
    }
    if (chore->items.count > 0 || chore->kind == SET_WAREHOUSE)
        send_chore(&message);
}
