/* What Lock must grant or refuse, and what Availability must say. */

#include "tests/simulation/ledger/account.h"

/* What stands between a buyer and the goods: the units that are locked, and the buyer's own count.
 */
struct claims {
    struct units locked;
    int64_t bought[GOODS];
};

/* The warehouses that a buyer allows, best first. */
struct route {
    int places[WAREHOUSES], count;
};

int64_t demand_of(const struct request *request, int sku)
{
    if (request->method == PAY)
        return lines_quantity(&ledger.accounts[request->order].order, sku);
    return MAX(items_quantity(&request->items, sku) - items_quantity(&request->removals, sku), 0);
}

const struct buyer *buyer_of(const struct request *request)
{
    return &(request->method == SUBMIT ? request
                                       : ledger.accounts[request->order].submission.accepted)
                ->buyer;
}

static struct claims claims_on(const struct buyer *buyer)
{
    struct claims claims = {ledger.stock->locked};
    for (int sku = 0; buyer->customer != NONE && sku < GOODS; sku++)
        claims.bought[sku] = ledger.stock->bought[sku][buyer->customer];
    return claims;
}

static struct route route_of(const struct buyer *buyer)
{
    struct route route = {.count =
                              buyer->warehouse_count > 0 ? buyer->warehouse_count : WAREHOUSES};
    memcpy(route.places, buyer->warehouses, sizeof route.places);
    for (int place = 0; buyer->warehouse_count == 0 && place < WAREHOUSES; place++) {
        int ahead = 0;
        for (int other = 0; other < WAREHOUSES; other++)
            ahead += ledger.priorities[other] > ledger.priorities[place] ||
                     (ledger.priorities[other] == ledger.priorities[place] && other < place);
        route.places[ahead] = place;
    }
    return route;
}

/* Adds up `sellable_at` or `on_shelf_at`. */
static int64_t sum_of(int64_t (*figure)(int, int, int64_t), int sku, const struct buyer *buyer,
                      const struct claims *claims)
{
    struct route route = route_of(buyer);
    int64_t sum = 0;
    for (int i = 0; i < route.count; i++)
        sum += figure(sku, route.places[i], claims->locked.at[sku][route.places[i]]);
    return sum;
}

static bool is_known(int sku)
{
    bool has_level = false;
    for (int place = 0; place < WAREHOUSES; place++)
        has_level |= ledger.levels[sku][place].exists;
    return has_level;
}

static int64_t allowance_of(int sku, const struct buyer *buyer, const struct claims *claims)
{
    if (ledger.limits[sku] == 0)
        return INT64_MAX;
    return buyer->customer == NONE ? 0 : MAX(ledger.limits[sku] - claims->bought[sku], 0);
}

static void blame(struct answer *answer, int sku, const char *outcome, int64_t left)
{
    answer->outcome = outcome;
    answer->is_at_fault[sku] = true;
    answer->left[sku] = left;
}

static struct answer expect_lock(const int64_t *wanted, const struct buyer *buyer,
                                 const struct claims *claims)
{
    struct answer unknown = {0};
    struct answer limited = {0};
    struct answer answer = {"locked"};
    for (int sku = 0; sku < GOODS; sku++) {
        int64_t allowance = allowance_of(sku, buyer, claims);
        int64_t sellable = sum_of(sellable_at, sku, buyer, claims);
        if (wanted[sku] > 0 && !is_known(sku))
            blame(&unknown, sku, "UNKNOWN_SKU", 0);
        if (wanted[sku] > allowance)
            blame(&limited, sku, buyer->customer == NONE ? "CUSTOMER_REQUIRED" : "LIMIT_REACHED",
                  allowance);
        if (wanted[sku] > sellable)
            blame(&answer, sku, "OUT_OF_STOCK", sellable);
    }
    if (unknown.outcome)
        return unknown;
    return limited.outcome ? limited : answer;
}

/* Whole from the first that covers it, or else split in order. `offered` is by warehouse. */
static void require_split(int order, int sku, struct route route, const int64_t *offered,
                          const int64_t *taken)
{
    int64_t wanted = 0;
    for (int place = 0; place < WAREHOUSES; place++)
        wanted += taken[place];
    int first = 0;
    while (first < route.count && offered[route.places[first]] < wanted)
        first++;
    for (int i = first < route.count ? first : 0; i < route.count; i++) {
        int place = route.places[i];
        int64_t units = take(&(int64_t){offered[place]}, &wanted);
        REQUIRE(taken[place] == units, order,
                LEVEL "it should have given %" PRId64 ", not %" PRId64, OF_LEVEL, units,
                taken[place]);
    }
    REQUIRE(wanted == 0, order, "%s came from a warehouse that the order does not allow",
            sku_names[sku]);
}

