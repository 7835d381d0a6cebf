/* The shop's clients. Most of what they ask makes sense. */

#include "tests/simulation/world.h"

/* How likely an order is to get the next request, and how likely each method is, by its state. */
static const struct {
    int order, methods[METHODS];
} weights[STATES] = {
    /* Submit, Pay, Extend, Confirm, Cancel, Amend, Ship, Return */
    [ABSENT] = {6, {90, 1, 1, 1, 1, 1, 1, 1}},       [UNPAID] = {40, {2, 4, 3, 3, 1, 50, 2, 1}},
    [CONFIRMED] = {40, {1, 6, 1, 1, 1, 50, 20, 12}}, [PAID] = {40, {1, 14, 1, 4, 1, 50, 20, 12}},
    [SHIPPED] = {3, {1, 4, 1, 1, 1, 2, 2, 12}},      [EXPIRED] = {60, {1, 40, 1, 1, 1, 3, 1, 1}},
    [CANCELLED] = {1, {1, 1, 1, 1, 1, 1, 1, 1}},     [ABORTED] = {1, {1, 1, 1, 1, 1, 1, 1, 1}},
};

enum { RECENT = 8 };

static struct {
    const struct request *recent[RECENT], *submits[ORDERS];
    int serial, changes[ORDERS], payments[ORDERS];
    bool has_cancelled[ORDERS];
} clients;

void people_start(void)
{
    memset(&clients, 0, sizeof clients);
}

int pick_by_weight(const int *choices, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += choices[i];
    int roll = dice_between(1, sum);
    int picked = 0;
    while (picked < count - 1 && roll > choices[picked])
        roll -= choices[picked++];
    return picked;
}

/* Now and then the last one again, with other content. */
static int pick_id(int *used)
{
    return (*used > 0 && dice_one_in(8) ? *used - 1 : (*used)++) % IDS;
}

static void add_purchases(struct items *items, int count, int last_sku)
{
    while (count-- > 0) {
        struct item *item = &items->at[items->count++];
        *item = (struct item){dice_between(0, last_sku), .warehouse = NONE};
        item->quantity = dice_between(1, item->sku < GOODS ? 5 : 1);
        item->price = item->sku == DISCOUNT ? -dice_between(1, 9) : dice_between(0, 3);
    }
}

/* What the request could remove, ship or return of a SKU. */
static int units_left(const struct request *request, int sku)
{
    const struct order_view *order = ledger_order(request->order);
    if (sku >= GOODS)
        return (int)lines_quantity(order, sku);
    return (int)(request->method == RETURN
                     ? units_of_sku(&order->shipped, sku) - order->returned[sku]
                     : units_of_sku(&order->open, sku));
}

static void add_parts(struct items *items, int count, const struct request *request)
{
    int choices[SKUS];
    for (int sku = 0; sku < SKUS; sku++)
        choices[sku] = 1 + 20 * units_left(request, sku);
    while (count-- > 0) {
        int sku = pick_by_weight(choices, request->method == AMEND ? SKUS : GOODS);
        int most = units_left(request, sku) + dice_one_in(8);
        struct item *item = &items->at[items->count++];
        *item = (struct item){sku, dice_between(1, CLAMP(most, 1, 4)), .warehouse = NONE};
        if (request->method != AMEND && dice_one_in(3))
            item->warehouse = dice_between(0, WAREHOUSES - 1);
        if (request->method == RETURN && dice_one_in(3))
            item->damaged = dice_between(1, item->quantity);
    }
}

struct buyer pick_buyer(void)
{
    struct buyer buyer = {dice_one_in(6) ? NONE : dice_between(0, CUSTOMERS - 1)};
    buyer.warehouse_count = dice_one_in(2) ? 0 : dice_between(1, WAREHOUSES);
    for (int i = 0, first = dice_between(0, WAREHOUSES - 1); i < buyer.warehouse_count; i++)
        buyer.warehouses[i] = (first + i) % WAREHOUSES;
    return buyer;
}

static void fill_submit(struct request *request)
{
    const struct request *earlier = clients.submits[request->order];
    clients.submits[request->order] = request;
    request->buyer = pick_buyer();
    request->time_ms = dice_between(100, dice_one_in(2) ? DELAY_MS : MAX_WINDOW_MS);
    /* Another customer may then find the hold of a call that has died. */
    if (earlier && dice_one_in(3)) {
        int customer = request->buyer.customer;
        request->items = earlier->items;
        request->buyer = earlier->buyer;
        request->buyer.customer = customer;
    } else if (dice_one_in(7)) {
        request->items = (struct items){{{POSTAGE, 1, 2, NONE}}, 1};
    } else {
        add_purchases(&request->items, dice_between(1, REQUEST_ITEMS), POSTAGE);
    }
}

static void fill_change(struct request *request)
{
    bool ships_rest = request->method == SHIP && dice_one_in(10);
    if (!ships_rest || dice_one_in(2))
        request->id = pick_id(&clients.changes[request->order]);
    if (request->method != AMEND) {
        add_parts(&request->items, ships_rest ? 0 : dice_between(1, 2), request);
        if (world.has_false_dates && dice_one_in(2))
            request->time_ms = dice_between(1, (int)now_ms);
        return;
    }
    add_purchases(&request->items, dice_between(0, 2), DISCOUNT);
    add_parts(&request->removals, dice_between(0, 1) + (request->items.count == 0), request);
    request->if_version = dice_one_in(5) ? ledger_order(request->order)->version : 0;
}

static const struct request *new_request(int order)
{
    struct request *request = ARENA_NEW(&world.arena, struct request);
    int method = pick_by_weight(weights[ledger_order(order)->state].methods, METHODS);
    *request = (struct request){clients.serial, (enum method)method, order, NONE};
    if (request->method == SUBMIT) {
        fill_submit(request);
    } else if (request->method == PAY) {
        request->id = pick_id(&clients.payments[order]);
        request->revives = !dice_one_in(3);
    } else if (request->method == EXTEND) {
        request->time_ms = now_ms + dice_between(1, MAX_WINDOW_MS);
    } else if (request->method == CANCEL) {
        clients.has_cancelled[order] = true;
    } else if (request->method != CONFIRM) {
        fill_change(request);
    }
    return clients.recent[clients.serial++ % RECENT] = request;
}

static int pick_order(void)
{
    int choices[ORDERS];
    for (int order = 0; order < ORDERS; order++) {
        enum state state = ledger_order(order)->state;
        choices[order] =
            weights[state == EXPIRED && clients.has_cancelled[order] ? CANCELLED : state].order;
    }
    return pick_by_weight(choices, ORDERS);
}

void people_act(void)
{
    if (dice_one_in(4)) {
        struct buyer buyer = pick_buyer();
        stock_service_probe(dice_between(0, GOODS - 1), &buyer);
    }
    if (clients.serial > 0 && dice_one_in(5))
        call_start(clients.recent[dice_between(0, MIN(clients.serial, RECENT) - 1)]);
    else
        call_start(new_request(pick_order()));
}
