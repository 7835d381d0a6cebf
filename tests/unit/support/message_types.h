#pragma once

#include <protobuf-c/protobuf-c.h>

/* Every message in proto/ but those of table columns, which never meet msgpack; and then NULL. The
 * build writes the list. */
extern const ProtobufCMessageDescriptor *const message_types[];
