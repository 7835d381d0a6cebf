#include "lib/base/ticker.h"

#include "lib/base/clock.h"
#include "tests/unit/support/check.h"

#include <semaphore.h>

SUITE(ticker);

/* Each tick announces itself, and then waits until the test lets it end. Pauses last a day, so a
 * tick or a stop that wrongly waits for one hangs. */
struct probe {
    struct pause pause;
    sem_t began, may_end;
    int ticks;
};

static struct pause tick(void *context)
{
    struct probe *probe = context;
    sem_post(&probe->began);
    sem_wait(&probe->may_end);
    probe->ticks++;
    return probe->pause;
}

/* Returns once the first tick has begun. */
static ticker *start(struct probe *probe, struct pause pause, unsigned free_ticks)
{
    *probe = (struct probe){pause};
    sem_init(&probe->began, 0, 0);
    sem_init(&probe->may_end, 0, free_ticks);
    ticker *ticker = ticker_start("test", tick, probe);
    sem_wait(&probe->began);
    return ticker;
}

Test(ticker, ticks_once_for_each_wake)
{
    struct probe probe;
    ticker *ticker = start(&probe, (struct pause){0, DAY_MS}, 1000);
    for (int i = 0; i < 100; i++) {
        ticker_wake(ticker);
        sem_wait(&probe.began);
    }
    ticker_free(ticker);
    expect_number("ticks", probe.ticks, 101);
}

Test(ticker, answers_wakes_during_a_tick_with_one_more)
{
    struct probe probe;
    ticker *ticker = start(&probe, (struct pause){0, DAY_MS}, 0);
    ticker_wake(ticker);
    ticker_wake(ticker);
    for (int i = 0; i < 3; i++)
        sem_post(&probe.may_end);
    sem_wait(&probe.began);
    ticker_free(ticker);
    expect_number("ticks", probe.ticks, 2);
}

Test(ticker, ticks_again_without_a_wake)
{
    struct probe probe;
    ticker *ticker = start(&probe, (struct pause){1, 2}, INT_MAX);
    sem_wait(&probe.began);
    sem_wait(&probe.began);
    ticker_free(ticker);
    cr_expect(probe.ticks >= 3);
}

Test(ticker, stops_during_a_back_off_and_may_be_stopped_again)
{
    struct probe probe;
    ticker *ticker = start(&probe, pause_for(DAY_MS), 1000);
    ticker_wake(ticker);
    ticker_stop(ticker);
    ticker_wake(ticker);
    ticker_stop(ticker);
    ticker_free(ticker);
    ticker_free(NULL);
    expect_number("ticks", probe.ticks, 1);
}
