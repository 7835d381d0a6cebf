#pragma once

/* A database in memory, so that a service's own batch steps can run without MariaDB. The linker
 * sends calls of each function that a fake_*.c names in FAKE to its __wrap_ twin there. */

#include "lib/db/db.h"
#include "services/stock/levels.h"

#define FAKE(name) __typeof__(name) __wrap_##name

struct fake_db {
    int64_t now_ms;
    bool has_conflicted;
    /* By order id: `struct order`, `struct reservation`. */
    GHashTable *orders, *reservations;
    struct levels levels;
    /* Of `Ls__Movement`, and of `struct mq_message`. */
    GPtrArray *movements, *outbox;
    /* What the running transaction has yet to write. */
    GPtrArray *pending_orders, *pending_outbox;
};

struct fake_db *fake_db_new(int64_t now_ms);

static inline struct fake_db *fake_of(const db *db)
{
    return (struct fake_db *)db;
}
