#pragma once

#include <stdint.h>

/* A thread that does one piece of background work again and again. */
typedef struct ticker ticker;

struct pause {
    /* A wake does not cut this part short, so it can be a back-off. */
    int64_t least_ms;
    /* The next tick comes after this long even without a wake. */
    int64_t most_ms;
};

static inline struct pause pause_for(int64_t duration_ms)
{
    return (struct pause){duration_ms, duration_ms};
}

typedef struct pause ticker_tick(void *context);

/* The first tick comes at once. */
ticker *ticker_start(const char *name, ticker_tick *tick, void *context);
/* Asks for a tick that begins after this call. Any thread may, until `ticker_free`. */
void ticker_wake(ticker *ticker);
/* Waits for the tick in progress; no other follows. May be repeated. Accepts NULL. */
void ticker_stop(ticker *ticker);
/* Stops and frees. Accepts NULL. */
void ticker_free(ticker *ticker);
