#include "services/cli/audit/calls.h"

#include "lib/base/backoff.h"
#include "lib/base/clock.h"

#include <semaphore.h>

enum {
    /* A fraction of a server's limit, which the shop's own calls need too. */
    WINDOW = 250,
    MAX_TRIES = 4,
    RETRY_FIRST_MS = 250,
    RETRY_CAP_MS = 2000,
};

const char CALLS_DAMAGED[] = "damaged";

static void count_done(const ProtobufCMessage *reply, void *call)
{
    (void)reply;
    sem_post(((struct rpc_outcall *)call)->context);
}

/* Sends the calls whose outcome is still unknown, and returns how many of them stay so. */
static size_t try_calls(struct method method, const ProtobufCMessage *const *requests,
                        struct rpc_outcall *calls, size_t count)
{
    ProtobufCService *stub = rpc_client_stub(method.client);
    const ProtobufCMethodDescriptor *found =
        protobuf_c_service_descriptor_get_method_by_name(stub->descriptor, method.name);
    sem_t done;
    size_t sent = 0;
    sem_init(&done, 0, 0);
    for (size_t i = 0; i < count; i++) {
        if (!code_is_retryable(calls[i].status.code))
            continue;
        calls[i].deadline_ms = clock_now_ms() + method.timeout_ms;
        calls[i].context = &done;
        stub->invoke(stub, (unsigned)(found - stub->descriptor->methods), requests[i], count_done,
                     &calls[i]);
        sent++;
    }
    while (sent > 0)
        sent -= sem_wait(&done) == 0;
    sem_destroy(&done);

    size_t unknown = 0;
    for (size_t i = 0; i < count; i++)
        unknown += code_is_retryable(calls[i].status.code);
    return unknown;
}

static bool make_window(struct arena *arena, struct method method,
                        const ProtobufCMessage *const *requests, size_t count, const void **replies,
                        struct status *status)
{
    struct rpc_outcall *calls = ARENA_ARRAY(arena, struct rpc_outcall, count);
    for (size_t i = 0; i < count; i++) {
        /* Replies are decoded on several threads, so each has an arena of its own. */
        calls[i].arena =
            arena_adopt(arena, ARENA_NEW(arena, struct arena), (GDestroyNotify)arena_clear);
        calls[i].status.code = CODE_UNAVAILABLE;
    }
    struct backoff backoff = {RETRY_FIRST_MS, RETRY_CAP_MS};
    for (int tries = 1; try_calls(method, requests, calls, count) > 0 && tries < MAX_TRIES; tries++)
        clock_sleep_ms(backoff_next_ms(&backoff));

    for (size_t i = 0; i < count; i++) {
        replies[i] = calls[i].reply;
        if (replies[i])
            continue;
        *status = calls[i].status;
        if (status->code == CODE_DATA_LOSS)
            replies[i] = CALLS_DAMAGED;
        else if (status->code != CODE_NOT_FOUND)
            return false;
    }
    return true;
}

bool calls_make(struct arena *arena, struct method method, const ProtobufCMessage *const *requests,
                size_t count, const void **replies, struct status *status)
{
    for (size_t done = 0; done < count; done += WINDOW)
        if (!make_window(arena, method, requests + done, MIN(count - done, WINDOW), replies + done,
                         status))
            return false;
    return true;
}

const void *calls_make_one(struct arena *arena, struct method method,
                           const ProtobufCMessage *request, struct status *status)
{
    const void *reply = NULL;
    calls_make(arena, method, &request, 1, &reply, status);
    return reply == CALLS_DAMAGED ? NULL : reply;
}
