#include "services/stock/rules/replay.h"

#include "proto/contract/limits.h"
#include "services/stock/rules/customers.h"

struct replaying {
    struct arena *arena;
    /* A copy, down to its allocations. */
    struct reservation reservation;
    struct replay result;
    int64_t now_ms;
    bool is_contradicted;
};

static struct booking *book(struct replaying *replaying, const char *sku, const char *warehouse,
                            struct level_change change)
{
    change.order_id = replaying->reservation.order_id;
    struct booking *booking =
        arena_copy(replaying->arena, &(struct booking){sku, warehouse, change}, sizeof *booking);
    g_ptr_array_add(replaying->result.bookings, booking);
    return booking;
}

static void unlock_all(struct replaying *replaying, struct allocations allocations)
{
    for (size_t i = 0; i < allocations.count; i++) {
        const struct allocation *each = &allocations.items[i];
        book(replaying, each->sku, each->warehouse,
             (struct level_change){.locked = -each->quantity})
            ->uncounted = each->counted;
    }
}

static void join(struct replaying *replaying, const char *name)
{
    struct reservation *reservation = &replaying->reservation;
    struct hold *hold = reservation_find_hold(reservation, name);
    if (!hold || hold->state != HOLD_PENDING) {
        replaying->is_contradicted = true;
        return;
    }
    *hold = (struct hold){hold->name, HOLD_JOINED, hold->locked_at_ms,
                          .allocations = hold->allocations};
    for (size_t i = 0; i < reservation->hold_count; i++)
        if (reservation->holds[i].state == HOLD_ENDED)
            reservation->holds[i].allocations.count = 0;
}

/* Counted units are the first to be freed, and the last to ship. */
static void unlock_part(struct replaying *replaying, struct allocation *held, int64_t units,
                        enum move_kind kind)
{
    struct booking *booking =
        book(replaying, held->sku, held->warehouse, (struct level_change){.locked = -units});
    held->quantity -= units;
    if (kind == MOVE_FREE) {
        booking->uncounted = held->counted;
        booking->uncounted.units = MIN(held->counted.units, units);
        held->counted.units -= booking->uncounted.units;
    }
    held->counted.units = MIN(held->counted.units, held->quantity);
}

/* NULL if the hold is not the order's own, or has nothing at the move's level. */
static struct allocation *held_for(const struct hold *hold, const struct move *move)
{
    return hold->state == HOLD_JOINED
               ? allocations_find(hold->allocations, move->sku, move->warehouse)
               : NULL;
}

/* As the order does it, whichever holds they were in: backordered units too are the first to be
 * freed, and the last to ship. */
static void recount_backordered(const struct reservation *reservation, const struct move *move)
{
    int64_t left = move->kind == MOVE_FREE ? -move->quantity : 0;
    for (size_t i = 0; i < reservation->hold_count; i++) {
        const struct allocation *held = held_for(&reservation->holds[i], move);
        left += held ? held->backordered : 0;
    }
    for (size_t i = reservation->hold_count; i-- > 0;) {
        struct allocation *held = held_for(&reservation->holds[i], move);
        if (held) {
            held->backordered = CLAMP(left, 0, held->quantity);
            left -= held->backordered;
        }
    }
}

/* Takes a move's units off the order's holds. A shipment uses the oldest first, and
 * `not_before_ms` rises to the newest that it needs; the newest are freed first. */
static void take_held(struct replaying *replaying, const struct move *move, int64_t *not_before_ms)
{
    const struct reservation *reservation = &replaying->reservation;
    int64_t taken = 0;
    for (size_t i = 0; i < reservation->hold_count && taken < move->quantity; i++) {
        const struct hold *hold =
            &reservation->holds[move->kind == MOVE_SHIP ? i : reservation->hold_count - 1 - i];
        struct allocation *held = held_for(hold, move);
        if (!held || held->quantity == 0)
            continue;
        int64_t units = MIN(held->quantity, move->quantity - taken);
        unlock_part(replaying, held, units, move->kind);
        taken += units;
        if (move->kind == MOVE_SHIP)
            *not_before_ms = MAX(*not_before_ms, hold->locked_at_ms);
    }
    recount_backordered(reservation, move);
    replaying->is_contradicted |= taken < move->quantity;
}

