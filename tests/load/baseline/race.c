#include "tests/load/baseline/race.h"

#include "lib/base/thread.h"

struct runner {
    const struct design *design;
    struct till till;
    pthread_t thread;
    int64_t measure_us, stop_us;
    int64_t orders;
    struct histogram latency;
};

static void *sell_until_stopped(void *context)
{
    struct runner *runner = context;
    int64_t now_us = g_get_monotonic_time();
    while (now_us < runner->stop_us) {
        int64_t begun_us = now_us;
        int orders = runner->design->sell(&runner->till);
        now_us = g_get_monotonic_time();
        if (now_us >= runner->measure_us) {
            runner->orders += orders;
            histogram_add(&runner->latency, now_us - begun_us);
        }
    }
    return NULL;
}

static struct till open_till(const struct race *race, int number)
{
    return (struct till){session_open(&race->server),
                         race->design->has_two_connections ? session_open(&race->server) : NULL,
                         g_rand_new(),
                         race->baskets,
                         race->is_hot,
                         number};
}

static void close_till(struct till *till)
{
    session_close(till->orders);
    if (till->stock)
        session_close(till->stock);
    g_rand_free(till->random);
}

void race_run(const struct race *race, struct score *score)
{
    struct runner *runners = g_new0(struct runner, (size_t)race->concurrency);
    for (int i = 0; i < race->concurrency; i++)
        runners[i].till = open_till(race, i);

    int64_t measure_us = g_get_monotonic_time() + race->warm_up_ms * 1000;
    score->started_at_ms = g_get_real_time() / 1000 + race->warm_up_ms;
    for (int i = 0; i < race->concurrency; i++) {
        runners[i].design = race->design;
        runners[i].measure_us = measure_us;
        runners[i].stop_us = measure_us + race->duration_ms * 1000;
        runners[i].thread = thread_start("client", sell_until_stopped, &runners[i]);
    }
    for (int i = 0; i < race->concurrency; i++)
        pthread_join(runners[i].thread, NULL);
    score->seconds = (double)(g_get_monotonic_time() - measure_us) / G_USEC_PER_SEC;

    for (int i = 0; i < race->concurrency; i++) {
        score->orders += runners[i].orders;
        histogram_merge(&score->latency, &runners[i].latency);
        close_till(&runners[i].till);
    }
    g_free(runners);
}
