#pragma once

/* Refusals that are kept back for a while; see ADMISSION_PENALTY_MS. Any thread may use them. */

#include "lib/rpc/unbundler.h"

typedef struct penalties penalties;

penalties *penalties_new(void);
/* Takes `refusal`, and sends it at once if too many wait already. */
void penalties_add(penalties *penalties, struct return_path path, nng_msg *refusal, int64_t due_ms);
void penalties_send_due(penalties *penalties, int64_t now_ms);
/* None may be left. */
void penalties_free(penalties *penalties);