static void take_back(struct replaying *replaying, const struct move *move)
{
    struct allocation *shipped =
        allocations_find(replaying->reservation.shipped, move->sku, move->warehouse);
    int64_t units = shipped ? MIN(shipped->shipped - shipped->returned, move->quantity) : 0;
    if (shipped)
        shipped->returned += units;
    replaying->is_contradicted |= units < move->quantity;
}

static void add_shipped(struct replaying *replaying, struct allocations left, int64_t number,
                        int64_t at_ms)
{
    struct allocations *shipped = &replaying->reservation.shipped;
    for (size_t i = 0; i < left.count; i++)
        allocation_ship(replaying->arena, &left.items[i], number, at_ms);
    if (left.count > 0)
        *shipped = shipped->count == 0 ? left : ALLOCATIONS_MERGE(replaying->arena, *shipped, left);
}

static int64_t date_of(const struct replaying *replaying, const struct journal_entry *entry)
{
    return entry->happened_at_ms > 0 ? MIN(entry->happened_at_ms, replaying->now_ms)
                                     : replaying->now_ms;
}

/* Goods were on the shelf when they were locked, and had left when they came back. A date before
 * that would let an earlier count swallow the movement. */
static void apply_moves(struct replaying *replaying, const struct journal_entry *entry)
{
    struct moves moves = entry->moves;
    int64_t at_ms = journal_date_return(replaying->arena, replaying->reservation.shipped, moves,
                                        date_of(replaying, entry));
    for (size_t i = 0; i < moves.count; i++) {
        if (moves.items[i].kind == MOVE_BACK)
            take_back(replaying, &moves.items[i]);
        else
            take_held(replaying, &moves.items[i], &at_ms);
    }

    struct allocations left = {ARENA_ARRAY(replaying->arena, struct allocation, moves.count)};
    for (size_t i = 0; i < moves.count; i++) {
        const struct move *move = &moves.items[i];
        struct level_change change = {MOVEMENT_RETURN, move->quantity - move->damaged, at_ms,
                                      .change_id = entry->change_id, .actor = entry->actor};
        if (move->kind == MOVE_SHIP) {
            change = (struct level_change){MOVEMENT_DEDUCTION, -move->quantity, at_ms,
                                           .change_id = entry->change_id, .actor = entry->actor};
            left.items[left.count++] =
                (struct allocation){move->sku, move_place(move), move->quantity};
        }
        if (move->kind != MOVE_FREE && change.quantity != 0)
            book(replaying, move->sku, move_place(move), change);
    }
    add_shipped(replaying, allocations_merge(replaying->arena, &left, 1), entry->number, at_ms);
}

static void end_empty_holds(struct reservation *reservation)
{
    for (struct hold *hold = reservation->holds;
         hold < reservation->holds + reservation->hold_count; hold++) {
        size_t kept = 0;
        for (size_t i = 0; i < hold->allocations.count; i++)
            if (hold->allocations.items[i].quantity > 0)
                hold->allocations.items[kept++] = hold->allocations.items[i];
        hold->allocations.count = kept;
        if (kept == 0)
            hold->state = HOLD_ENDED;
    }
}

