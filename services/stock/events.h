#pragma once

#include "lib/db/db.h"
#include "services/stock/rules/levels.h"

/* Writes the books, and an event to the feed and the outbox for each line that a level has crossed.
 */
bool books_close(db *db, const struct books *books);
