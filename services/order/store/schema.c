#include "services/order/store/schema.h"

#include "lib/db/galera.h"
#include "lib/feed/parcels.h"
#include "lib/outbox/outbox.h"
#include "lib/runtime/recovery.h"

/* Keys are VARBINARY, since even a binary collation takes "a" and "a " for the same text. `state`
 * holds the enum's number; the blobs are described in stored.proto. */
static const char *const first_tables[] = {
    "CREATE TABLE IF NOT EXISTS orders ("
    " order_id VARBINARY(64) PRIMARY KEY,"
    " state TINYINT NOT NULL,"
    " version BIGINT NOT NULL,"
    " customer_id VARBINARY(64) NOT NULL,"
    " payment_id VARBINARY(64) NOT NULL,"
    " created_at_ms BIGINT NOT NULL,"
    " expires_at_ms BIGINT NOT NULL,"
    " paid_at_ms BIGINT NOT NULL,"
    " shipped_at_ms BIGINT NOT NULL,"
    " closed_at_ms BIGINT NOT NULL,"
    " close_reason BLOB NOT NULL,"
    " content MEDIUMBLOB NOT NULL,"
    " allocations MEDIUMBLOB NOT NULL,"
    " KEY by_state (state, created_at_ms),"
    " KEY by_customer (customer_id, state, created_at_ms),"
    " KEY by_expiry (state, expires_at_ms)"
    ") ENGINE=InnoDB",
    OUTBOX_TABLE,
    SCHEMA_BARRIER_TABLE,
    NULL,
};

/* The rows of version 1 stay as they are: they are plain orders, with an empty `life`. */
static const char *const second_tables[] = {
    /* With the new name, a program of version 1 that is still connected can touch no order. */
    "ALTER TABLE orders CHANGE COLUMN IF EXISTS shipped_at_ms last_shipped_at_ms BIGINT NOT NULL",
    "ALTER TABLE orders"
    " ADD COLUMN IF NOT EXISTS close_change_id VARBINARY(64) NOT NULL DEFAULT '',"
    " ADD COLUMN IF NOT EXISTS shipped_by VARBINARY(64) NOT NULL DEFAULT '',"
    " ADD COLUMN IF NOT EXISTS revision BIGINT NOT NULL DEFAULT 0,"
    /* It is PAID or SHIPPED, and owing. */
    " ADD COLUMN IF NOT EXISTS has_debt BOOL NOT NULL DEFAULT 0,"
    " ADD COLUMN IF NOT EXISTS has_journal BOOL NOT NULL DEFAULT 0,"
    " ADD COLUMN IF NOT EXISTS journal_length BIGINT NOT NULL DEFAULT 0,"
    " ADD COLUMN IF NOT EXISTS life MEDIUMBLOB NOT NULL DEFAULT ''",
    "ALTER TABLE orders DROP KEY IF EXISTS by_state, DROP KEY IF EXISTS by_customer",
    "ALTER TABLE orders ADD KEY IF NOT EXISTS of_state (state, has_debt, created_at_ms)",
    /* Without the state, so that no change of an order moves its entry. */
    "ALTER TABLE orders ADD KEY IF NOT EXISTS of_customer (customer_id, created_at_ms)",

    /* An entry is owed, and has a time for its next reminder, until stock has applied it. */
    "CREATE TABLE IF NOT EXISTS journal ("
    " order_id VARBINARY(64) NOT NULL,"
    " number BIGINT NOT NULL,"
    " written_at_ms BIGINT NOT NULL,"
    " remind_at_ms BIGINT,"
    " entry MEDIUMBLOB NOT NULL,"
    " PRIMARY KEY (order_id, number),"
    " KEY owed (remind_at_ms, written_at_ms)"
    ") ENGINE=InnoDB",

    "CREATE TABLE IF NOT EXISTS details ("
    " order_id VARBINARY(64) NOT NULL,"
    " version BIGINT NOT NULL,"
    " detail MEDIUMBLOB NOT NULL,"
    " PRIMARY KEY (order_id, version)"
    ") ENGINE=InnoDB",

    "CREATE TABLE IF NOT EXISTS stock_clock (id INT PRIMARY KEY, offset_ms BIGINT NOT NULL) "
    "ENGINE=InnoDB",
    "INSERT IGNORE INTO stock_clock VALUES (1, 0)",
    RECOVERY_TABLE,
    FEED_TABLES,
    OUTBOX_REFUSALS,
    GALERA_TABLES,
    NULL,
};

static const struct migration migrations[] = {
    {first_tables, .oldest_supported = 1},
    {second_tables, .oldest_supported = 2},
};

const struct schema order_schema = {"order", migrations, G_N_ELEMENTS(migrations)};
