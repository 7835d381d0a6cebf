#pragma once

/* Validates requests, as far as that needs no database, and makes commands of those that change an
 * order. Each fails with INVALID_ARGUMENT. A command borrows from its request and from `arena`. */

#include "lockstock/v1/order.pb-c.h"
#include "services/order/rules/decide.h"

typedef bool request_reader(struct arena *arena, const void *request, struct command *command,
                            struct status *status);
request_reader read_submit, read_pay, read_extend, read_confirm, read_cancel, read_amend, read_ship,
    read_return;

bool validate_list(const Ls__ListOrdersRequest *request, struct status *status);
bool validate_resolve(const Ls__ResolveRequest *request, struct status *status);
