/* Whether an order and its reservation agree. No socket or clock. */

#include "services/cli/audit/audit.h"

#include <inttypes.h>

enum { SHOWN_HOLDS = 3 };

static const struct disagreement orphan_lock = {
    "ORPHAN_LOCK", "stock is still locked, but no order was ever saved", true};
static const struct disagreement unsettled = {
    "UNSETTLED", "the order is final, but its stock is still locked", true};
static const struct disagreement stock_behind = {
    "STOCK_BEHIND", "stock has not applied all of the order's changes", true};
static const struct disagreement overdue_hold = {
    "OVERDUE_HOLD", "stock is still locked for an amendment or a revival that did not finish",
    true};
static const struct disagreement stock_ahead = {
    "STOCK_AHEAD", "stock has applied changes that the order does not have", false};
static const struct disagreement unfenced = {
    "UNFENCED", "its stock was given back, but its id has no row", true};
static const struct disagreement unbacked = {
    "UNBACKED_ORDER", "the order is live, but no stock is locked for it", false};
static const struct disagreement undeducted = {
    "UNDEDUCTED", "the order has shipped, but its stock was not deducted", false};
static const struct disagreement wrongly_deducted = {
    "WRONGLY_DEDUCTED", "its stock was deducted, but no order has shipped", false};
static const struct disagreement other_goods = {
    "OTHER_GOODS", "the order and its reservation name different goods", false};

/* What one side says of one level. */
struct units {
    int64_t open, shipped, returned;
};

struct comparison {
    const Ls__Allocation *level;
    struct units order, stock;
};

struct comparisons {
    struct comparison *items;
    size_t count;
};

/* A record that is missing reads as an empty one. */
static const Ls__Order *order_of(const struct pair *pair)
{
    static const Ls__Order none = LS__ORDER__INIT;
    return pair->order ? pair->order : &none;
}

static const Ls__Reservation *reservation_of(const struct pair *pair)
{
    static const Ls__Reservation none = LS__RESERVATION__INIT;
    return pair->reservation ? pair->reservation : &none;
}

bool agreement_is_live(const Ls__Order *order)
{
    return order->state == LS__ORDER_STATE__UNPAID || order->state == LS__ORDER_STATE__CONFIRMED ||
           order->state == LS__ORDER_STATE__PAID;
}

static bool is_void_for_good(const Ls__Order *order)
{
    return order->state == LS__ORDER_STATE__CANCELLED || order->state == LS__ORDER_STATE__ABORTED;
}

static bool is_void(const Ls__Order *order)
{
    return is_void_for_good(order) || order->state == LS__ORDER_STATE__EXPIRED;
}

static bool is_locked(const Ls__Reservation *reservation)
{
    return reservation->state == LS__RESERVATION_STATE__LOCKED;
}

static bool has_goods(const Ls__Order *order)
{
    int64_t units = 0;
    for (size_t i = 0; i < order->n_allocations; i++)
        units += order->allocations[i]->quantity;
    return units != 0;
}

static struct units units_of(const Ls__Allocation *allocation, bool is_holding)
{
    return (struct units){is_holding ? allocation->quantity - allocation->shipped : 0,
                          allocation->shipped, allocation->returned};
}

static void add_units(struct units *sum, struct units more)
{
    sum->open += more.open;
    sum->shipped += more.shipped;
    sum->returned += more.returned;
}

static int by_level(const void *left, const void *right)
{
    const Ls__Allocation *a = ((const struct comparison *)left)->level;
    const Ls__Allocation *b = ((const struct comparison *)right)->level;
    int order = strcmp(a->sku, b->sku);
    return order != 0 ? order : strcmp(a->warehouse, b->warehouse);
}

