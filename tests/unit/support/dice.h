#pragma once

/* Random choices that a seed repeats. */

#include <stdbool.h>

void dice_seed(unsigned seed);
/* Both ends are included. */
int dice_between(int least, int most);
bool dice_one_in(int count);
#define DICE_PICK(array) ((array)[dice_between(0, (int)(sizeof(array) / sizeof *(array)) - 1)])
