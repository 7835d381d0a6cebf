#include "services/webhook/lease.h"

#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lockstock/rpc/v1/feed.pb-c.h"

enum {
    /* The service grants 5 s. The rest is for a post that is just leaving. */
    TRUSTED_MS = 4500,
    RENEWAL_MS = 1000,
    RETRY_MS = 200,
    TIMEOUT_MS = 2000,
};

bool lease_is_held(const struct lease *lease)
{
    return lease->is_ours && clock_now_ms() < lease->held_until_ms;
}

static void ask(struct lease *lease, bool is_last)
{
    /* After a lapse another process may have gone further, and our place would set it back. */
    g_strlcpy(lease->offered, lease_is_held(lease) ? lease->place : "", LEASE_CURSOR_SIZE);
    Rpc__BookmarkRequest request = RPC__BOOKMARK_REQUEST__INIT;
    request.name = lease->name;
    request.holder = lease->holder;
    request.cursor = lease->offered;
    request.release = is_last;
    lease->is_asking = true;
    lease->asked_ms = clock_now_ms();
    ProtobufCService *stub = rpc_client_stub(lease->service);
    const ProtobufCMethodDescriptor *method =
        protobuf_c_service_descriptor_get_method_by_name(stub->descriptor, "Bookmark");
    stub->invoke(stub, (unsigned)(method - stub->descriptor->methods), &request.base, errand_return,
                 errand_begin(&lease->errand, TIMEOUT_MS));
}

static void take_answer(struct lease *lease)
{
    const Rpc__BookmarkResponse *reply = lease->errand.call.reply;
    lease->is_asking = false;
    lease->is_in_touch = reply != NULL;
    lease->next_ms = reply ? lease->asked_ms + RENEWAL_MS : clock_now_ms() + RETRY_MS;
    if (!reply) {
        log_warning("cannot reach the bookmark", LOG_TEXT("feed", lease->feed),
                    LOG_TEXT("cause", lease->errand.call.status.message));
        return;
    }
    if (reply->is_held != lease->is_ours || lease->held_until_ms == 0)
        log_info(reply->is_held ? "posting" : "standing by", LOG_TEXT("feed", lease->feed));
    if (!reply->is_held ||
        !text_equal(reply->cursor, *lease->offered ? lease->offered : lease->stored)) {
        g_strlcpy(lease->place, reply->cursor, LEASE_CURSOR_SIZE);
        lease->term++;
    }
    g_strlcpy(lease->stored, reply->cursor, LEASE_CURSOR_SIZE);
    lease->is_ours = reply->is_held;
    lease->held_until_ms = lease->asked_ms + TRUSTED_MS;
}

void lease_tend(struct lease *lease)
{
    if (lease->is_asking && !lease->errand.is_out)
        take_answer(lease);
    if (!lease->is_asking && clock_now_ms() >= lease->next_ms)
        ask(lease, false);
}

void lease_close(struct lease *lease)
{
    /* A renewal that is on its way could overtake the release. */
    while (lease->errand.is_out)
        errands_collect(lease->errand.mailbox, clock_now_ms() + TIMEOUT_MS);
    if (lease->is_asking)
        take_answer(lease);
    if (lease_is_held(lease))
        ask(lease, true);
    errand_close(&lease->errand);
}
