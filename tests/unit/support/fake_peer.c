#include "tests/unit/support/fake_peer.h"

#include "lib/codec/decode.h"
#include "lib/codec/encode.h"
#include "tests/unit/support/fake_db.h"
#include "tests/unit/support/messages.h"

FAKE(rpc_client_stub);

struct rpc_client {
    ProtobufCService stub;
    GPtrArray *calls;
    const char *next_reply;
    const void *last_request;
};

struct waiting_call {
    const void *request;
    const ProtobufCMessageDescriptor *reply_type;
    ProtobufCClosure done;
    struct rpc_outcall *call;
};

static void invoke(ProtobufCService *stub, unsigned index, const ProtobufCMessage *request,
                   ProtobufCClosure done, void *call)
{
    struct status status;
    struct waiting_call waiting = {decode_bytes(&scratch, request->descriptor,
                                                encode_request_to_arena(&scratch, request),
                                                DECODE_STRICT, &status),
                                   stub->descriptor->methods[index].output, done, call};
    rpc_client *peer = CONTAINER_OF(stub, rpc_client, stub);
    peer->last_request = waiting.request;
    g_ptr_array_add(peer->calls, arena_copy(&scratch, &waiting, sizeof waiting));
    if (done)
        return;
    if (peer->next_reply)
        fake_peer_reply(peer, g_steal_pointer(&peer->next_reply));
    else
        fake_peer_fail(peer, &(struct status){CODE_UNAVAILABLE});
}

rpc_client *fake_peer_new(const ProtobufCServiceDescriptor *service)
{
    rpc_client peer = {{service, invoke}, arena_list(&scratch)};
    return arena_copy(&scratch, &peer, sizeof peer);
}

ProtobufCService *__wrap_rpc_client_stub(rpc_client *client)
{
    return &client->stub;
}

const void *fake_peer_request(rpc_client *peer)
{
    return peer->calls->len > 0 ? ((struct waiting_call *)peer->calls->pdata[0])->request : NULL;
}

static void answer(rpc_client *peer, const char *json, const struct status *status)
{
    cr_assert(peer->calls->len > 0, "no call waits for an answer");
    const struct waiting_call *waiting = g_ptr_array_steal_index(peer->calls, 0);
    waiting->call->status = *status;
    waiting->call->reply = json ? message_from(waiting->reply_type, json) : NULL;
    if (waiting->done)
        waiting->done(waiting->call->reply, waiting->call);
}

void fake_peer_reply(rpc_client *peer, const char *json)
{
    answer(peer, json, &(struct status){0});
}

void fake_peer_fail(rpc_client *peer, const struct status *status)
{
    answer(peer, NULL, status);
}

void fake_peer_will_reply(rpc_client *peer, const char *json)
{
    peer->next_reply = json;
}

const void *fake_peer_last_request(const rpc_client *peer)
{
    return peer->last_request;
}
