#pragma once

/* Verifies a live system through its services, a page at a time. */

#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"
#include "services/cli/listing.h"

enum remedy { REMEDY_REPAIR, REMEDY_REPAIRED, REMEDY_BUSY, REMEDY_BARRED, REMEDY_PERSON };

struct pair;

struct audit {
    struct cli *cli;
    bool may_repair, may_skip_contradictions;
    /* From a lock to its check, and how long the worker may then take. */
    int64_t delay_ms, max_age_ms;
    /* How many have been verified, and how many faults have been reported. */
    json_int_t levels, orders, reservations, found, repaired;
    /* The damaged rows that have been reported, since a page and a second look may meet one. */
    GHashTable *damaged;
    /* How many suspects were passed over, because the order changed while it was read. */
    json_int_t changed;

    /* The rest is what `audit` and `recover` do differently. */
    bool is_recovery;
    /* Sees every pair, and says whether it is a suspect. */
    bool (*screen)(struct audit *audit, const struct pair *pair);
    /* Gets a suspect, read again. An id that it adds to `repaired` comes once more, without that
     * list. False ends the walk. */
    bool (*handle)(struct audit *audit, struct arena *arena, struct pair *pair,
                   GPtrArray *repaired);
    /* `subject` has an `order_id`, or a `sku` and a `warehouse`. */
    void (*report)(struct audit *audit, const char *kind, const json_t *subject,
                   const char *description, enum remedy remedy);
};

struct disagreement {
    /* A fixed name, for programs, and words for people. */
    const char *kind, *description;
    /* The worker's own check would cure it. Anything else is for a person to decide. */
    bool is_repairable;
};

/* Each returns false if it could not finish. */
bool audit_walk(struct audit *audit);
bool audit_levels(struct audit *audit);
bool audit_orders(struct audit *audit);

const char *audit_name_subject(struct arena *arena, const json_t *subject);

/* An order and its reservation, as they were at one moment. Either may be NULL. */
struct pair {
    const char *order_id;
    const Ls__Order *order;
    const Ls__Reservation *reservation;
    /* At or before that moment. */
    int64_t read_at_ms;
    /* When the order last changed, or 0 for as far as its own row tells. */
    int64_t changed_at_ms;
};

/* Returns NULL if they agree, or will once a check that is not late has run. */
const struct disagreement *agreement_judge(const struct audit *audit, const struct pair *pair);
/* The states and the numbers that differ, for people. */
const char *agreement_explain(struct arena *arena, const struct pair *pair);
/* How their goods differ, at any level. */
struct gap {
    bool is_different, is_open_different;
    /* Stock has seen more leave, or come back, than the order has; and the other way round. */
    bool has_stock_moved_more, has_order_moved_more;
};

struct gap agreement_measure(const struct pair *pair);
bool agreement_is_live(const Ls__Order *order);
bool agreement_is_behind(const struct audit *audit, const struct pair *pair);
bool agreement_is_overdue(const struct audit *audit, const struct pair *pair,
                          const Ls__PendingHold *hold);

/* Runs the worker's check on one order. False if a service could not be asked. */
bool repair_order(const struct audit *audit, struct arena *arena, const struct pair *pair,
                  const char *reason, enum remedy *remedy);
