#pragma once

/* Expires unpaid orders when their time is up. Every replica runs one. */

#include "lib/runtime/storage.h"

typedef struct expiry expiry;

expiry *expiry_start(struct storage *storage);
/* Accepts NULL. */
void expiry_free(expiry *expiry);