/* Gives each level that either side names, once. Pending units are not the order's yet. */
static struct comparisons compare_levels(struct arena *arena, const struct pair *pair)
{
    const Ls__Order *order = order_of(pair);
    const Ls__Reservation *reservation = reservation_of(pair);
    size_t total = order->n_allocations + reservation->n_allocations;
    struct comparison *all = ARENA_ARRAY(arena, struct comparison, total);
    for (size_t i = 0; i < order->n_allocations; i++)
        all[i] =
            (struct comparison){order->allocations[i],
                                .order = units_of(order->allocations[i], agreement_is_live(order))};
    for (size_t i = 0; i < reservation->n_allocations; i++) {
        struct units units = units_of(reservation->allocations[i], is_locked(reservation));
        units.open -= i < reservation->n_pending_units ? reservation->pending_units[i] : 0;
        all[order->n_allocations + i] =
            (struct comparison){reservation->allocations[i], .stock = units};
    }
    qsort(all, total, sizeof *all, by_level);
    size_t count = 0;
    for (size_t i = 0; i < total; i++) {
        if (count > 0 && by_level(&all[count - 1], &all[i]) == 0) {
            add_units(&all[count - 1].order, all[i].order);
            add_units(&all[count - 1].stock, all[i].stock);
        } else {
            all[count++] = all[i];
        }
    }
    return (struct comparisons){all, count};
}

static bool differs(const struct comparison *level)
{
    return level->order.open != level->stock.open || level->order.shipped != level->stock.shipped ||
           level->order.returned != level->stock.returned;
}

struct gap agreement_measure(const struct pair *pair)
{
    struct arena arena = {0};
    struct comparisons levels = compare_levels(&arena, pair);
    struct gap gap = {0};
    for (size_t i = 0; i < levels.count; i++) {
        const struct comparison *level = &levels.items[i];
        gap.is_different |= differs(level);
        gap.is_open_different |= level->order.open != level->stock.open;
        gap.has_stock_moved_more |= level->stock.shipped > level->order.shipped ||
                                    level->stock.returned > level->order.returned;
        gap.has_order_moved_more |= level->order.shipped > level->stock.shipped ||
                                    level->order.returned > level->stock.returned;
    }
    arena_clear(&arena);
    return gap;
}

static const struct disagreement *judge_goods(const struct pair *pair)
{
    struct arena arena = {0};
    struct comparisons levels = compare_levels(&arena, pair);
    bool has_open = false;
    bool has_held = false;
    bool has_shipped = false;
    bool has_deducted = false;
    bool is_different = false;
    for (size_t i = 0; i < levels.count; i++) {
        const struct comparison *level = &levels.items[i];
        has_open |= level->order.open > 0;
        has_held |= level->stock.open > 0;
        has_shipped |= level->order.shipped > 0;
        has_deducted |= level->stock.shipped > 0;
        is_different |= differs(level);
    }
    arena_clear(&arena);
    if (has_open && !has_held)
        return &unbacked;
    if (has_shipped != has_deducted)
        return has_shipped ? &undeducted : &wrongly_deducted;
    return is_different ? &other_goods : NULL;
}

bool agreement_is_behind(const struct audit *audit, const struct pair *pair)
{
    const Ls__Order *order = order_of(pair);
    if (pair->reservation)
        return pair->reservation->applied < order->journal_length;
    /* Stock has forgotten the lock. It is better made again than skipped, unless the order is void.
     * A journal of one entry is left to the goods, since Settle may keep no count of it. */
    if (order->journal_length <= 1 || agreement_is_live(order) || !has_goods(order))
        return false;
    return is_void(order) || audit->may_skip_contradictions;
}

bool agreement_is_overdue(const struct audit *audit, const struct pair *pair,
                          const Ls__PendingHold *hold)
{
    return pair->read_at_ms - hold->locked_at_ms >= audit->delay_ms + audit->max_age_ms;
}

