#pragma once

/* The HTTP API: the one table behind both dispatch and /openapi.json. */

#include "services/gateway/target.h"

#include <protobuf-c/protobuf-c.h>

enum backend { BACKEND_ORDER, BACKEND_STOCK, BACKEND_COUNT };

struct http_route {
    /* GET takes the request's fields from the query, and POST from the body. NULL ends a table. */
    const char *verb;
    /* At most one segment is a {parameter}. */
    const char *path;
    /* OpenAPI's operationId. */
    const char *name;
    enum backend backend;
    const ProtobufCServiceDescriptor *service;
    const char *method;
    /* The field that the path's parameter sets, or NULL. */
    const char *path_field;
    /* The field that an Idempotency-Key sets, or NULL. */
    const char *key_field;
    /* A read in pages, which waits its turn. */
    bool is_listing;
    /* A read of a feed, which may wait for long. */
    bool is_poll;
};

extern const struct http_route http_routes[];
enum { MAX_ROUTES = 64 };

struct route_match {
    /* NULL if no route has both this path and this verb. */
    const struct http_route *route;
    /* The value of the path's parameter, or NULL. */
    const char *argument;
    /* Without a route: the verbs that the path does take, as for Allow. NULL if none. */
    const char *allowed;
    /* The caller's role, where the gateway has the tokens; otherwise NULL. */
    const char *role;
};

struct route_match routes_match(const char *verb, const struct target *target);
const ProtobufCMethodDescriptor *routes_method(const struct http_route *route);
/* These need no token. */
bool routes_is_health(const struct http_route *route);

/* Gathers a method's request, as msgpack, from the path, the query, the Idempotency-Key or NULL,
 * and the body. Whether the body's fields are right is for the service to say. */
bool binding_pack(struct arena *arena, const struct route_match *match, const struct target *target,
                  const char *key, struct bytes body, struct bytes *packed, struct status *status);