static void require_sources(const struct attempt *attempt, const struct lock_view *lock, int sku)
{
    int order = attempt->request->order;
    const struct buyer *buyer = buyer_of(attempt->request);
    struct claims claims = claims_on(buyer);
    struct route route = route_of(buyer);
    const int64_t *granted = attempt->granted.at[sku];
    const int64_t *backordered = attempt->backordered.at[sku];
    int64_t shelves[WAREHOUSES];
    int64_t beyond_shelves[WAREHOUSES];
    int64_t from_shelves[WAREHOUSES];
    for (int place = 0; place < WAREHOUSES; place++) {
        int64_t sellable = sellable_at(sku, place, claims.locked.at[sku][place]);
        REQUIRE(granted[place] == 0 || granted[place] <= MIN(sellable, really_sellable(sku, place)),
                order, LEVEL "oversold", OF_LEVEL);
        shelves[place] = on_shelf_at(sku, place, claims.locked.at[sku][place]);
        beyond_shelves[place] = sellable - shelves[place];
        from_shelves[place] = granted[place] - backordered[place];
    }
    REQUIRE(units_of_sku(&attempt->granted, sku) == lock->wanted[sku], order,
            "it asked for %" PRId64 " %s", lock->wanted[sku], sku_names[sku]);
    int64_t missing = MAX(lock->wanted[sku] - sum_of(on_shelf_at, sku, buyer, &claims), 0);
    REQUIRE(units_of_sku(&attempt->backordered, sku) == missing, order,
            "its shelves lack %" PRId64 " %s, and just those should be backordered", missing,
            sku_names[sku]);
    require_split(order, sku, route, shelves, from_shelves);
    require_split(order, sku, route, beyond_shelves, backordered);
    int64_t position = NONE;
    for (int i = 0; i < route.count; i++) {
        int place = route.places[i];
        if (granted[place] == 0)
            continue;
        REQUIRE(lock->positions.at[sku][place] > position, order,
                LEVEL "its allocation is out of order", OF_LEVEL);
        position = lock->positions.at[sku][place];
    }
}

static void tally_sources(const struct attempt *attempt, int sku)
{
    const struct buyer *buyer = buyer_of(attempt->request);
    struct route route = route_of(buyer);
    int64_t wanted = units_of_sku(&attempt->granted, sku);
    for (int i = 0; i < route.count && wanted > 0; i++) {
        int place = route.places[i];
        const struct level_account *level = &ledger.levels[sku][place];
        int64_t units = attempt->granted.at[sku][place];
        if (attempt->backordered.at[sku][place] > 0)
            tally("Lock", level->rules[BACKORDER_LIMIT] > 0 ? "backordered" : "pre-ordered");
        if (units > 0 && buyer->warehouse_count == 0 && place > i)
            tally("Lock", "by priority");
        if (units == 0 && level->on_hand - ledger.stock->locked.at[sku][place] >=
                              units_of_sku(&attempt->granted, sku))
            tally("Lock", ledger.not_for_sale[place] ? "past what is not for sale"
                                                     : "past what is kept back");
        wanted -= units;
        if (units > 0 && wanted > 0)
            tally("Lock", "split");
    }
}

static void note_new_hold(const struct attempt *attempt, const struct lock_view *lock,
                          struct fate *fate)
{
    for (int sku = 0; sku < GOODS; sku++) {
        require_sources(attempt, lock, sku);
        tally_sources(attempt, sku);
        if (lock->wanted[sku] > 0)
            note_date(attempt->request->order,
                      (struct dated_units){LOCKED, sku, lock->wanted[sku], now_ms});
    }
    fate->locked_by = attempt->request;
    fate->locked_at_ms = now_ms;
    add_lot(attempt, fate);
}

/* A revival must not be refused because of its order's own holds that were of no more use when its
 * Pay was sent. */
static void require_no_old_claims(const struct attempt *attempt, const struct lock_view *lock)
{
    int order = attempt->request->order;
    const struct reservation_view *reservation = &ledger.stock->reservations[order];
    const struct buyer *buyer = buyer_of(attempt->request);
    struct claims claims = claims_on(buyer);
    for (int i = 0; i < reservation->hold_count; i++) {
        const struct hold_view *hold = &reservation->holds[i];
        const struct fate *fate = fate_of(&ledger.accounts[order], hold->method, hold->id);
        if (hold->locked_at_ms >= attempt->sent_at_ms ||
            (hold->method == PAY && !(fate->refusal && fate->refused_at_ms < attempt->sent_at_ms)))
            continue;
        EACH_LEVEL (sku, place) {
            claims.locked.at[sku][place] -= hold->units.at[sku][place];
            claims.bought[sku] -= is_counted(fate, sku) ? hold->units.at[sku][place] : 0;
        }
    }
    struct answer without = expect_lock(lock->wanted, buyer, &claims);
    REQUIRE(!is_outcome(&without, "locked"), order, "only its own old holds were in its way");
}

