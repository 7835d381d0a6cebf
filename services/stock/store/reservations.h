#pragma once

#include "lib/db/db.h"
#include "proto/contract/page.h"
#include "services/stock/rules/reservation.h"

/* Both add each `struct reservation` that exists to `found`, by order id. The one that locks is
 * TOO_LARGE if several have more allocations together than the largest order, since others wait for
 * its transaction. */
bool store_read_reservations(db *db, struct names ids, GHashTable *found);
bool store_lock_reservations(db *db, struct names ids, bool needs_demand, GHashTable *found);
/* See `db_is_held`. */
bool store_is_reservation_held(const db *db, const char *order_id);

/* The reservations that a transaction has read, and what it has made of them. */
struct reservation_set {
    /* Each has a `struct reservation` by order id. */
    GHashTable *stored, *changed;
    /* By order id, the `struct sku_index_rows` that a new reservation is expected to need. */
    GHashTable *guessed;
};

struct reservation_set reservation_set_open(struct arena *arena);
/* As it is now, or NULL. */
const struct reservation *reservation_set_find(const struct reservation_set *set,
                                               const char *order_id);
void reservation_set_put(struct reservation_set *set, const struct reservation *changed);
/* Writes the rows that are guessed. The transaction must then write the set, which corrects them.
 */
bool store_index_guesses(db *db, const struct reservation_set *set);
/* A conflict if another transaction has inserted, or changed, one of them first. */
bool store_write_reservations(db *db, const struct reservation_set *set);

/* RESERVATION_NONE and an empty `sku` stand for any. */
bool store_list_reservations(db *db, enum reservation_state state, const char *sku,
                             bool is_oldest_first, struct page *page);
/* Every row, whatever its state, by falling id. Each is read whole, so that any damage shows. */
bool store_list_reservations_by_id(db *db, struct page *page);

struct due_check {
    const char *order_id;
    int64_t locked_at_ms, next_check_at_ms;
};

/* Locks up to `limit` reservations whose check is due, the longest overdue first. It passes over
 * those that another transaction has. */
bool store_claim_due_checks(db *db, size_t limit, struct due_check **checks, size_t *count);
bool store_postpone_checks(db *db, const struct due_check *checks, size_t count);
/* How long the most overdue check has waited, or 0. */
bool store_measure_check_lag(db *db, int64_t *lag_ms);
