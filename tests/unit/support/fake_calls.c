#include "tests/unit/support/fake_calls.h"

#include "lib/codec/encode.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/fake_db.h"

FAKE(rpc_prepare_reply);
FAKE(rpc_prepare_refusal);
FAKE(rpc_prepare_error);
FAKE(rpc_finish);
FAKE(rpc_reserve);
FAKE(batch_reply);
FAKE(desk_take_task);
FAKE(desk_lane);

static struct fake_call *fake_of(struct rpc_call *call)
{
    struct fake_call *fake_call = CONTAINER_OF(call, struct fake_call, call);
    cr_assert(!fake_call->is_finished, "a call was used after its answer");
    return fake_call;
}

struct fake_call *fake_call_new(const void *request)
{
    struct fake_call *fake_call = ARENA_NEW(&scratch, struct fake_call);
    fake_call->call = (struct rpc_call){request, .deadline_ms = INT64_MAX, .traceparent = ""};
    arena_adopt(&scratch, &fake_call->call.arena, (GDestroyNotify)arena_clear);
    return fake_call;
}

size_t __wrap_rpc_prepare_reply(struct rpc_call *call, const ProtobufCMessage *reply)
{
    fake_of(call)->reply = encode_to_arena(&scratch, reply);
    fake_of(call)->refusal = (struct status){0};
    return fake_of(call)->reply.size;
}

void __wrap_rpc_prepare_refusal(struct rpc_call *call, const struct status *status,
                                const ProtobufCMessage *details)
{
    fake_of(call)->refusal = *status;
    fake_of(call)->details = encode_to_arena(&scratch, details);
}

void __wrap_rpc_prepare_error(struct rpc_call *call, const struct status *status)
{
    rpc_prepare_refusal(call, status, NULL);
}

void __wrap_rpc_finish(struct rpc_call *call)
{
    fake_of(call)->is_finished = true;
}

bool __wrap_rpc_reserve(G_GNUC_UNUSED struct rpc_call *call, G_GNUC_UNUSED size_t memory,
                        G_GNUC_UNUSED struct status *status)
{
    return true;
}

bool __wrap_batch_reply(struct batch *batch, size_t index, const ProtobufCMessage *reply)
{
    rpc_prepare_reply(batch->tasks[index]->call, reply);
    return true;
}

void __wrap_desk_take_task(desk *desk, const struct step *step, struct task *task, size_t units)
{
    task->job = (struct job){step, units, .link.data = task};
    g_queue_push_tail_link(&desk->tasks, &task->job.link);
}

lane *__wrap_desk_lane(desk *desk)
{
    return desk->lane;
}

static bool run_step(G_GNUC_UNUSED db *db, void *context)
{
    struct batch *batch = context;
    return ((const struct step *)batch->tasks[0]->job.kind)->run(batch);
}

static bool run_shortcut(db *db, void *context)
{
    struct batch *batch = context;
    const struct step *step = batch->tasks[0]->job.kind;
    return step->shortcut ? step->shortcut(batch) : run_step(db, batch);
}

void fake_desk_run(desk *desk, void *context)
{
    struct batch batch = {context, fake.db, &scratch, db_status(fake.db),
                          ARENA_ARRAY(&scratch, struct task *, desk->tasks.length)};
    for (GList *link = NULL; (link = g_queue_pop_head_link(&desk->tasks));) {
        batch.tasks[batch.count] = link->data;
        batch.tasks[batch.count++]->must_wait = false;
    }
    if (batch.count == 0)
        return;
    fake.log = "";
    cr_assert(db_transact_with_shortcut(fake.db, run_shortcut, run_step, &batch, INT64_MAX), "%s",
              batch.status->message);
    const struct step *step = batch.tasks[0]->job.kind;
    size_t kept = 0;
    for (size_t i = 0; i < batch.count; i++) {
        if (batch.tasks[i]->must_wait)
            desk_take_task(desk, step, batch.tasks[i], 1);
        else if (step->then)
            batch.tasks[kept++] = batch.tasks[i];
        else
            rpc_finish(batch.tasks[i]->call);
    }
    batch.count = kept;
    if (step->then && kept > 0)
        step->then(&batch);
}