/* A hold is locked once. It goes to whoever asks for the same, unless it counts for another. */
static void require_same_hold(const struct attempt *attempt, const struct lock_view *lock,
                              const struct fate *fate)
{
    int order = attempt->request->order;
    const struct buyer *buyer = buyer_of(attempt->request);
    const struct buyer *first = buyer_of(fate->locked_by);
    bool is_same = buyer->warehouse_count == first->warehouse_count &&
                   memcmp(buyer->warehouses, first->warehouses, sizeof buyer->warehouses) == 0;
    for (int sku = 0; sku < GOODS; sku++)
        is_same &= lock->wanted[sku] == units_of_sku(&fate->lot->granted, sku);
    bool is_anothers = is_same && fate->lot->was_limited && buyer->customer != first->customer;
    if (is_anothers)
        tally("Lock", "another customer's");
    require_answer(order, &lock->answer,
                   &(struct answer){is_same && !is_anothers ? "repeated" : "conflict"});
    REQUIRE(is_outcome(&lock->answer, "conflict") ||
                (units_equal(&attempt->granted, &fate->lot->granted) &&
                 units_equal(&attempt->backordered, &fate->lot->backordered)),
            order, "the repeat was given other units");
}

void ledger_hear_lock(const struct attempt *attempt, const struct lock_view *lock)
{
    const struct request *request = attempt->request;
    struct account *account = &ledger.accounts[request->order];
    struct fate *fate = fate_of(account, request->method, request->id);
    /* A revival that another has overtaken still asks for the lines that the order had then. */
    bool is_overtaken = request->method == PAY && account->order.state != EXPIRED;
    for (int sku = 0; !is_overtaken && sku < GOODS; sku++)
        REQUIRE(lock->wanted[sku] == demand_of(request, sku), request->order,
                "it should have asked for %" PRId64 " %s", demand_of(request, sku), sku_names[sku]);
    tally("Lock", lock->answer.outcome);
    if (is_outcome(&lock->answer, "ended"))
        return;
    if (fate->locked_by) {
        require_same_hold(attempt, lock, fate);
        return;
    }
    const struct buyer *buyer = buyer_of(request);
    struct claims claims = claims_on(buyer);
    struct answer expected = expect_lock(lock->wanted, buyer, &claims);
    require_answer(request->order, &lock->answer, &expected);
    if (is_outcome(&expected, "locked")) {
        note_new_hold(attempt, lock, fate);
        return;
    }
    tally(method_names[request->method], expected.outcome);
    if (request->method == PAY && !is_overtaken)
        require_no_old_claims(attempt, lock);
}

void ledger_hear_availability(int sku, const struct buyer *buyer,
                              const struct availability_view *view)
{
    struct claims claims = claims_on(buyer);
    int64_t in_stock = sum_of(sellable_at, sku, buyer, &claims);
    int64_t sellable =
        MIN(in_stock, buyer->customer == NONE ? INT64_MAX : allowance_of(sku, buyer, &claims));
    int64_t on_shelf = MIN(sum_of(on_shelf_at, sku, buyer, &claims), sellable);
    REQUIRE(view->granted == view->tried &&
                view->backordered == MAX(view->tried - view->on_shelf, 0),
            NONE, "a Submit of %" PRId64 " got %" PRId64 ", with %" PRId64 " backordered",
            view->tried, view->granted, view->backordered);
    REQUIRE(!view->has_one_more, NONE, "a Submit got more than Availability had said");
    REQUIRE(view->sellable == sellable && view->on_shelf == on_shelf &&
                view->per_customer == ledger.limits[sku],
            NONE,
            "it should have said %" PRId64 ", with %" PRId64
            " on the shelf and a limit of %" PRId64,
            sellable, on_shelf, ledger.limits[sku]);
    tally("Availability", buyer->warehouse_count > 0 ? "in warehouses" : "anywhere");
    if (!is_known(sku))
        tally("Availability", "unknown SKU");
    if (sellable > on_shelf)
        tally("Availability", "beyond the shelf");
    if (sellable < in_stock)
        tally("Availability", "by the limit");
    if (buyer->customer == NONE && ledger.limits[sku] > 0)
        tally("Availability", "limited with no customer");
    if (claims.bought[sku] > ledger.limits[sku])
        tally("customer", "over a lowered limit");
}
