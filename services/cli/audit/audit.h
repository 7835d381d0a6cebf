#pragma once

/* Verifies a live system through its services, a page at a time. */

#include "services/cli/listing.h"

struct audit {
    struct cli *cli;
    bool may_repair, may_skip_contradictions;
    /* From a lock to its check, and how long the worker may then take. */
    int64_t delay_ms, max_age_ms;
    /* How many have been verified, and how many faults have been reported. */
    json_int_t levels, orders, reservations, found, repaired;
    /* The damaged rows that have been reported, since both passes may meet one. */
    GHashTable *damaged;
};

enum remedy { REMEDY_REPAIR, REMEDY_REPAIRED, REMEDY_BUSY, REMEDY_BARRED, REMEDY_PERSON };

struct disagreement {
    /* A fixed name, for programs, and words for people. */
    const char *kind, *description;
    /* The worker's own check would cure it. Anything else is for a person to decide. */
    bool is_repairable;
};

/* Each returns false if it could not finish. */
bool audit_levels(struct audit *audit);
bool audit_orders(struct audit *audit);

/* `subject` has an `order_id`, or a `sku` and a `warehouse`. */
void audit_report(struct audit *audit, const char *kind, const json_t *subject,
                  const char *description, enum remedy remedy);

/* An order and its reservation, as they were at one moment. Either may be null. */
struct pair {
    const char *order_id;
    const json_t *order, *reservation;
    /* At or before that moment. */
    int64_t read_at_ms;
    /* When the order last changed, or 0 for as far as its own row tells. */
    int64_t changed_at_ms;
};

/* Returns NULL if they agree, or will once a check that is not late has run. */
const struct disagreement *agreement_judge(const struct audit *audit, const struct pair *pair);
/* The states and the numbers that differ, for people. */
const char *agreement_explain(struct arena *arena, const struct pair *pair);
bool agreement_is_behind(const struct audit *audit, const struct pair *pair);
bool agreement_is_overdue(const struct audit *audit, const struct pair *pair, const json_t *hold);

/* Runs the worker's check on one order. False if a service could not be asked. */
bool repair_order(const struct audit *audit, struct arena *arena, const struct pair *pair,
                  const char *reason, enum remedy *remedy);
