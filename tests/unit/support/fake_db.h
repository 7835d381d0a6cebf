#pragma once

/* A database in memory, so that the real steps and the real transaction runner work without
 * MariaDB. The linker sends calls of each function that a fake_*.c names in FAKE to its __wrap_
 * twin there. */

#include "lib/db/query.h"
#include "services/stock/rules/levels.h"

#define FAKE(name) __typeof__(name) __wrap_##name

struct fake_db {
    struct db_source source;
    db *db;
    int64_t now_ms;
    /* The connects and statements so far, each by its first word, and any list of ids. */
    const char *log;
    /* The next `failures` statements that begin with `failing` get this MariaDB error. */
    const char *failing;
    unsigned error;
    int failures;
    /* Optional: sees each statement that succeeds. */
    void (*on_statement)(const char *sql);
    /* What the next SELECT gives. */
    struct db_rows rows;

    /* By order id: `struct order`, `struct reservation`. */
    GHashTable *orders, *reservations;
    /* A set of the order ids and SKUs whose rows are held. */
    GHashTable *held;
    struct levels levels;
    /* `struct limit` by SKU, and `struct purchase` by "SKU CUSTOMER". */
    GHashTable *limits, *purchases;
    /* Of `struct movement`, of `struct journal_entry`, and of `struct mq_message`. */
    GPtrArray *movements, *journal, *outbox;
    /* The feed, of its service's event message. */
    GPtrArray *events;
    /* What the running transaction has yet to write. */
    GPtrArray *pending_orders, *pending_outbox;
};

/* Each test is a process of its own. */
extern struct fake_db fake;

/* Empties it, until `scratch_clear`. */
void fake_db_reset(int64_t now_ms);
