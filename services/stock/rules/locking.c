#include "services/stock/rules/locking.h"

#include "proto/contract/limits.h"
#include "services/stock/rules/customers.h"
#include "services/stock/rules/sources.h"

enum {
    /* Room for the largest order, and two revivals of it that race. */
    MAX_RESERVATION_SIZE = 3 * LIMIT_ALLOCATIONS,
    /* The levels that one reservation may name, so that it fits in a reply. */
    MAX_RESERVATION_LEVELS = 12000,
    /* A hold is due this fraction of the delay early, since the broker times that by its own clock.
     */
    DUE_SLACK_DIVISOR = 16,
};

struct demand demand_from(struct arena *arena, struct lines lines, struct names warehouses)
{
    return (struct demand){lines_summed(arena, lines), warehouses_distinct(arena, warehouses)};
}

/* The lines that would take the customer past a limit. */
static struct shortages find_excess(struct books *books, const struct lock_request *request)
{
    struct lines lines = request->demand.lines;
    struct shortages excess = {0};
    for (const struct line *line = lines.items; line < lines.items + lines.count; line++) {
        int64_t room = purchase_room(books, line->sku, request->customer_id);
        if (line->quantity <= room)
            continue;
        if (!excess.items)
            excess.items = ARENA_ARRAY(books->arena, struct shortage, lines.count);
        excess.items[excess.count++] = (struct shortage){line->sku, line->quantity, room};
    }
    return excess;
}

/* A recovery takes what is missing from the first level that the order may use. That level is then
 * short, which `lockstock recover` leaves to a person. Returns how much it has taken. */
static int64_t overdraw(struct levels levels, struct names warehouses, int64_t units, GArray *plan)
{
    for (size_t i = 0; i < (warehouses.count > 0 ? warehouses.count : levels.count); i++) {
        const struct level *level =
            warehouses.count > 0 ? levels_find(levels, levels.items->sku, warehouses.items[i])
                                 : &levels.items[i];
        if (level && (warehouses.count > 0 || !level->not_for_sale)) {
            struct allocation allocation = {level->sku, level->warehouse, units};
            g_array_append_val(plan, allocation);
            return units;
        }
    }
    return 0;
}

static struct lock_result plan_order(struct books *books, const struct lock_request *request,
                                     size_t room)
{
    struct arena *arena = books->arena;
    struct lines lines = request->demand.lines;
    struct lock_result result = {.shortages = {ARENA_ARRAY(arena, struct shortage, lines.count)},
                                 .unknown_skus = {ARENA_ARRAY(arena, const char *, lines.count)}};
    g_autoptr(GArray) plan = g_array_new(false, false, sizeof(struct allocation));
    for (const struct line *line = lines.items; line < lines.items + lines.count; line++) {
        struct levels levels = levels_of(books->levels, line->sku);
        if (levels.count == 0) {
            result.unknown_skus.items[result.unknown_skus.count++] = line->sku;
            continue;
        }
        int64_t found = sources_plan(levels, request->demand.warehouses, line->quantity, plan);
        if (found < line->quantity && request->is_recovery)
            found += overdraw(levels, request->demand.warehouses, line->quantity - found, plan);
        if (found < line->quantity)
            result.shortages.items[result.shortages.count++] =
                (struct shortage){line->sku, line->quantity, found};
    }
    /* A limit comes before a shortage, since waiting for more goods would not help. */
    struct shortages excess = find_excess(books, request);
    if (result.unknown_skus.count == 0 && excess.count > 0 && !request->is_recovery)
        return (struct lock_result){*request->customer_id ? LOCK_LIMIT_REACHED
                                                          : LOCK_CUSTOMER_REQUIRED,
                                    .shortages = excess};
    result.outcome = result.unknown_skus.count > 0 ? LOCK_UNKNOWN_SKU
                     : result.shortages.count > 0  ? LOCK_OUT_OF_STOCK
                     : plan->len > room            ? LOCK_TOO_MANY_ALLOCATIONS
                                                   : LOCK_HELD;
    if (result.outcome == LOCK_HELD)
        result.allocations = (struct allocations){
            arena_copy(arena, plan->data, plan->len * sizeof(struct allocation)), plan->len};
    if (request->is_recovery)
        result.allocations = allocations_merge(arena, &result.allocations, 1);
    return result;
}

/* Otherwise a Submit that died after its Lock would let another customer buy on the first's count.
 */
static bool counts_for_another(struct allocations allocations, const char *customer_id)
{
    for (size_t i = 0; i < allocations.count; i++)
        if (allocations.items[i].counted.units > 0 &&
            !text_equal(allocations.items[i].counted.customer_id, customer_id))
            return true;
    return false;
}

static struct lock_result answer_repeat(const struct lock_request *request,
                                        const struct reservation *existing, const struct hold *hold)
{
    bool is_submit = !*request->hold;
    if (is_submit ? !hold || existing->applied > 0 : hold->state != HOLD_PENDING)
        return (struct lock_result){LOCK_ENDED};
    const struct demand *locked = is_submit ? &existing->demand : &hold->demand;
    if (!lines_equal(locked->lines, request->demand.lines) ||
        !names_equal(locked->warehouses, request->demand.warehouses) ||
        counts_for_another(hold->allocations, request->customer_id))
        return (struct lock_result){LOCK_CONFLICT};
    return (struct lock_result){LOCK_HELD, hold->allocations};
}

