#include "lib/base/burst.h"

#include "tests/unit/support/check.h"

SUITE(burst);

static const char *handed;

static void note(void *target, GQueue links)
{
    handed = text_of("%s%s:", handed, (const char *)target);
    for (const GList *link = links.head; link; link = link->next)
        handed = text_of("%s%s", handed, (const char *)link->data);
    handed = text_of("%s ", handed);
}

static void add(burst_handover *hand_over, const char *target, const char *item)
{
    burst_add(hand_over, (void *)target,
              arena_copy(&scratch, &(GList){(void *)item}, sizeof(GList)));
}

static const char a[] = "a";
static const char b[] = "b";

static void pass_on(void *target, GQueue links)
{
    for (GList *link = NULL; (link = g_queue_pop_head_link(&links));)
        burst_add(note, target, link);
}

Test(burst, hands_over_at_once_outside_one)
{
    handed = "";
    add(note, a, "1");
    expect_text("alone", handed, "a:1 ");
}

Test(burst, gathers_for_each_target_until_the_outermost_ends)
{
    handed = "";
    burst_begin();
    add(pass_on, b, "0");
    add(note, a, "1");
    burst_begin();
    add(note, b, "2");
    add(note, a, "3");
    burst_end();
    expect_text("inside", handed, "");
    burst_end();
    expect_text("after", handed, "a:13 b:20 ");
}

Test(burst, loses_nothing_with_more_targets_than_it_has_piles)
{
    const char *expected = handed = "";
    burst_begin();
    for (int i = 0; i < 100; i++) {
        add(note, text_of("%d", i), "x");
        expected = text_of("%s%d:x ", expected, i);
    }
    burst_end();
    expect_text("all", handed, expected);
}
