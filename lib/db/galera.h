#pragma once

/* What a Galera cluster needs beyond a single server. On any other, all but the proof do nothing.
 *
 * A row lock holds on one node only, so one node at a time has the *turn* to write. Each
 * transaction proves its node's turn by writing a row of `barrier`, and a node that takes the turn
 * writes all of them. Galera never commits both, so whatever commits has met no other node's
 * writes. */

#include "lib/db/db.h"

/* For a schema's migration, after the barrier's table. */
#define GALERA_TABLES                                                                              \
    "ALTER TABLE barrier ADD COLUMN IF NOT EXISTS turn BIGINT NOT NULL DEFAULT 0",                 \
        "CREATE TABLE IF NOT EXISTS writer (id INT PRIMARY KEY, turn BIGINT NOT NULL,"             \
        " node VARBINARY(64) NOT NULL) ENGINE=InnoDB",                                             \
        "INSERT IGNORE INTO writer VALUES (1, 0, '')"

/* For a new connection: notices a cluster, and has each read wait for all earlier commits. */
bool galera_prepare(db *db);
/* Sets `*fault` if the node cannot serve, and otherwise counts the nodes into `db->source`. */
bool galera_inspect(db *db, const char **fault);
/* Before a transaction. It may wait a moment for another node. */
bool galera_take_turn(db *db);
/* At the end of a transaction. If the turn has moved on, this is a conflict. */
bool galera_prove_turn(db *db);
/* Ends a connection from before this process began to lose turns. A proxy leaves old ones where
 * they are, and sends a new one to the node that it prefers now, so all end up there. */
void galera_follow_writer(db *db);
