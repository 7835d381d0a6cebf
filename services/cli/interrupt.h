#pragma once

#include <stdbool.h>

/* From now on the first SIGINT or SIGTERM only asks the run to end, and a second one kills it. */
void interrupt_catch(void);
bool interrupt_has_come(void);
