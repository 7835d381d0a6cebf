#include "services/webhook/errand.h"

#include "lib/base/clock.h"

struct rpc_outcall *errand_begin(struct errand *errand, int64_t timeout_ms)
{
    arena_clear(&errand->arena);
    errand->is_out = true;
    errand->link = (GList){errand};
    errand->call = (struct rpc_outcall){&errand->arena, clock_now_ms() + timeout_ms};
    return &errand->call;
}

void errand_return(G_GNUC_UNUSED const ProtobufCMessage *reply, void *call)
{
    struct errand *errand = CONTAINER_OF(call, struct errand, call);
    mailbox_post(errand->mailbox, &errand->link);
}

void errands_collect(struct mailbox *mailbox, int64_t until_ms)
{
    mailbox_wait(mailbox, until_ms * 1000);
    GQueue done = mailbox_take(mailbox);
    for (GList *link = NULL; (link = g_queue_pop_head_link(&done));)
        ((struct errand *)link->data)->is_out = false;
}

void errand_close(struct errand *errand)
{
    while (errand->is_out)
        errands_collect(errand->mailbox, clock_now_ms() + MINUTE_MS);
    arena_clear(&errand->arena);
}
