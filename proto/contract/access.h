#pragma once

/* What each role may call. */

#include "lib/runtime/token_lines.h"
#include "lockstock/v1/common.pb-c.h"

/* `role` is empty where a program has no tokens, and may then call everything. So may `service`.
 * To the others, a method is closed unless it is listed. */
bool access_allows(const char *role, const ProtobufCServiceDescriptor *service, const char *method);
/* A shop lists only one customer's orders. Fails with PERMISSION_DENIED. */
bool access_require_customer(const char *role, const char *customer_id, struct status *status);
/* For a write with `recovery`, which passes the hook, the limits and the levels. Fails with
 * PERMISSION_DENIED. */
bool access_require_admin(const char *role, struct status *status);
/* Answers a call of Whoami. */
void access_answer_whoami(struct rpc_call *call);
