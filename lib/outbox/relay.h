#pragma once

/* Moves messages from an outbox to the broker, each at least once. Every replica runs one. */

#include "lib/db/db.h"
#include "lib/mq/mq.h"

typedef struct relay relay;

/* Borrows both sources. */
relay *relay_start(struct db_source *database, const struct mq_source *broker);
/* Says that something may have been committed to the outbox. Without it, a poll finds that. */
void relay_wake(relay *relay);
/* What it leaves in the outbox waits for the next relay. Accepts NULL. */
void relay_free(relay *relay);
