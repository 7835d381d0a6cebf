#pragma once

/* One feed's bookmark: the right to post that feed, and the place up to which it is delivered. The
 * place is stored with each renewal, so no post waits for a commit. For one thread. */

#include "services/webhook/errand.h"

enum { LEASE_CURSOR_SIZE = 256 };

struct lease {
    /* Set these, and the errand's mailbox. */
    rpc_client *service;
    const char *feed, *name, *holder;
    struct errand errand;

    /* The cursor up to which all is delivered. */
    char place[LEASE_CURSOR_SIZE];
    /* Rises when another process has the bookmark or has moved it. What was read before is void. */
    unsigned term;
    /* Whether the latest call was answered. */
    bool is_in_touch;

    /* What the bookmark says unless another process has moved it, and what it is being set to. */
    char stored[LEASE_CURSOR_SIZE], offered[LEASE_CURSOR_SIZE];
    bool is_asking, is_ours;
    int64_t asked_ms, next_ms, held_until_ms;
};

/* Takes in an answer, and asks again when that is due. Never blocks. */
void lease_tend(struct lease *lease);
bool lease_is_held(const struct lease *lease);
/* Stores the place and gives the bookmark up, if the service answers soon. */
void lease_close(struct lease *lease);
