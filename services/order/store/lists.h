#pragma once

/* Finding orders by anything but their id. */

#include "lib/db/db.h"
#include "proto/contract/page.h"
#include "services/order/rules/order.h"

/* Zero, or an empty text, stands for any. */
struct order_filter {
    enum order_state state;
    const char *customer_id, *warehouse;
    bool is_owing;
    int64_t created_from_ms, created_before_ms;
    bool is_oldest_first;
};

bool order_store_list(db *db, const struct order_filter *filter, struct page *page);
/* Every row, whatever its state, by falling id. */
bool order_store_list_by_id(db *db, struct page *page);

struct overdue {
    int64_t expires_at_ms;
    const char *order_id;
};

/* Unpaid orders whose time is up, the longest overdue first, from beyond `after`. */
bool order_store_find_overdue(db *db, struct overdue after, size_t limit, struct overdue **list,
                              size_t *count);
bool order_store_measure_expiry_lag(db *db, int64_t *lag_ms);
bool order_store_measure_rate(db *db, int64_t *orders_per_minute);
