#pragma once

/* Checks a live system through its services, a page at a time. */

#include "lib/rpc/client.h"

enum remedy { REMEDY_REPAIR, REMEDY_REPAIRED, REMEDY_PERSON };

struct finding {
    const char *kind, *description;
    /* An order, or a level. The rest is empty. */
    const char *order_id, *sku, *warehouse;
    enum remedy remedy;
};

struct audit {
    rpc_client *order, *stock;
    int64_t timeout_ms, delay_ms, max_age_ms;
    bool may_repair;
    /* Called as each fault is found. The finding lasts for the call. */
    void (*report)(struct audit *audit, const struct finding *finding);
    void *context;
    /* How many have been checked. */
    size_t levels, orders, reservations;
    /* The damaged rows that have been reported, since both passes may meet one. */
    struct arena arena;
    GHashTable *damaged;
};

/* Each returns false if it could not finish. Levels go first: a wrong one can make a Settle fail.
 */
bool audit_levels(struct audit *audit, struct status *status);
bool audit_orders(struct audit *audit, struct status *status);
/* Finds the reservations that have no order, which `audit_orders` cannot see. */
bool audit_reservations(struct audit *audit, struct status *status);

/* Checks the page that `token` names, and replaces the token with the next. */
typedef bool audit_page(struct audit *audit, struct arena *arena, GString *token,
                        struct status *status);
/* Checks every page, each in an arena of its own. */
bool audit_walk(struct audit *audit, audit_page *check, struct status *status);
