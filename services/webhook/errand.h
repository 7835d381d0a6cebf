#pragma once

/* A call whose answer a courier's thread picks up between its other work. */

#include "lib/base/mailbox.h"
#include "lib/rpc/client.h"

struct errand {
    struct mailbox *mailbox;
    /* From its start until `errands_collect` finds it done. */
    bool is_out;
    GList link;
    struct arena arena;
    struct rpc_outcall call;
};

/* Forgets the last call, and returns the next one, for a stub whose closure is `errand_return`. */
struct rpc_outcall *errand_begin(struct errand *errand, int64_t timeout_ms);
/* Any thread may call it. */
void errand_return(const ProtobufCMessage *reply, void *call);
/* Waits until some errand is done, the mailbox is woken, or the time has come. */
void errands_collect(struct mailbox *mailbox, int64_t until_ms);
/* Waits for this one, and frees what it has. */
void errand_close(struct errand *errand);
