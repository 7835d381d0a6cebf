#include "tests/unit/support/dice.h"

#include <glib.h>

void dice_seed(unsigned seed)
{
    g_random_set_seed(seed);
}

int dice_between(int least, int most)
{
    return g_random_int_range(least, most + 1);
}

bool dice_one_in(int count)
{
    return dice_between(1, count) == 1;
}
