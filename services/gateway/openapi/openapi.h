#pragma once

#include "lib/codec/json.h"
#include "services/gateway/routes.h"

/* The OpenAPI description of every route, as JSON that belongs to `arena`. */
struct bytes openapi_describe(struct arena *arena);

/* The comments in proto/, which protoc-c's descriptors leave out. They belong to `arena`. */
GHashTable *comments_load(struct arena *arena);
/* The comment on a message, enum or service, given by its full name, or with `member` on one of
 * its fields, values or methods. It is one line, or NULL. */
const char *comments_find(GHashTable *comments, const char *name, const char *member);

/* What common.proto says that a comment may state. Each accepts NULL, and a list is new. */
bool comment_says_required(const char *comment);
json_t *comment_reasons(const char *comment);
json_t *comment_kinds(const char *comment);

/* JSON schemas for messages, from their descriptors. Every result is a new reference. */
struct schemas {
    struct arena *arena;
    GHashTable *comments;
    /* OpenAPI's components.schemas, which gains each message that is referred to. */
    json_t *components;
    /* The names of the messages that have been described as replies. */
    GHashTable *replies;
};

/* A reply has all of its fields, and may gain fields and values. A request has the fields that it
 * needs, and nothing unknown. */
enum form { FORM_REPLY, FORM_REQUEST };

/* Refer to all replies first: a message that is one is called NAMEInput in a request. */
json_t *schemas_refer(struct schemas *schemas, const ProtobufCMessageDescriptor *type,
                      enum form form);
/* A POST's body, without the field that its path gives. */
json_t *schemas_refer_to_body(struct schemas *schemas, const struct http_route *route);
bool schemas_is_required(const struct schemas *schemas, const ProtobufCMessageDescriptor *type,
                         const char *field);
/* One field, with its comment. */
json_t *schemas_field(struct schemas *schemas, const ProtobufCMessageDescriptor *type,
                      const ProtobufCFieldDescriptor *field, enum form form);
/* The `content` of a body that is JSON. Takes over `schema`. */
json_t *schemas_content(json_t *schema);
/* Any text, with the `known` ones in an enum called `name`. Takes over `known`. */
json_t *schemas_open_enum(struct schemas *schemas, const char *name, json_t *known);

/* Completes the frame's Error, with the codes and the details. */
void errors_describe(struct schemas *schemas);
/* The response for a route's own reasons, or NULL if it has none. Error learns them too. */
json_t *errors_describe_refusal(struct schemas *schemas, const struct http_route *route);
