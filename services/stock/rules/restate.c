#include "services/stock/rules/restate.h"

struct restating {
    struct arena *arena;
    const struct statement *statement;
    /* The reservation's, as they were. Pending units count as held, since their holds end. */
    struct allocations held, shipped;
    int64_t shipped_at_ms;
    GPtrArray *bookings;
};

static struct allocation at_level(struct allocations allocations, const struct allocation *level)
{
    const struct allocation *found = allocations_find(allocations, level->sku, level->warehouse);
    return found ? *found : (struct allocation){level->sku, level->warehouse};
}

/* Books the difference at one level, and gives what the reservation then holds and has shipped. */
static void restate_level(struct restating *restating, const struct allocation *level,
                          struct allocation *held, struct allocation *shipped)
{
    const struct statement *statement = restating->statement;
    struct allocation stated = at_level(statement->allocations, level);
    struct allocation was_held = at_level(restating->held, level);
    struct allocation was_shipped = at_level(restating->shipped, level);
    int64_t open = statement->is_live ? allocation_open(&stated) : 0;
    int64_t left = MAX(stated.shipped - was_shipped.shipped, 0);

    struct booking booking = {
        level->sku, level->warehouse,
        (struct level_change){left > 0 ? MOVEMENT_DEDUCTION : MOVEMENT_NONE, -left,
                              restating->shipped_at_ms, open - was_held.quantity,
                              .order_id = statement->order_id, .is_forced = true},
        was_held.counted};
    booking.uncounted.units = CLAMP(was_held.quantity - open - left, 0, was_held.counted.units);
    if (left > 0 || open != was_held.quantity)
        g_ptr_array_add(restating->bookings,
                        arena_copy(restating->arena, &booking, sizeof booking));

    *held = (struct allocation){level->sku, level->warehouse, open,
                                .backordered = MIN(stated.backordered, open),
                                .counted = was_held.counted};
    held->counted.units = MIN(was_held.counted.units - booking.uncounted.units, open);
    *shipped = (struct allocation){level->sku, level->warehouse, left};
    if (left > 0)
        allocation_ship(restating->arena, shipped, statement->applied, restating->shipped_at_ms);
}

/* The Submit's hold gets all the goods. The others keep their names, for a late Lock to find. */
static void replace_holds(struct arena *arena, struct reservation *reservation,
                          struct allocations held)
{
    const struct hold *old = reservation->holds;
    struct allocations last = reservation->shipped.count > 0
                                  ? (struct allocations){0}
                                  : reservation_allocations(arena, reservation);
    size_t old_count = reservation->hold_count;
    reservation->holds = ARENA_ARRAY(arena, struct hold, old_count + 1);
    reservation->holds[0] =
        (struct hold){"", held.count > 0 ? HOLD_JOINED : HOLD_ENDED, reservation->locked_at_ms,
                      .allocations = held.count > 0 ? held : last};
    reservation->hold_count = 1;
    for (size_t i = 0; i < old_count; i++)
        if (*old[i].name)
            reservation->holds[reservation->hold_count++] =
                (struct hold){old[i].name, HOLD_ENDED, old[i].locked_at_ms};
}

static void replace_goods(struct restating *restating, struct reservation *reservation)
{
    struct arena *arena = restating->arena;
    struct allocations levels =
        ALLOCATIONS_MERGE(arena, restating->statement->allocations, restating->held);
    struct allocations held = {ARENA_ARRAY(arena, struct allocation, levels.count), levels.count};
    struct allocations left = {ARENA_ARRAY(arena, struct allocation, levels.count), levels.count};
    for (size_t i = 0; i < levels.count; i++)
        restate_level(restating, &levels.items[i], &held.items[i], &left.items[i]);
    reservation->shipped = ALLOCATIONS_MERGE(arena, restating->shipped, left);
    replace_holds(arena, reservation, allocations_merge(arena, &held, 1));
    for (size_t i = 0; i < reservation->shipped.count; i++) {
        struct allocation *each = &reservation->shipped.items[i];
        each->returned =
            MAX(each->returned, at_level(restating->statement->allocations, each).returned);
    }
}

struct replay reservation_restate(struct arena *arena, const struct reservation *existing,
                                  const struct statement *statement, int64_t now_ms,
                                  int64_t recheck_ms)
{
    struct reservation reservation =
        existing ? *existing
                 : (struct reservation){statement->order_id,
                                        .locked_at_ms = MIN(statement->locked_at_ms, now_ms)};
    if (reservation.applied != statement->if_applied)
        return (struct replay){SETTLE_UNCHANGED, {reservation.applied}};
    struct restating restating = {
        arena,
        statement,
        ALLOCATIONS_MERGE(arena, reservation_held(arena, &reservation, HOLD_JOINED),
                          reservation_held(arena, &reservation, HOLD_PENDING)),
        reservation.shipped,
        MAX(MIN(statement->shipped_at_ms, now_ms), reservation.locked_at_ms),
        arena_list(arena)};
    replace_goods(&restating, &reservation);

    bool is_locked = reservation.holds[0].state == HOLD_JOINED;
    reservation.state = is_locked                       ? RESERVATION_LOCKED
                        : reservation.shipped.count > 0 ? RESERVATION_DEDUCTED
                                                        : RESERVATION_RELEASED;
    reservation.applied = statement->applied;
    reservation.is_plain = false;
    reservation.ended_at_ms = is_locked ? 0 : now_ms;
    reservation.next_check_at_ms = is_locked ? now_ms + recheck_ms : 0;
    return (struct replay){SETTLE_SETTLED,
                           {reservation.applied},
                           arena_copy(arena, &reservation, sizeof reservation),
                           restating.bookings};
}
