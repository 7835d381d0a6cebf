#pragma once

/* Other ways to take a one-line order, written straight to MariaDB. With no RPC hop and no broker,
 * each is faster than a real system of its kind. */

#include "tests/load/baseline/session.h"

#include <stdint.h>

/* What one client has to work with. */
struct till {
    /* `stock` is NULL in a design with one connection. */
    session *orders, *stock;
    GRand *random;
    bool is_hot;
    int number;
    int64_t serial;
};

struct design {
    const char *name;
    bool has_two_connections;
    /* Returns how many orders it has committed. */
    int (*sell)(struct till *till);
};

/* NULL if there is none of that name. */
const struct design *design_find(const char *name);
/* Replaces the databases baseline_order and baseline_stock. */
void design_create_tables(session *session);
void design_drop_tables(session *session);
