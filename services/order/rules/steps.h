#pragma once

/* What the files of this folder share. A `require_` function that returns false has settled the
 * decision: it has set a refusal or a need, or has found a repeat. */

#include "services/order/rules/decide.h"

/* The commands that have a file of their own. The order has a row. */
void decide_pay(struct decision *decision);
void decide_amend(struct decision *decision);
void decide_ship(struct decision *decision);
void decide_return(struct decision *decision);

/* record.c: versions and the journal. */

/* The only place where a state or a version changes. `version` needs only its first group of
 * fields, and its texts may be NULL. */
void record_version(struct decision *decision, enum order_state state, struct order_version version,
                    const struct detail *detail);
/* From now on the order stores its journal, and each check of it goes on to stock. This must come
 * before any change that a plain order cannot have, and be durable before a hold is locked. */
void record_journal_start(struct decision *decision);
/* Gives the entry its number. */
void record_entry(struct decision *decision, struct journal_entry entry);
/* Has stock deduct or release all that is open. It comes before the allocations show that. */
void record_rest(struct decision *decision, enum verdict rest, int64_t at_ms);

/* A repeat of a change that has a `change_id` is answered from its record. */
bool require_new_change(struct decision *decision);
bool require_room_for_change(struct decision *decision);
/* Refuses a void order with ORDER_EXPIRED or ORDER_CLOSED. `advice` ends the message. */
bool require_not_void(struct decision *decision, const char *advice);
/* Refuses with `reason`, unless the order has as much left of each SKU as `wanted` asks for. `left`
 * has a number for each of its lines, and `what` says what those units are. */
bool require_enough(struct decision *decision, struct lines wanted, const int64_t *left,
                    const char *reason, const char *what);

/* growth.c: holds, the hook, and the refusals that must last. */

/* Asks for a lock on the stocked ones of `lines`, unless there are none or it is there. */
bool require_lock(struct decision *decision, const char *hold, struct lines lines,
                  const struct content *submitted);
/* Makes `trial`, which has the change, the decision; unless the hook must see it first. */
void adopt_if_approved(struct decision *decision, const struct decision *trial);
/* NULL if there is none by that name. */
const struct order_refusal *find_refusal(const struct order *order, const char *name);
void repeat_refusal(struct decision *decision, const struct order_refusal *refusal);
void record_refusal(struct decision *decision, const char *name, struct bytes fingerprint,
                    const struct status *cause);
/* Whether it has no room to record another refusal. It then never grows, revives or comes to owe
 * more, so that each refusal lasts without a record. */
bool order_is_frozen(const struct order *order);
bool order_has_taken(const struct order *order, const char *hold);
/* The fence on holds: fills `refused_holds`. */
void judge_holds(struct decision *decision, const struct progress *progress);
