#include "services/stock/rules/reservation.h"

enum { MAX_RECHECKS_APART = 16 };

struct reservation reservation_plain(struct arena *arena, const char *order_id,
                                     enum reservation_state state, struct allocations allocations,
                                     int64_t locked_at_ms)
{
    bool is_locked = state == RESERVATION_LOCKED;
    struct reservation reservation = {order_id,
                                      state,
                                      .holds = ARENA_NEW(arena, struct hold),
                                      .hold_count = 1,
                                      .applied = !is_locked,
                                      .is_plain = true,
                                      .locked_at_ms = locked_at_ms};
    *reservation.holds = (struct hold){"", is_locked ? HOLD_JOINED : HOLD_ENDED, locked_at_ms};
    if (state != RESERVATION_DEDUCTED) {
        reservation.holds->allocations = allocations;
        return reservation;
    }
    /* The order knows when they left, and dates a return no earlier. */
    reservation.shipped = allocations_copy(arena, allocations);
    for (size_t i = 0; i < allocations.count; i++)
        allocation_ship(arena, &reservation.shipped.items[i], 1, locked_at_ms);
    return reservation;
}

struct hold *reservation_find_hold(const struct reservation *reservation, const char *name)
{
    for (size_t i = 0; reservation && i < reservation->hold_count; i++)
        if (text_equal(reservation->holds[i].name, name))
            return &reservation->holds[i];
    return NULL;
}

/* Nearly always there is just one, and nothing to merge. */
static struct allocations add_up(struct arena *arena, struct allocations *lists, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (lists[i].count > 0)
            lists[kept++] = lists[i];
    if (kept == 0)
        return (struct allocations){0};
    return kept == 1 ? lists[0] : allocations_merge(arena, lists, kept);
}

struct allocations reservation_held(struct arena *arena, const struct reservation *reservation,
                                    enum hold_state state)
{
    struct allocations *lists = ARENA_ARRAY(arena, struct allocations, reservation->hold_count);
    for (size_t i = 0; i < reservation->hold_count; i++)
        if (reservation->holds[i].state == state)
            lists[i] = reservation->holds[i].allocations;
    return add_up(arena, lists, reservation->hold_count);
}

struct allocations reservation_allocations(struct arena *arena,
                                           const struct reservation *reservation)
{
    struct allocations lists[] = {reservation_held(arena, reservation, HOLD_JOINED),
                                  reservation->shipped,
                                  reservation_held(arena, reservation, HOLD_PENDING)};
    struct allocations all = add_up(arena, lists, G_N_ELEMENTS(lists));
    return all.count > 0 ? all : reservation_held(arena, reservation, HOLD_ENDED);
}

size_t reservation_size(const struct reservation *reservation)
{
    size_t size = reservation->shipped.count;
    for (size_t i = 0; i < reservation->hold_count; i++)
        size += reservation->holds[i].allocations.count;
    return size;
}

/* Waiting as long again as the lock is old doubles the pause, with no counter to store. */
int64_t reservation_next_check_ms(int64_t locked_at_ms, int64_t now_ms, int64_t recheck_ms)
{
    return now_ms + CLAMP(now_ms - locked_at_ms, recheck_ms, MAX_RECHECKS_APART * recheck_ms);
}
