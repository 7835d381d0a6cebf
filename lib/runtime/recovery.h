#pragma once

/* Keeps a service closed while a database that has lost data is put right.
 *
 * That the service is open is believed for a few seconds, and the monitor renews that, so a call
 * costs no trip to the database. Anything else is read each time. */

#include "lib/batch/desk.h"
#include "lib/runtime/settings.h"

enum { RECOVERY_TRUST_MS = 3000 };

/* A row stays when its recovery has ended, so that the setting which names it closes nothing more.
 */
#define RECOVERY_TABLE                                                                             \
    "CREATE TABLE IF NOT EXISTS recoveries (name VARBINARY(64) PRIMARY KEY,"                       \
    " closed_at_ms BIGINT NOT NULL, is_finished BOOL NOT NULL) ENGINE=InnoDB"

/* A name that the database has not seen closes the service. */
struct setting recovery_setting(void);

struct recovery {
    /* In `db_arena`. Empty if the service is open. */
    const char *name;
    int64_t closed_at_ms;
};

bool recovery_read(db *db, struct recovery *recovery);
/* For a chore, which must rest while the service is closed. */
bool recovery_is_open(db *db, bool *is_open);
/* For the monitor: stores the setting's name, renews the belief, and sets the gauge. */
bool recovery_measure(db *db);

/* Takes over a call. An open service takes only ordinary calls, and a closed one only those that
 * are part of the recovery: these go on to `next`, perhaps by way of the reading desk. */
typedef void recovery_next(void *context, struct rpc_call *call);
void recovery_admit(desk *reading, struct rpc_call *call, bool is_recovery, recovery_next *next,
                    void *context);

/* Takes over a call of Recover. */
void recovery_take_call(desk *writing, struct rpc_call *call);
