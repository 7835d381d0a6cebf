#pragma once

/* What can be known about a request without the database. Each fails with INVALID_ARGUMENT. */

#include "lib/base/status.h"
#include "lockstock/v1/stock.pb-c.h"

bool validate_get(const Ls__GetStockRequest *request, struct status *status);
bool validate_availability(const Ls__AvailabilityRequest *request, struct status *status);
bool validate_prefix(const char *prefix, struct status *status);
bool validate_count(const Ls__CountRequest *request, struct status *status);
bool validate_adjust(const Ls__AdjustRequest *request, struct status *status);
bool validate_receive(const Ls__ReceiveRequest *request, struct status *status);
bool validate_transfer(const Ls__TransferRequest *request, struct status *status);
bool validate_remove(const Ls__RemoveRequest *request, struct status *status);
bool validate_set_rules(const Ls__SetRulesRequest *request, struct status *status);
bool validate_set_limit(const Ls__SetLimitRequest *request, struct status *status);
bool validate_set_warehouse(const Ls__SetWarehouseRequest *request, struct status *status);
bool validate_lock(const Ls__LockRequest *request, struct status *status);
bool validate_settle(const Ls__SettleRequest *request, struct status *status);
bool validate_locate(const Ls__LocateRequest *request, struct status *status);
