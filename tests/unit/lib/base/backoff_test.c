#include "lib/base/backoff.h"

#include "tests/unit/support/check.h"

SUITE(backoff);

Test(backoff, doubles_up_to_its_cap_and_starts_again_after_a_reset)
{
    static const int64_t steps_ms[] = {100, 200, 400, 800, 1500, 1500};
    struct backoff backoff = {.first_ms = 100, .cap_ms = 1500};
    for (int round = 0; round < 1000; round++) {
        EACH (step_ms, steps_ms) {
            int64_t pause_ms = backoff_next_ms(&backoff);
            cr_assert(backoff.current_ms == *step_ms && pause_ms >= *step_ms / 2 &&
                          pause_ms <= *step_ms,
                      "a pause of %" PRId64 " at the step %" PRId64, pause_ms, *step_ms);
        }
        backoff_reset(&backoff);
    }
}

Test(backoff, never_gives_no_pause)
{
    struct backoff backoff = {.first_ms = 1, .cap_ms = 1};
    expect_number("the smallest step", backoff_next_ms(&backoff), 1);
}
