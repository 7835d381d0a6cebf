#pragma once

/* The journal to and from the wire's messages. Results are in `arena`, and borrow their texts
 * unless said otherwise. */

#include "lib/base/status.h"
#include "lockstock/v1/common.pb-c.h"
#include "proto/contract/journal.h"

Ls__JournalEntry *journal_entry_to_wire(struct arena *arena, const struct journal_entry *entry);
/* Fails with INVALID_ARGUMENT. */
bool journal_validate_entry(const Ls__JournalEntry *entry, struct status *status);
struct resolution resolution_from_wire(struct arena *arena, const Ls__Resolution *message);

Ls__Progress__Hold **pending_holds_to_wire(struct arena *arena, const struct progress *progress);
/* This one copies the names, since it outlives Settle's reply. */
struct progress progress_from_wire(struct arena *arena, int64_t applied,
                                   Ls__Progress__Hold *const *holds, size_t count);