static void apply_rest(struct replaying *replaying, const struct journal_entry *entry)
{
    struct reservation *reservation = &replaying->reservation;
    struct allocations held = reservation_held(replaying->arena, reservation, HOLD_JOINED);
    int64_t at_ms = date_of(replaying, entry);
    for (size_t i = 0; i < reservation->hold_count; i++) {
        struct hold *hold = &reservation->holds[i];
        if (hold->state != HOLD_JOINED)
            continue;
        at_ms = MAX(at_ms, hold->locked_at_ms);
        hold->state = HOLD_ENDED;
        if (entry->rest == VERDICT_DEDUCT)
            hold->allocations.count = 0;
    }
    if (entry->rest == VERDICT_RELEASE) {
        unlock_all(replaying, held);
        return;
    }
    replaying->is_contradicted |= held.count == 0;
    for (size_t i = 0; i < held.count; i++) {
        const struct allocation *each = &held.items[i];
        book(replaying, each->sku, each->warehouse,
             (struct level_change){MOVEMENT_DEDUCTION, -each->quantity, at_ms, -each->quantity,
                                   .change_id = entry->change_id, .actor = entry->actor});
    }
    add_shipped(replaying, held, entry->number, at_ms);
}

/* An order that grows again and again would fill its row. Its holds then become the newest one,
 * whose date is the safe one for a shipment. */
static void merge_if_crowded(struct arena *arena, struct reservation *reservation)
{
    size_t size = 0;
    struct hold *newest = NULL;
    for (struct hold *hold = reservation->holds;
         hold < reservation->holds + reservation->hold_count; hold++) {
        if (hold->state == HOLD_JOINED) {
            size += hold->allocations.count;
            newest = hold;
        }
    }
    if (!newest || size <= LIMIT_ALLOCATIONS)
        return;
    newest->allocations = reservation_held(arena, reservation, HOLD_JOINED);
    for (struct hold *hold = reservation->holds; hold < newest; hold++)
        if (hold->state == HOLD_JOINED)
            *hold = (struct hold){hold->name, HOLD_ENDED, hold->locked_at_ms};
}

static bool has_hold(const struct reservation *reservation, enum hold_state state)
{
    for (size_t i = 0; i < reservation->hold_count; i++)
        if (reservation->holds[i].state == state)
            return true;
    return false;
}

static enum reservation_state end_of(const struct reservation *reservation)
{
    return reservation->shipped.count > 0 ? RESERVATION_DEDUCTED : RESERVATION_RELEASED;
}

static void apply(struct replaying *replaying, const struct journal_entry *entry)
{
    struct reservation *reservation = &replaying->reservation;
    if (*entry->joined_hold)
        join(replaying, entry->joined_hold);
    bool had_goods = has_hold(reservation, HOLD_JOINED);
    if (entry->moves.count > 0) {
        apply_moves(replaying, entry);
        end_empty_holds(reservation);
    }
    merge_if_crowded(replaying->arena, reservation);
    if (entry->rest != VERDICT_NONE)
        apply_rest(replaying, entry);
    if (had_goods && !has_hold(reservation, HOLD_JOINED))
        replaying->result.ended_as = end_of(reservation);
    reservation->is_plain &=
        entry->number == 1 && entry->moves.count == 0 && entry->rest != VERDICT_NONE;
    reservation->applied = entry->number;
    replaying->result.applied_entries++;
}

/* A refusal is by name and for good, so it holds whatever number the replay has reached. */
static void free_refused(struct replaying *replaying, const char *name)
{
    struct hold *hold = reservation_find_hold(&replaying->reservation, name);
    if (!hold || hold->state != HOLD_PENDING)
        return;
    unlock_all(replaying, hold->allocations);
    *hold = (struct hold){hold->name, HOLD_ENDED, hold->locked_at_ms};
    replaying->result.freed_holds++;
}

static struct reservation copy_of(struct arena *arena, const struct reservation *reservation)
{
    struct reservation copy = *reservation;
    copy.holds = arena_copy(arena, copy.holds, copy.hold_count * sizeof *copy.holds);
    for (size_t i = 0; i < copy.hold_count; i++)
        copy.holds[i].allocations = allocations_copy(arena, copy.holds[i].allocations);
    copy.shipped = allocations_copy(arena, copy.shipped);
    return copy;
}

