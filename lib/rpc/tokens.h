#pragma once

/* A token setting is a list with commas. A server accepts any of them and a client sends the first,
 * so a token can be replaced while everything runs. */

#include "lib/base/status.h"

struct bytes tokens_first(const char *tokens);
/* Takes no longer for a near miss than for a wild one. An empty token never matches. */
bool tokens_contain(const char *tokens, struct bytes offered);
/* Fails with UNAUTHENTICATED, for a token that is not known. */
bool tokens_refuse(struct bytes offered, struct status *status);
