#pragma once

/* Which kinds of step have happened, over all seeds. A run that misses one has proved too little.
 */

#include <stdbool.h>

void tally(const char *subject, const char *outcome);
/* Prints how often each kind has happened, and returns whether all have. */
bool tally_report(void);
