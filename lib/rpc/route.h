#pragma once

/* Between the server, which starts calls, and call.c, which ends them. */

#include "lib/rpc/admission.h"
#include "lib/rpc/call.h"
#include "lib/rpc/unbundler.h"

struct route {
    const char *name;
    ProtobufCService *service;
    unsigned index;
    /* It needs no token, and is served during a shutdown too. */
    bool is_open;
    struct admission *admission;
    struct load load;
};

/* Takes over `call` and its arena, and runs the route's handler. Returns false, having taken
 * nothing, if the server is too busy. */
bool route_start_call(struct route *route, struct return_path path, const struct rpc_call *call);

/* Adds to the metric of calls. `route` is NULL if the method is not known. */
void route_count(const struct route *route, enum code code, int calls);
/* Starts at zero the counts that alerts watch, or they would miss the first errors. */
void route_announce(const struct route *route);
