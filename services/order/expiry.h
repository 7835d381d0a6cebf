#pragma once

/* Expires unpaid orders when their time is up. Every replica runs one. */

#include "lib/runtime/storage.h"

typedef struct expiry expiry;

expiry *expiry_start(struct storage *storage);
/* Accepts NULL. */
void expiry_free(expiry *expiry);

/* For the storage's monitor: sets the gauge of how far expiry is behind. */
bool expiry_measure(db *db, void *unused);
