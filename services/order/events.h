#pragma once

#include "lib/db/db.h"
#include "services/order/rules/decide.h"

/* Puts the events of a list of `struct decision` in the feed and the outbox, and their reminders in
 * the outbox. Their orders must have been written. */
bool order_events_write(db *db, const GPtrArray *decisions, int64_t now_ms);
