/* What Amend, Ship and Return do to an order's quantities. */

#include "tests/simulation/ledger/account.h"

const char *refusal_if_void(const struct account *account)
{
    if (account->order.state == EXPIRED)
        return "ORDER_EXPIRED";
    return is_live(account) || account->order.state == SHIPPED ? NULL : "ORDER_CLOSED";
}

void add_lines(struct order_view *order, const struct items *items)
{
    for (int i = 0; i < items->count; i++)
        order->lines[order->line_count++] = items->at[i];
    int kept = 0;
    order->total = 0;
    for (int i = 0; i < order->line_count; i++) {
        order->total += order->lines[i].quantity * order->lines[i].price;
        if (order->lines[i].quantity > 0)
            order->lines[kept++] = order->lines[i];
    }
    order->line_count = kept;
}

/* Backordered units go first, and then those that were taken last. */
static void free_units(struct order_view *order, int sku, int64_t units)
{
    for (int i = order->place_count[sku]; i-- > 0;) {
        int place = order->places[sku][i];
        order->open.at[sku][place] -= take(&order->backordered.at[sku][place], &units);
    }
    for (int i = order->place_count[sku]; i-- > 0;)
        take(&order->open.at[sku][order->places[sku][i]], &units);
}

static bool remove_sku(struct order_view *order, const struct request *request, int sku)
{
    int64_t removed = items_quantity(&request->removals, sku);
    if (sku < GOODS) {
        if (removed > units_of_sku(&order->open, sku))
            return false;
        free_units(order, sku, MAX(removed - items_quantity(&request->items, sku), 0));
    }
    for (int i = order->line_count; i-- > 0;) {
        int taken = order->lines[i].sku == sku ? MIN(order->lines[i].quantity, (int)removed) : 0;
        order->lines[i].quantity -= taken;
        removed -= taken;
    }
    return removed == 0;
}

const char *expect_amend(struct account *account, const struct attempt *attempt)
{
    const struct request *request = attempt->request;
    struct order_view *order = &account->order;
    if (!is_live(account))
        return order->state == SHIPPED ? "ALREADY_SHIPPED" : refusal_if_void(account);
    if (request->if_version != 0 && request->if_version != order->version)
        return "ORDER_CHANGED";
    for (int sku = 0; sku < SKUS; sku++)
        if (!remove_sku(order, request, sku))
            return "MORE_THAN_OPEN";
    add_lines(order, &request->items);
    if (order->line_count == 0)
        return "NOTHING_LEFT";
    if (order->total < 0)
        return "INVALID_ARGUMENT";
    if (attempt->is_refused_by_hook)
        return "HOOK_REFUSED";
    EACH_LEVEL (sku, place) {
        order->open.at[sku][place] += attempt->granted.at[sku][place];
        order->backordered.at[sku][place] += attempt->backordered.at[sku][place];
    }
    if (units_total(&order->shipped) > 0 && units_total(&order->open) == 0)
        order->state = SHIPPED;
    order->version++;
    return "OK";
}

enum reach { SHELF_ONLY, BACKORDERED_TOO };

static void send(struct account *account, int sku, int held_in, int left_from, enum reach reach,
                 int64_t *wanted)
{
    int64_t *open = &account->order.open.at[sku][held_in];
    int64_t *backordered = &account->order.backordered.at[sku][held_in];
    int64_t units = take(&(int64_t){*open - (reach == SHELF_ONLY ? *backordered : 0)}, wanted);
    *open -= units;
    *backordered = MIN(*backordered, *open);
    if (units == 0)
        return;
    account->order.shipped.at[sku][left_from] += units;
    account->shipped_in.at[sku][left_from] = account->order.version;
    account->unseen_out.at[sku][left_from] += units;
    account->unseen_unheld.at[sku][left_from] += held_in == left_from ? 0 : units;
}

/* Each part first gets what is held in the warehouse that it names, then what was on a shelf. */
static void send_parts(struct account *account, const struct items *parts)
{
    const struct order_view *order = &account->order;
    int64_t wanted[REQUEST_ITEMS] = {0};
    for (int i = 0; i < parts->count; i++) {
        const struct item *part = &parts->at[i];
        wanted[i] = part->quantity;
        if (part->warehouse != NONE)
            send(account, part->sku, part->warehouse, part->warehouse, BACKORDERED_TOO, &wanted[i]);
    }
    for (enum reach reach = SHELF_ONLY; reach <= BACKORDERED_TOO; reach++) {
        for (int i = 0; i < parts->count; i++) {
            const struct item *part = &parts->at[i];
            for (int j = 0; j < order->place_count[part->sku]; j++) {
                int place = order->places[part->sku][j];
                send(account, part->sku, place, part->warehouse == NONE ? place : part->warehouse,
                     reach, &wanted[i]);
            }
        }
    }
}

const char *expect_ship(struct account *account, const struct request *request)
{
    struct order_view *order = &account->order;
    if (order->state == SHIPPED)
        return request->items.count > 0 ? "MORE_THAN_OPEN" : "OK";
    if (!is_live(account))
        return "ORDER_CLOSED";
    if (!account->is_confirmed && (order->state == UNPAID || order->total > order->paid_total))
        return "NOT_PAID";
    for (int sku = 0; sku < GOODS; sku++)
        if (items_quantity(&request->items, sku) > units_of_sku(&order->open, sku))
            return "MORE_THAN_OPEN";
    order->version++;
    send_parts(account, &request->items);
    EACH_LEVEL (sku, place)
        if (request->items.count == 0)
            send(account, sku, place, place, BACKORDERED_TOO, &(int64_t){INT64_MAX});
    if (units_total(&order->open) == 0)
        order->state = SHIPPED;
    return "OK";
}

/* Where the SKU's latest shipment left; the last allocation, if it left from several. */
static int usual_place(const struct account *account, int sku)
{
    const int64_t *shipped_in = account->shipped_in.at[sku];
    int latest = account->order.places[sku][0];
    for (int i = 1; i < account->order.place_count[sku]; i++)
        if (shipped_in[account->order.places[sku][i]] >= shipped_in[latest])
            latest = account->order.places[sku][i];
    return latest;
}

const char *expect_return(struct account *account, const struct request *request)
{
    struct order_view *order = &account->order;
    for (int i = 0; i < request->items.count; i++) {
        const struct item *part = &request->items.at[i];
        order->returned[part->sku] += part->quantity;
        if (order->returned[part->sku] > units_of_sku(&order->shipped, part->sku))
            return "MORE_THAN_SHIPPED";
        int place = part->warehouse == NONE ? usual_place(account, part->sku) : part->warehouse;
        account->unseen_in.at[part->sku][place] += part->quantity - part->damaged;
    }
    order->version++;
    return "OK";
}
