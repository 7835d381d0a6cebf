#pragma once

#include "lib/outbox/outbox.h"
#include "lockstock/v1/order.pb-c.h"

/* Adds the messages that announce `changes`, a list of `Ls__Order` as each was after its change:
 * the shop's events, and reminders for the orders that became final. */
void order_events_announce(struct outbox *outbox, struct arena *arena, const GPtrArray *changes);
