#include "services/stock/reservation.h"

#include "lib/codec/stored.h"
#include "proto/contract/limits.h"

enum { MAX_RECHECKS_APART = 16 };

static int by_sku(const void *a, const void *b)
{
    return strcmp((*(Ls__Line *const *)a)->sku, (*(Ls__Line *const *)b)->sku);
}

static void sum_lines(struct arena *arena, const Ls__LockOrder *order, Ls__LockOrder *summed)
{
    Ls__Line **lines = arena_copy(arena, order->lines, order->n_lines * sizeof *lines);
    qsort(lines, order->n_lines, sizeof *lines, by_sku);
    size_t count = 0;
    for (size_t i = 0; i < order->n_lines; i++) {
        if (count > 0 && text_equal(lines[count - 1]->sku, lines[i]->sku)) {
            lines[count - 1]->quantity += lines[i]->quantity;
        } else {
            lines[count] = arena_copy(arena, lines[i], sizeof(Ls__Line));
            lines[count++]->unit_price = 0;
        }
    }
    summed->lines = lines;
    summed->n_lines = count;
}

struct demand demand_from(struct arena *arena, const Ls__LockOrder *order)
{
    struct demand demand = {LS__LOCK_ORDER__INIT, {0}};
    sum_lines(arena, order, &demand.order);
    const char **warehouses = ARENA_ARRAY(arena, const char *, order->n_warehouses + 1);
    for (size_t i = 0; i < order->n_warehouses; i++)
        if (!g_strv_contains(warehouses, order->warehouses[i]))
            warehouses[demand.order.n_warehouses++] = order->warehouses[i];
    demand.order.warehouses = warehouses;
    demand.packed = stored_pack(arena, &demand.order.base);
    return demand;
}

/* The levels of one SKU that an order may take from, best first. */
struct sources {
    const Ls__LockOrder *order;
    struct levels levels;
};

static size_t source_count(const struct sources *sources)
{
    return sources->order->n_warehouses > 0 ? sources->order->n_warehouses : sources->levels.count;
}

/* NULL if that warehouse does not have the SKU. */
static struct level *source_at(const struct sources *sources, size_t index)
{
    if (sources->order->n_warehouses == 0)
        return &sources->levels.items[index];
    return levels_find(sources->levels, sources->levels.items->sku,
                       sources->order->warehouses[index]);
}

static int64_t available(const struct level *level)
{
    return level ? MAX(level->on_hand - level->locked, 0) : 0;
}

static void plan_part(struct arena *arena, const struct level *level, int64_t quantity,
                      GPtrArray *plan)
{
    Ls__Allocation *allocation = ARENA_NEW(arena, Ls__Allocation);
    ls__allocation__init(allocation);
    allocation->sku = level->sku;
    allocation->warehouse = level->warehouse;
    allocation->quantity = quantity;
    g_ptr_array_add(plan, allocation);
}

/* Takes the whole quantity from the first source that has it, or else what each has in turn.
 * Returns how much it found. */
static int64_t plan_line(struct arena *arena, const struct sources *sources, int64_t wanted,
                         GPtrArray *plan)
{
    for (size_t i = 0; i < source_count(sources); i++) {
        if (available(source_at(sources, i)) >= wanted) {
            plan_part(arena, source_at(sources, i), wanted, plan);
            return wanted;
        }
    }
    int64_t found = 0;
    for (size_t i = 0; i < source_count(sources) && found < wanted; i++) {
        int64_t part = MIN(available(source_at(sources, i)), wanted - found);
        /* A plan that is already too long only needs to stay so. */
        if (part > 0 && plan->len <= LIMIT_ALLOCATIONS)
            plan_part(arena, source_at(sources, i), part, plan);
        found += part;
    }
    return found;
}

static void add_shortage(struct arena *arena, const Ls__Line *line, int64_t found,
                         Ls__LockResult *result)
{
    Ls__Shortage *shortage = result->shortages[result->n_shortages++] =
        ARENA_NEW(arena, Ls__Shortage);
    ls__shortage__init(shortage);
    shortage->sku = line->sku;
    shortage->requested = line->quantity;
    shortage->available = found;
}

