#pragma once

/* Protobuf's own encoding, for table columns and page tokens. It is a third the size of a map keyed
 * by names, and equal messages give equal bytes even after a field is added. */

#include "lib/base/arena.h"

#include <protobuf-c/protobuf-c.h>

struct bytes stored_pack(struct arena *arena, const ProtobufCMessage *message);
/* NULL if the bytes are not such a message. */
void *stored_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type,
                    struct bytes packed);

/* A hash of a request and its type, by which a repeat is told from other content. */
struct bytes stored_fingerprint(struct arena *arena, const ProtobufCMessage *request);

/* The packed bytes as URL-safe text. */
const char *stored_pack_text(struct arena *arena, const ProtobufCMessage *message);
void *stored_unpack_text(struct arena *arena, const ProtobufCMessageDescriptor *type,
                         const char *text);
