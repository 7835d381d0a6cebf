#include "services/stock/rules/locking.h"

#include "proto/contract/limits.h"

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
    struct names distinct = {ARENA_ARRAY(arena, const char *, warehouses.count + 1)};
    for (size_t i = 0; i < warehouses.count; i++)
        if (!g_strv_contains(distinct.items, warehouses.items[i]))
            distinct.items[distinct.count++] = warehouses.items[i];
    return (struct demand){lines_summed(arena, lines), distinct};
}

/* The levels of one SKU that an order may take from, best first. */
struct sources {
    struct names warehouses;
    struct levels levels;
};

static size_t source_count(const struct sources *sources)
{
    return sources->warehouses.count > 0 ? sources->warehouses.count : sources->levels.count;
}

/* NULL if that warehouse does not have the SKU. */
static struct level *source_at(const struct sources *sources, size_t index)
{
    if (sources->warehouses.count == 0)
        return &sources->levels.items[index];
    return levels_find(sources->levels, sources->levels.items->sku,
                       sources->warehouses.items[index]);
}

static int64_t available(const struct level *level)
{
    return level ? MAX(level->on_hand - level->locked, 0) : 0;
}

static void plan_part(GArray *plan, const struct level *level, int64_t quantity)
{
    struct allocation allocation = {level->sku, level->warehouse, quantity};
    /* A plan that is already too long only needs to stay so. */
    if (quantity > 0 && plan->len <= LIMIT_ALLOCATIONS)
        g_array_append_val(plan, allocation);
}

/* Takes the whole quantity from the first source that has it, or else what each has in turn.
 * Returns how much it found. */
static int64_t plan_line(const struct sources *sources, int64_t wanted, GArray *plan)
{
    for (size_t i = 0; i < source_count(sources); i++) {
        if (available(source_at(sources, i)) >= wanted) {
            plan_part(plan, source_at(sources, i), wanted);
            return wanted;
        }
    }
    int64_t found = 0;
    for (size_t i = 0; i < source_count(sources) && found < wanted; i++) {
        const struct level *level = source_at(sources, i);
        int64_t part = MIN(available(level), wanted - found);
        if (level)
            plan_part(plan, level, part);
        found += part;
    }
    return found;
}

static struct lock_result plan_order(const struct books *books, const struct demand *demand,
                                     size_t room)
{
    struct arena *arena = books->arena;
    struct lines lines = demand->lines;
    struct lock_result result = {.shortages = {ARENA_ARRAY(arena, struct shortage, lines.count)},
                                 .unknown_skus = {ARENA_ARRAY(arena, const char *, lines.count)}};
    g_autoptr(GArray) plan = g_array_new(false, false, sizeof(struct allocation));
    for (const struct line *line = lines.items; line < lines.items + lines.count; line++) {
        struct sources sources = {demand->warehouses, levels_of(books->levels, line->sku)};
        if (sources.levels.count == 0) {
            result.unknown_skus.items[result.unknown_skus.count++] = line->sku;
            continue;
        }
        int64_t found = plan_line(&sources, line->quantity, plan);
        if (found < line->quantity)
            result.shortages.items[result.shortages.count++] =
                (struct shortage){line->sku, line->quantity, found};
    }
    result.outcome = result.unknown_skus.count > 0 ? LOCK_UNKNOWN_SKU
                     : result.shortages.count > 0  ? LOCK_OUT_OF_STOCK
                     : plan->len > room            ? LOCK_TOO_MANY_ALLOCATIONS
                                                   : LOCK_HELD;
    if (result.outcome == LOCK_HELD)
        result.allocations = (struct allocations){
            arena_copy(arena, plan->data, plan->len * sizeof(struct allocation)), plan->len};
    return result;
}

static struct lock_result answer_repeat(const struct lock_request *request,
                                        const struct reservation *existing, const struct hold *hold)
{
    bool is_submit = !*request->hold;
    if (is_submit ? !hold || existing->applied > 0 : hold->state != HOLD_PENDING)
        return (struct lock_result){LOCK_ENDED};
    const struct demand *locked = is_submit ? &existing->demand : &hold->demand;
    if (!lines_equal(locked->lines, request->demand.lines) ||
        !names_equal(locked->warehouses, request->demand.warehouses))
        return (struct lock_result){LOCK_CONFLICT};
    return (struct lock_result){LOCK_HELD, hold->allocations};
}

/* Returns the time of the lock. */
static int64_t lock_levels(struct books *books, struct allocations allocations)
{
    int64_t locked_at_ms = books->now_ms;
    for (size_t i = 0; i < allocations.count; i++) {
        const struct allocation *allocation = &allocations.items[i];
        struct level *level = levels_find(books->levels, allocation->sku, allocation->warehouse);
        level_apply(books, level, (struct level_change){.locked = allocation->quantity});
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
        return answer_repeat(request, existing, hold);
    if (existing && existing->hold_count > LIMIT_HOLDS)
        return (struct lock_result){LOCK_TOO_MANY_HOLDS};
    size_t size = existing ? MIN(reservation_size(existing), MAX_RESERVATION_SIZE) : 0;
    struct lock_result result =
        plan_order(books, &request->demand, MIN(MAX_RESERVATION_SIZE - size, LIMIT_ALLOCATIONS));
    if (result.outcome != LOCK_HELD)
        return result;
    if (existing && existing->state != RESERVATION_RELEASED &&
        size + result.allocations.count > MAX_RESERVATION_LEVELS &&
        ALLOCATIONS_MERGE(books->arena, reservation_allocations(books->arena, existing),
                          result.allocations)
                .count > MAX_RESERVATION_LEVELS)
        return (struct lock_result){LOCK_TOO_MANY_ALLOCATIONS};

    int64_t locked_at_ms = lock_levels(books, result.allocations);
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
