#pragma once

#include "lib/base/arena.h"
#include "lockstock/rpc/v1/reflection.pb-c.h"

/* A method's name on the wire: "package.Service/Method". */
const char *reflection_method_name(struct arena *arena, const ProtobufCServiceDescriptor *service,
                                   unsigned index);
/* Lists the methods of `services`, which ends with NULL, and every message that they use. */
Rpc__DescribeResponse *reflection_describe(struct arena *arena,
                                           const ProtobufCServiceDescriptor *const *services);
