#pragma once

/* The services that every server has beside its own: health and reflection. */

#include "lib/rpc/server.h"

#include <stdatomic.h>

#define HEALTH_LIVENESS "liveness"

/* Both results belong to `arena`, and borrow what they are given. */
ProtobufCService *builtin_health(struct arena *arena, const struct rpc_server_config *config,
                                 const atomic_bool *is_draining);
ProtobufCService *builtin_reflection(struct arena *arena, const ProtobufCServiceDescriptor *own);
