#pragma once

/* The one way that orders change: load, decide each command in turn, write, announce. */

#include "lib/batch/lane.h"
#include "services/order/rules.h"

struct ledger_entry {
    const struct command *command;
    /* The order as this command left it, and NULL or the refusal. */
    Ls__Order order;
    const struct status *refusal;
};

/* Inside a transaction. The entries' results are in `db_arena`. */
bool ledger_apply(db *db, struct ledger_entry *entries, size_t count);

/* A step for calls whose `work` is a `struct command`, and whose reply is the order. */
bool ledger_step(struct batch *batch);
