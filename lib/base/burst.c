#include "lib/base/burst.h"

#include <string.h>

enum { MAX_PILES = 32 };

struct pile {
    burst_handover *hand_over;
    void *target;
    GQueue links;
};

static _Thread_local struct {
    int depth;
    size_t count;
    struct pile piles[MAX_PILES];
} burst;

void burst_begin(void)
{
    burst.depth++;
}

/* A handover may add more. */
static void hand_over_oldest(void)
{
    struct pile oldest = burst.piles[0];
    memmove(burst.piles, burst.piles + 1, --burst.count * sizeof oldest);
    oldest.hand_over(oldest.target, oldest.links);
}

void burst_end(void)
{
    g_assert(burst.depth > 0);
    while (burst.depth == 1 && burst.count > 0)
        hand_over_oldest();
    burst.depth--;
}

void burst_add(burst_handover *hand_over, void *target, GList *link)
{
    burst_begin();
    while (burst.count == MAX_PILES)
        hand_over_oldest();
    struct pile *pile = burst.piles;
    while (pile < burst.piles + burst.count &&
           (pile->hand_over != hand_over || pile->target != target))
        pile++;
    if (pile == burst.piles + burst.count)
        burst.piles[burst.count++] = (struct pile){hand_over, target};
    g_queue_push_tail_link(&pile->links, link);
    burst_end();
}
