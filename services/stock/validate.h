#pragma once

/* What can be known about a request without the database. Each fails with INVALID_ARGUMENT. */

#include "lib/base/status.h"
#include "lockstock/v1/stock.pb-c.h"

bool validate_get(const Ls__GetStockRequest *request, struct status *status);
bool validate_prefix(const char *prefix, struct status *status);
bool validate_count(const Ls__CountRequest *request, struct status *status);
bool validate_adjust(const Ls__AdjustRequest *request, struct status *status);
bool validate_lock(const Ls__LockRequest *request, struct status *status);
bool validate_settle(const Ls__SettleRequest *request, struct status *status);
bool validate_locate(const Ls__LocateRequest *request, struct status *status);
