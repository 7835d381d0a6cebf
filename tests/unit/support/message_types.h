#pragma once

#include <protobuf-c/protobuf-c.h>

/* Every message in proto/, and then NULL. The build writes the list. */
extern const ProtobufCMessageDescriptor *const message_types[];
