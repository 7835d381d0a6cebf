#include "services/order/store/clock.h"

#include "lib/db/query.h"

bool order_store_read_clock_offset(db *db, int64_t *offset_ms)
{
    return db_select_number(db, offset_ms, "SELECT MAX(offset_ms) FROM stock_clock", DB_NO_ARGS);
}

bool order_store_bound_clock_offset(db *db, int64_t least_ms, int64_t most_ms)
{
    return db_execute(db, "UPDATE stock_clock SET offset_ms = LEAST(GREATEST(offset_ms, ?), ?)",
                      DB_ARGS(DB_INT(least_ms), DB_INT(most_ms)));
}
