#pragma once

/* A client whose calls wait for the test to answer them, oldest first. */

#include "lib/rpc/client.h"

/* In `scratch`. */
rpc_client *fake_peer_new(const ProtobufCServiceDescriptor *service);
/* NULL if no call waits. */
const void *fake_peer_request(rpc_client *peer);
void fake_peer_reply(rpc_client *peer, const char *json);
void fake_peer_fail(rpc_client *peer, const struct status *status);

/* For a caller that blocks: the reply to its next call. Without one, that call is UNAVAILABLE. */
void fake_peer_will_reply(rpc_client *peer, const char *json);
/* NULL if there has been none. */
const void *fake_peer_last_request(const rpc_client *peer);