static Ls__LockResult__Outcome plan_order(struct arena *arena, const Ls__LockOrder *order,
                                          struct levels levels, GPtrArray *plan,
                                          Ls__LockResult *result)
{
    result->shortages = ARENA_ARRAY(arena, Ls__Shortage *, order->n_lines);
    result->unknown_skus = ARENA_ARRAY(arena, const char *, order->n_lines);
    for (size_t i = 0; i < order->n_lines; i++) {
        const Ls__Line *line = order->lines[i];
        struct sources sources = {order, levels_of(levels, line->sku)};
        if (sources.levels.count == 0) {
            result->unknown_skus[result->n_unknown_skus++] = line->sku;
            continue;
        }
        int64_t found = plan_line(arena, &sources, line->quantity, plan);
        if (found < line->quantity)
            add_shortage(arena, line, found, result);
    }
    if (result->n_unknown_skus > 0)
        return LS__LOCK_RESULT__OUTCOME__UNKNOWN_SKU;
    if (result->n_shortages > 0)
        return LS__LOCK_RESULT__OUTCOME__OUT_OF_STOCK;
    return plan->len > LIMIT_ALLOCATIONS ? LS__LOCK_RESULT__OUTCOME__TOO_MANY_ALLOCATIONS
                                         : LS__LOCK_RESULT__OUTCOME__HELD;
}

static void answer_repeat(const struct demand *demand, const struct reservation *existing,
                          Ls__LockResult *result)
{
    if (existing->view.state != LS__RESERVATION_STATE__LOCKED) {
        result->outcome = LS__LOCK_RESULT__OUTCOME__ENDED;
    } else if (!bytes_equal(existing->demand, demand->packed)) {
        result->outcome = LS__LOCK_RESULT__OUTCOME__CONFLICT;
    } else {
        result->outcome = LS__LOCK_RESULT__OUTCOME__HELD;
        result->allocations = existing->view.allocations;
        result->n_allocations = existing->view.n_allocations;
    }
}

static struct level *change_locked(struct levels levels, const Ls__Allocation *allocation,
                                   int64_t sign)
{
    struct level *level = levels_find(levels, allocation->sku, allocation->warehouse);
    level->locked += sign * allocation->quantity;
    level->is_changed = true;
    return level;
}

bool reservation_lock(struct arena *arena, const struct demand *demand,
                      const struct reservation *existing, struct levels levels,
                      Ls__LockResult *result)
{
    /* A repeat comes first, because the first try may have emptied the shelf. */
    if (existing) {
        answer_repeat(demand, existing, result);
        return false;
    }
    GPtrArray *plan = arena_list(arena);
    result->outcome = plan_order(arena, &demand->order, levels, plan, result);
    if (result->outcome != LS__LOCK_RESULT__OUTCOME__HELD)
        return false;
    result->allocations = (Ls__Allocation **)plan->pdata;
    result->n_allocations = plan->len;
    for (size_t i = 0; i < result->n_allocations; i++)
        change_locked(levels, result->allocations[i], 1);
    return true;
}

static Ls__ReservationState state_after(Ls__Verdict verdict)
{
    return verdict == LS__VERDICT__DEDUCT ? LS__RESERVATION_STATE__DEDUCTED
                                          : LS__RESERVATION_STATE__RELEASED;
}

Ls__SettleResult__Outcome reservation_judge(const struct reservation *reservation,
                                            Ls__Verdict verdict)
{
    if (!reservation)
        return verdict == LS__VERDICT__DEDUCT ? LS__SETTLE_RESULT__OUTCOME__NO_RESERVATION
                                              : LS__SETTLE_RESULT__OUTCOME__UNCHANGED;
    if (reservation->view.state == LS__RESERVATION_STATE__LOCKED)
        return LS__SETTLE_RESULT__OUTCOME__SETTLED;
    return reservation->view.state == state_after(verdict)
               ? LS__SETTLE_RESULT__OUTCOME__UNCHANGED
               : LS__SETTLE_RESULT__OUTCOME__CONTRADICTED;
}

void reservation_settle(struct arena *arena, struct reservation *reservation,
                        const Ls__Resolution *resolution, int64_t now_ms, struct levels levels,
                        GPtrArray *movements)
{
    Ls__Reservation *view = &reservation->view;
    view->state = state_after(resolution->verdict);
    view->settled_at_ms = now_ms;
    view->next_check_at_ms = 0;
    int64_t shipped_at_ms =
        resolution->shipped_at_ms > 0 ? MIN(resolution->shipped_at_ms, now_ms) : now_ms;
    for (size_t i = 0; i < view->n_allocations; i++) {
        struct level *level = change_locked(levels, view->allocations[i], -1);
        if (view->state != LS__RESERVATION_STATE__DEDUCTED)
            continue;
        Ls__Movement *movement = level_move(arena, level, LS__MOVEMENT__KIND__DEDUCTION,
                                            -view->allocations[i]->quantity, shipped_at_ms);
        movement->order_id = view->order_id;
        g_ptr_array_add(movements, movement);
    }
}

/* Waiting as long again as the lock is old doubles the pause, with no counter to store. */
int64_t reservation_next_check_ms(int64_t locked_at_ms, int64_t now_ms, int64_t recheck_ms)
{
    return now_ms + CLAMP(now_ms - locked_at_ms, recheck_ms, MAX_RECHECKS_APART * recheck_ms);
}
