#include "services/stock/store/schema.h"

#include "lib/db/galera.h"
#include "lib/feed/parcels.h"
#include "lib/outbox/outbox.h"
#include "lib/runtime/recovery.h"
#include "services/stock/store/warehouses.h"

/* Keys are VARBINARY, since even a binary collation takes "a" and "a " for the same text. `state`
 * and `kind` hold an enum's number; the blobs are described in stored.proto. */
static const char *const first_tables[] = {
    "CREATE TABLE IF NOT EXISTS levels ("
    " sku VARBINARY(128) NOT NULL,"
    " warehouse VARBINARY(64) NOT NULL,"
    " on_hand BIGINT NOT NULL,"
    " locked BIGINT NOT NULL CHECK (locked >= 0),"
    " counted_at_ms BIGINT NOT NULL,"
    " PRIMARY KEY (sku, warehouse)"
    ") ENGINE=InnoDB",

    "CREATE TABLE IF NOT EXISTS reservations ("
    " order_id VARBINARY(64) PRIMARY KEY,"
    " state TINYINT NOT NULL,"
    " locked_at_ms BIGINT NOT NULL,"
    " settled_at_ms BIGINT NOT NULL,"
    " next_check_at_ms BIGINT,"
    " demand MEDIUMBLOB NOT NULL,"
    " allocations MEDIUMBLOB NOT NULL,"
    " KEY by_state (state, locked_at_ms),"
    " KEY by_check (next_check_at_ms)"
    ") ENGINE=InnoDB",

    /* The reservations' allocations again, as an index by SKU. `quantity` is what a LOCKED one
       holds. */
    "CREATE TABLE IF NOT EXISTS allocations ("
    " sku VARBINARY(128) NOT NULL,"
    " state TINYINT NOT NULL,"
    " locked_at_ms BIGINT NOT NULL,"
    " order_id VARBINARY(64) NOT NULL,"
    " warehouse VARBINARY(64) NOT NULL,"
    " quantity BIGINT NOT NULL,"
    " PRIMARY KEY (sku, state, locked_at_ms, order_id, warehouse)"
    ") ENGINE=InnoDB",

    "CREATE TABLE IF NOT EXISTS movements ("
    " id BIGINT AUTO_INCREMENT PRIMARY KEY,"
    " sku VARBINARY(128) NOT NULL,"
    " warehouse VARBINARY(64) NOT NULL,"
    " kind TINYINT NOT NULL,"
    " quantity BIGINT NOT NULL,"
    " delta BIGINT NOT NULL,"
    " on_hand BIGINT NOT NULL,"
    " order_id VARBINARY(64) NOT NULL,"
    " change_id VARBINARY(64) NOT NULL,"
    " reason BLOB NOT NULL,"
    " happened_at_ms BIGINT NOT NULL,"
    " recorded_at_ms BIGINT NOT NULL,"
    " KEY by_arrival (sku, id),"
    /* It has all that a sum needs, since fetching each row would take several times as long. */
    " KEY by_time (sku, happened_at_ms, id, warehouse, kind, quantity)"
    ") ENGINE=InnoDB",

    /* The writes with a `change_id` that are done, each with a hash of its request. */
    "CREATE TABLE IF NOT EXISTS changes ("
    " change_id VARBINARY(64) PRIMARY KEY,"
    " fingerprint BINARY(32) NOT NULL,"
    " recorded_at_ms BIGINT NOT NULL"
    ") ENGINE=InnoDB",

    OUTBOX_TABLE,
    SCHEMA_BARRIER_TABLE,
    NULL,
};

/* The reservations of version 1 stay as they are: they are plain ones, with an empty `life`. */
static const char *const second_tables[] = {
    /* With the new names, a program of version 1 that is still connected can neither touch a
     * reservation nor add up a history, in which it would miss the returns. */
    "ALTER TABLE movements RENAME KEY IF EXISTS by_time TO by_date",
    "ALTER TABLE reservations CHANGE COLUMN IF EXISTS settled_at_ms ended_at_ms BIGINT NOT NULL",
    "ALTER TABLE reservations"
    " ADD COLUMN IF NOT EXISTS revision BIGINT NOT NULL DEFAULT 0,"
    " ADD COLUMN IF NOT EXISTS life MEDIUMBLOB NOT NULL DEFAULT ''",

    "ALTER TABLE movements"
    " ADD COLUMN IF NOT EXISTS counterpart VARBINARY(64) NOT NULL DEFAULT '',"
    " ADD COLUMN IF NOT EXISTS actor VARBINARY(64) NOT NULL DEFAULT ''",
    "ALTER TABLE levels"
    " ADD COLUMN IF NOT EXISTS terms VARBINARY(128) NOT NULL DEFAULT '',"
    " ADD COLUMN IF NOT EXISTS is_removed BOOL NOT NULL DEFAULT 0,"
    " ADD COLUMN IF NOT EXISTS concern TINYINT NOT NULL DEFAULT 0",
    "UPDATE levels SET concern = 2 WHERE locked > on_hand AND terms = ''",
    "ALTER TABLE levels ADD KEY IF NOT EXISTS by_warehouse (warehouse, is_removed, sku),"
    " ADD KEY IF NOT EXISTS by_concern (concern, sku, warehouse)",

    /* `since_ms` names the limit that `units` count against. */
    "CREATE TABLE IF NOT EXISTS purchases ("
    " sku VARBINARY(128) NOT NULL,"
    " customer_id VARBINARY(64) NOT NULL,"
    " since_ms BIGINT NOT NULL,"
    " units BIGINT NOT NULL,"
    " PRIMARY KEY (sku, customer_id)"
    ") ENGINE=InnoDB",

    "CREATE TABLE IF NOT EXISTS warehouses ("
    " warehouse VARBINARY(64) PRIMARY KEY,"
    " likeness VARBINARY(1024) NOT NULL DEFAULT '',"
    " is_set BOOL NOT NULL DEFAULT 0,"
    " not_for_sale BOOL NOT NULL DEFAULT 0,"
    " priority BIGINT NOT NULL DEFAULT 0,"
    /* While its levels have yet to be told that it has gone off sale, or on: the last that has. */
    " told_up_to VARBINARY(128),"
    " KEY by_likeness (likeness)"
    ") ENGINE=InnoDB",
    "INSERT IGNORE INTO warehouses (warehouse) SELECT DISTINCT warehouse FROM levels",

    "CREATE TABLE IF NOT EXISTS heartbeats ("
    " name VARBINARY(64) PRIMARY KEY,"
    " seen_at_ms BIGINT NOT NULL"
    ") ENGINE=InnoDB",
    RECOVERY_TABLE,
    FEED_TABLES,
    OUTBOX_REFUSALS,
    GALERA_TABLES,
    NULL,
};

static const struct migration migrations[] = {
    {first_tables, .oldest_supported = 1},
    {second_tables, .oldest_supported = 2, .fill = store_fill_likenesses},
};

const struct schema stock_schema = {"stock", migrations, G_N_ELEMENTS(migrations)};
