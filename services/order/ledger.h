#pragma once

/* The one way that orders change: load, decide each command in turn, write, announce. */

#include "lib/db/db.h"
#include "services/order/rules/decide.h"

struct ledger_entry {
    struct command command;
    /* Its id was just seen to have no row, and the command will insert one. */
    bool is_new;
    /* NULL if nothing has been decided: another transaction holds the row, or the order is large.
     */
    const struct decision *decision;
    bool is_large;
};

struct ledger_options {
    /* From a journal entry to its second reminder. */
    int64_t remind_ms;
    /* Does not read the ids that are new. If one has a row by now, its insert is a conflict. */
    bool trusts_new_ids;
    bool skips_large_orders;
};

/* Inside a transaction. The decisions are in `db_arena`. */
bool ledger_apply(db *db, struct ledger_options options, struct ledger_entry *entries,
                  size_t count);