static struct progress progress_of(struct arena *arena, const struct reservation *reservation,
                                   int64_t now_ms)
{
    struct progress progress = {reservation->applied,
                                ARENA_ARRAY(arena, struct pending_hold, reservation->hold_count)};
    for (size_t i = 0; i < reservation->hold_count; i++)
        if (reservation->holds[i].state == HOLD_PENDING)
            progress.holds[progress.hold_count++] = (struct pending_hold){
                reservation->holds[i].name, reservation->holds[i].due_at_ms <= now_ms};
    return progress;
}

/* A plain reservation still shows what its one entry was. */
static bool has_ended_otherwise(const struct reservation *reservation, enum verdict verdict)
{
    return reservation->is_plain &&
           ((verdict == VERDICT_DEDUCT && reservation->state == RESERVATION_RELEASED) ||
            (verdict == VERDICT_RELEASE && reservation->state == RESERVATION_DEDUCTED));
}

static struct replay conclude(struct replaying *replaying)
{
    struct reservation *reservation = &replaying->reservation;
    if (!has_hold(reservation, HOLD_JOINED) && !has_hold(reservation, HOLD_PENDING)) {
        reservation->state = end_of(reservation);
        reservation->next_check_at_ms = 0;
        if (reservation->ended_at_ms == 0)
            reservation->ended_at_ms = replaying->now_ms;
    }
    replaying->result.outcome = SETTLE_SETTLED;
    replaying->result.progress = progress_of(replaying->arena, reservation, replaying->now_ms);
    replaying->result.changed = arena_copy(replaying->arena, reservation, sizeof *reservation);
    return replaying->result;
}

struct replay reservation_replay(struct arena *arena, const struct reservation *existing,
                                 const struct resolution *resolution, bool skips_contradictions,
                                 int64_t now_ms)
{
    const struct reservation absent = {resolution->order_id, .locked_at_ms = now_ms};
    const struct reservation *before = existing ? existing : &absent;
    struct replaying replaying = {
        arena, copy_of(arena, before), {.bookings = arena_list(arena)}, now_ms};
    for (size_t i = 0; i < resolution->entry_count; i++)
        if (resolution->entries[i].number == replaying.reservation.applied + 1)
            apply(&replaying, &resolution->entries[i]);
    for (size_t i = 0; i < resolution->refused_holds.count; i++)
        free_refused(&replaying, resolution->refused_holds.items[i]);

    if (has_ended_otherwise(before, resolution->verdict) ||
        (replaying.is_contradicted && !skips_contradictions))
        return (struct replay){existing ? SETTLE_CONTRADICTED : SETTLE_NO_RESERVATION,
                               progress_of(arena, before, now_ms)};
    /* An id that never locked anything needs a row only to count its journal's entries. */
    if (replaying.result.applied_entries + replaying.result.freed_holds == 0 ||
        (!existing && resolution->verdict != VERDICT_REPLAY))
        return (struct replay){SETTLE_UNCHANGED, progress_of(arena, before, now_ms)};
    return conclude(&replaying);
}

void replay_book(struct books *books, const struct replay *replay, const char *repair_reason)
{
    for (unsigned i = 0; i < replay->bookings->len; i++) {
        const struct booking *booking = replay->bookings->pdata[i];
        level_apply(books, levels_find(books->levels, booking->sku, booking->warehouse),
                    booking->change);
        purchase_uncount(books, booking->sku, booking->uncounted);
    }
    if (!*repair_reason)
        return;
    g_autoptr(GHashTable) noted = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < replay->bookings->len; i++) {
        const struct booking *booking = replay->bookings->pdata[i];
        struct level *level = levels_find(books->levels, booking->sku, booking->warehouse);
        if (g_hash_table_add(noted, level))
            level_apply(books, level,
                        (struct level_change){MOVEMENT_REPAIR, .happened_at_ms = books->now_ms,
                                              .order_id = booking->change.order_id,
                                              .reason = repair_reason});
    }
}
