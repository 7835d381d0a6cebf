#pragma once

/* Other ways to take an order, written straight to MariaDB. With no RPC hop and no broker,
 * each is faster than a real system of its kind. */

#include "tests/load/baseline/baskets.h"
#include "tests/load/baseline/session.h"

#include <stdint.h>

/* What one client has to work with. */
struct till {
    /* `stock` is NULL in a design with one connection. */
    session *orders, *stock;
    GRand *random;
    /* NULL for one-line orders. */
    struct baskets *baskets;
    bool is_hot;
    int number;
    int64_t serial;
};

struct design {
    const char *name;
    bool takes_baskets, has_two_connections;
    /* Returns how many orders it has committed. */
    int (*sell)(struct till *till);
};

/* NULL if there is none of that name for such orders. */
const struct design *design_find(const char *name, bool takes_baskets);
/* Replaces the databases baseline_order and baseline_stock. `baskets` may be NULL. */
void design_create_tables(session *session, const struct baskets *baskets);
void design_drop_tables(session *session);
