#include "lib/base/ticker.h"

#include "lib/base/clock.h"
#include "lib/base/thread.h"

struct ticker {
    ticker_tick *tick;
    void *context;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    bool is_woken, is_wakeable, is_stopped;
};

static void rest(ticker *ticker, struct pause pause)
{
    int64_t now_ms = clock_now_ms();
    while (!ticker->is_stopped && pause.least_ms > 0 &&
           condition_wait_until(&ticker->changed, &ticker->mutex, now_ms + pause.least_ms))
        continue;
    ticker->is_wakeable = true;
    while (!ticker->is_stopped && !ticker->is_woken && pause.most_ms > pause.least_ms &&
           condition_wait_until(&ticker->changed, &ticker->mutex, now_ms + pause.most_ms))
        continue;
    ticker->is_wakeable = false;
}

static void *run(void *context)
{
    ticker *ticker = context;
    pthread_mutex_lock(&ticker->mutex);
    while (!ticker->is_stopped) {
        ticker->is_woken = false;
        pthread_mutex_unlock(&ticker->mutex);
        struct pause pause = ticker->tick(ticker->context);
        pthread_mutex_lock(&ticker->mutex);
        rest(ticker, pause);
    }
    pthread_mutex_unlock(&ticker->mutex);
    return NULL;
}

ticker *ticker_start(const char *name, ticker_tick *tick, void *context)
{
    ticker *ticker = g_new(struct ticker, 1);
    *ticker = (struct ticker){.tick = tick, .context = context};
    pthread_mutex_init(&ticker->mutex, NULL);
    condition_init(&ticker->changed);
    ticker->thread = thread_start(name, run, ticker);
    return ticker;
}

void ticker_wake(ticker *ticker)
{
    pthread_mutex_lock(&ticker->mutex);
    if (!ticker->is_woken && ticker->is_wakeable)
        pthread_cond_signal(&ticker->changed);
    ticker->is_woken = true;
    pthread_mutex_unlock(&ticker->mutex);
}

void ticker_stop(ticker *ticker)
{
    if (!ticker)
        return;
    pthread_mutex_lock(&ticker->mutex);
    bool was_stopped = ticker->is_stopped;
    ticker->is_stopped = true;
    pthread_cond_signal(&ticker->changed);
    pthread_mutex_unlock(&ticker->mutex);
    if (!was_stopped)
        pthread_join(ticker->thread, NULL);
}

void ticker_free(ticker *ticker)
{
    if (!ticker)
        return;
    ticker_stop(ticker);
    pthread_cond_destroy(&ticker->changed);
    pthread_mutex_destroy(&ticker->mutex);
    g_free(ticker);
}