static bool is_late(const struct audit *audit, const struct pair *pair)
{
    const Ls__Order *order = order_of(pair);
    const Ls__Reservation *reservation = reservation_of(pair);
    const int64_t times[] = {order->created_at_ms, order->paid_at_ms, order->closed_at_ms};
    int64_t due_ms = pair->changed_at_ms;
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        due_ms = MAX(due_ms, times[i]);
    /* A lock can arrive after its id was closed, or used for postage alone. Then only its own
     * delayed check frees it. */
    if (!has_goods(order) && reservation->applied == 0)
        due_ms = MAX(due_ms, reservation->locked_at_ms + audit->delay_ms);
    return pair->read_at_ms - due_ms >= audit->max_age_ms;
}

/* The order's next entries would get numbers that stock has used, and be passed over. If stock
 * holds nothing, and has merely ended or the order is closed for good, the goods tell more. */
static bool is_ahead(const struct pair *pair)
{
    const Ls__Reservation *reservation = reservation_of(pair);
    bool is_closed = !pair->order || is_void_for_good(pair->order);
    return reservation->applied > order_of(pair)->journal_length &&
           (is_locked(reservation) || (reservation->applied > 1 && !is_closed));
}

const struct disagreement *agreement_judge(const struct audit *audit, const struct pair *pair)
{
    const Ls__Order *order = order_of(pair);
    const Ls__Reservation *reservation = reservation_of(pair);
    /* A state that is newer than this program. */
    if (pair->order && !agreement_is_live(order) && !is_void(order) &&
        order->state != LS__ORDER_STATE__SHIPPED)
        return NULL;
    if (is_ahead(pair))
        return &stock_ahead;
    if (!pair->order && is_locked(reservation))
        return is_late(audit, pair) ? &orphan_lock : NULL;
    if (!pair->order && reservation->state == LS__RESERVATION_STATE__RELEASED)
        return &unfenced;

    if (agreement_is_behind(audit, pair)) {
        if (is_late(audit, pair))
            return is_locked(reservation) && !agreement_is_live(order) ? &unsettled : &stock_behind;
    } else {
        const struct disagreement *fault = judge_goods(pair);
        if (fault)
            return fault;
    }
    for (size_t i = 0; i < reservation->n_pending_holds; i++)
        if (agreement_is_overdue(audit, pair, reservation->pending_holds[i]))
            return &overdue_hold;
    return NULL;
}

static const char *name_state(const void *record, const ProtobufCEnumDescriptor *type, int state)
{
    return record ? protobuf_c_enum_descriptor_get_value(type, state)->name : "missing";
}

static const char *describe(struct arena *arena, const struct units *units)
{
    return arena_printf(arena, "%" PRId64 " open, %" PRId64 " shipped and %" PRId64 " returned",
                        units->open, units->shipped, units->returned);
}

const char *agreement_explain(struct arena *arena, const struct pair *pair)
{
    const Ls__Order *order = order_of(pair);
    const Ls__Reservation *reservation = reservation_of(pair);
    const char *text = arena_printf(
        arena, "order %s, reservation %s",
        name_state(pair->order, &ls__order_state__descriptor, (int)order->state),
        name_state(pair->reservation, &ls__reservation_state__descriptor, (int)reservation->state));
    if (reservation->applied != order->journal_length)
        text = arena_printf(arena, "%s; %" PRId64 " of %" PRId64 " journal entries applied", text,
                            reservation->applied, order->journal_length);
    for (size_t i = 0; i < MIN(reservation->n_pending_holds, SHOWN_HOLDS); i++)
        text = arena_printf(arena, "%s%s %s", text, i == 0 ? "; pending:" : ",",
                            reservation->pending_holds[i]->name);
    if (reservation->n_pending_holds > SHOWN_HOLDS)
        text = arena_printf(arena, "%s and %zu more", text,
                            reservation->n_pending_holds - SHOWN_HOLDS);
    struct comparisons levels = compare_levels(arena, pair);
    for (size_t i = 0; i < levels.count; i++) {
        const struct comparison *each = &levels.items[i];
        if (differs(each))
            return arena_printf(arena, "%s; of %s in %s the order has %s, and stock has %s", text,
                                each->level->sku, each->level->warehouse,
                                describe(arena, &each->order), describe(arena, &each->stock));
    }
    return text;
}
