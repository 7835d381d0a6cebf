#pragma once

/* What the listener and the endpoints share about NNG. */

#include "lib/base/status.h"
#include "lib/codec/encode.h"

#include <nng/nng.h>
#include <nng/supplemental/tls/tls.h>

/* Call before any other use of NNG. May be repeated. */
void transport_prepare(void);
/* Sets what every socket needs. */
void transport_configure(nng_socket socket);
/* For NNG calls that fail only when memory runs out, or on our own bug. */
void transport_must(int error);

/* Closes the encoder, and returns what it held as a message. */
nng_msg *transport_message(struct encoder *encoder);
nng_msg *transport_error(const struct status *status, const ProtobufCMessage *details);
struct bytes transport_bytes(nng_msg *message);
/* Takes the message that an operation received, or failed to send. May return NULL. */
nng_msg *transport_take(nng_aio *aio);
