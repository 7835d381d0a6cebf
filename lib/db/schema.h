#pragma once

#include "lib/db/db.h"

/* Takes a schema from the version before to this one. A released migration never changes. */
struct migration {
    /* Ends with NULL. DDL cannot be rolled back, and on a cluster two replicas may migrate at
     * once. So each step must be safe to run again, even when the tables are already in use. */
    const char *const *steps;
    /* The lowest version that a program may know and still use the result. An older one does
     * not start once the migration has begun. */
    int oldest_supported;
    /* Optional: what SQL alone cannot do. It runs after the steps, and may be run again too. */
    bool (*fill)(db *db);
};

/* Version N is the result of the first N migrations. */
struct schema {
    const char *name;
    const struct migration *migrations;
    int version;
};

/* Every schema needs this table, for `db_transact`. */
#define SCHEMA_BARRIER_TABLE                                                                       \
    "CREATE TABLE IF NOT EXISTS barrier (id INT PRIMARY KEY, passes BIGINT NOT NULL) "             \
    "ENGINE=InnoDB"

/* Makes sure that a new connection may use its database, and migrates that if it is behind. */
bool schema_ensure(db *db);
