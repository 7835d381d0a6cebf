#pragma once

/* The stock service's gauges: of its checks, and of the queues that carry them. */

#include "lib/db/db.h"
#include "lib/mq/mq.h"

typedef struct queue_watch queue_watch;

/* For the storage's monitor. */
bool gauges_measure_checks(db *db, void *unused);

/* Has a thread of its own, so that a broker which hangs does not make the service unready. */
queue_watch *queue_watch_start(const struct mq_source *broker);
/* Accepts NULL. */
void queue_watch_free(queue_watch *watch);
