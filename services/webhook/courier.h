#pragma once

/* A thread that carries one feed to the receiver, one post at a time. */

#include "lib/http/poster.h"
#include "lib/rpc/client.h"

typedef struct courier courier;

struct courier_config {
    /* For logs and metrics. */
    const char *feed;
    /* Of the bookmark. */
    const char *name;
    int64_t timeout_ms;
    /* Both are for this courier alone, which cancels their calls. */
    rpc_client *service;
    poster *poster;
};

courier *courier_start(const struct courier_config *config);
/* Whether it can use its service. The receiver has no part in this. */
bool courier_is_in_touch(const courier *courier);
/* Begins the shutdown, in which a post that is under way gets a moment to end. */
void courier_stop(courier *courier);
/* After `courier_stop`: waits until the place is stored and the bookmark released. */
void courier_free(courier *courier);
