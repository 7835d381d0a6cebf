#pragma once

/* A recovery is the audit's walk, with its own judgement of what that finds. */

#include "services/cli/recover/plan.h"

struct recover {
    struct audit audit;
    const char *name;
    /* The order of --trust, or empty; and whether stock has been made to follow it. */
    const char *trusted_id;
    bool has_trusted;
    /* When stock was closed, by the clock that dates its counts. */
    int64_t closed_at_ms;
    /* What has been found, as the command's JSON has it, and how many of those block. */
    json_t *cases;
    json_int_t blocking;
    /* For the end: the ids of orders that would expire before `grace_end_ms`; and a Statement for
     * each order that is to be cancelled. */
    int64_t grace_end_ms;
    json_t *unpaid_ids, *voided;
};

/* actions.c. Each returns false if a service could not be asked. */

/* Carries out ACTION_RESTATE or ACTION_REPLAY. Only a second look tells whether that worked. */
bool recover_apply(struct recover *recover, struct arena *arena, const struct pair *pair,
                   const struct plan *plan);
void recover_note_voided(struct recover *recover, const struct pair *pair);
/* Cancels and extends the orders that have waited for the end. */
bool recover_end_orders(struct recover *recover);

/* report.c */

/* `subject` has an `order_id`, or a `sku` and a `warehouse`. */
void recover_add_case(struct recover *recover, const json_t *subject, const struct plan *plan,
                      bool is_applied);
void recover_view(struct cli *cli, const json_t *report);
