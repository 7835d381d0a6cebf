#pragma once

/* Which kinds of step have happened, over all seeds. A run that misses one has proved too little.
 */

#include <stdbool.h>

void tally(const char *subject, const char *outcome);
/* Prints each kind that has never happened, and returns whether there is none. */
bool tally_is_complete(void);
