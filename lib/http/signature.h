#pragma once

/* Symmetric signatures, as the Standard Webhooks specification has them. */

#include "lib/base/status.h"

/* Reads "whsec_BASE64", or several with commas. Returns a list of `struct bytes`, or NULL. The
 * message of a failure goes on from the setting's name, and shows nothing of the text. */
GPtrArray *signature_read_keys(struct arena *arena, const char *secrets, struct status *status);
/* The value of the header webhook-signature, with one signature for each key. */
const char *signature_make(struct arena *arena, const GPtrArray *keys, const char *id,
                           const char *timestamp, const char *body);