/* Gives a line the levels that are known for it, the last of them whatever has been freed since. */
static void recall_line(struct allocations known, const struct line *line, GArray *plan)
{
    int64_t left = line->quantity;
    for (size_t i = 0; i < known.count && left > 0; i++) {
        const struct allocation *each = &known.items[i];
        int64_t units = i + 1 < known.count ? MIN(each->quantity, left) : left;
        struct allocation allocation = {each->sku, each->warehouse, units,
                                        .backordered = MIN(each->backordered, units)};
        g_array_append_val(plan, allocation);
        left -= units;
    }
}

/* For an order that has lost what stock remembers. It is told where its goods were, and nothing is
 * locked: its later changes will follow, and then the two are compared. */
static struct lock_result recall(struct books *books, const struct lock_request *request,
                                 const struct reservation *existing, const struct hold *hold)
{
    struct lines lines = request->demand.lines;
    struct lines first = *request->hold ? hold->demand.lines : existing->demand.lines;
    if (first.count > 0 && !lines_equal(first, lines))
        return (struct lock_result){LOCK_CONFLICT};
    struct allocations all = reservation_allocations(books->arena, existing);
    bool is_whole = hold && (*request->hold || existing->applied == 0);
    g_autoptr(GArray) plan = g_array_new(false, false, sizeof(struct allocation));
    for (const struct line *line = lines.items; line < lines.items + lines.count; line++) {
        struct allocations known =
            allocations_of_sku(is_whole ? hold->allocations : all, line->sku);
        if (known.count == 0)
            known = allocations_of_sku(all, line->sku);
        recall_line(known, line, plan);
        struct levels levels = levels_of(books->levels, line->sku);
        if (known.count == 0 && (levels.count == 0 || overdraw(levels, request->demand.warehouses,
                                                               line->quantity, plan) == 0))
            return (struct lock_result){
                LOCK_UNKNOWN_SKU,
                .unknown_skus = {arena_copy(books->arena, &line->sku, sizeof line->sku), 1}};
    }
    return (struct lock_result){
        LOCK_HELD,
        {arena_copy(books->arena, plan->data, plan->len * sizeof(struct allocation)), plan->len}};
}

/* Returns the time of the lock. */
static int64_t lock_levels(struct books *books, struct allocations allocations,
                           const struct lock_request *request)
{
    int64_t locked_at_ms = books->now_ms;
    for (size_t i = 0; i < allocations.count; i++) {
        struct allocation *allocation = &allocations.items[i];
        struct level *level = levels_find(books->levels, allocation->sku, allocation->warehouse);
        level_apply(books, level,
                    (struct level_change){.locked = allocation->quantity,
                                          .is_forced = request->is_recovery});
        if (*request->customer_id)
            allocation->counted =
                purchase_count(books, allocation->sku, request->customer_id, allocation->quantity);
        /* The clock may be rough, but a lock always follows the count that it relied on. */
        locked_at_ms = MAX(locked_at_ms, level->counted_at_ms);
    }
    return locked_at_ms;
}

static struct reservation with_pending_hold(struct arena *arena, const struct lock_request *request,
                                            const struct reservation *existing,
                                            struct allocations allocations, int64_t locked_at_ms)
{
    struct reservation reservation =
        existing ? *existing
                 : (struct reservation){request->order_id, .locked_at_ms = locked_at_ms};
    struct hold hold = {
        request->hold,   HOLD_PENDING,
        locked_at_ms,    locked_at_ms + request->delay_ms - request->delay_ms / DUE_SLACK_DIVISOR,
        request->demand, allocations};
    reservation.holds =
        arena_append(arena, reservation.holds, reservation.hold_count++, &hold, sizeof hold);
    reservation.state = RESERVATION_LOCKED;
    reservation.ended_at_ms = 0;
    reservation.is_plain = false;
    return reservation;
}

struct lock_result reservation_lock(struct books *books, const struct lock_request *request,
                                    const struct reservation *existing)
{
    /* A repeat comes first, because the first try may have emptied the shelf. */
    const struct hold *hold = reservation_find_hold(existing, request->hold);
    if (hold || (existing && !*request->hold))
        return request->is_recovery ? recall(books, request, existing, hold)
                                    : answer_repeat(request, existing, hold);
    if (existing && existing->hold_count > LIMIT_HOLDS)
        return (struct lock_result){LOCK_TOO_MANY_HOLDS};
    size_t size = existing ? MIN(reservation_size(existing), MAX_RESERVATION_SIZE) : 0;
    struct lock_result result =
        plan_order(books, request, MIN(MAX_RESERVATION_SIZE - size, LIMIT_ALLOCATIONS));
    if (result.outcome != LOCK_HELD)
        return result;
    if (existing && existing->state != RESERVATION_RELEASED &&
        size + result.allocations.count > MAX_RESERVATION_LEVELS &&
        ALLOCATIONS_MERGE(books->arena, reservation_allocations(books->arena, existing),
                          result.allocations)
                .count > MAX_RESERVATION_LEVELS)
        return (struct lock_result){LOCK_TOO_MANY_ALLOCATIONS};

    int64_t locked_at_ms = lock_levels(books, result.allocations, request);
    struct reservation changed;
    if (*request->hold) {
        changed =
            with_pending_hold(books->arena, request, existing, result.allocations, locked_at_ms);
    } else {
        changed = reservation_plain(books->arena, request->order_id, RESERVATION_LOCKED,
                                    result.allocations, locked_at_ms);
        changed.demand = request->demand;
    }
    /* The sweep takes over only if the delay queue's reminder has not ended the hold by then. */
    changed.next_check_at_ms = locked_at_ms + request->delay_ms + request->recheck_ms;
    result.changed = arena_copy(books->arena, &changed, sizeof changed);
    return result;
}
