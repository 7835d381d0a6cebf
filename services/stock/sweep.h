#pragma once

/* Reminds the worker again of every lock that stays, so that no stock depends on the broker having
 * kept a message. Every replica runs one. */

#include "lib/runtime/storage.h"

typedef struct sweep sweep;

sweep *sweep_start(struct storage *storage, int64_t recheck_ms);
/* Accepts NULL. */
void sweep_free(sweep *sweep);
