#pragma once

/* Validates the values that several messages share. Each fails with INVALID_ARGUMENT, and a message
 * that begins with `field`, so that a caller can put "lines[2]." in front. */

#include "lib/base/status.h"
#include "lockstock/v1/common.pb-c.h"
#include "proto/contract/limits.h"

/* An order's, a customer's, a payment's or a change's id; also a warehouse or a currency. */
bool field_validate_id(const char *field, const char *id, struct status *status);
bool field_validate_optional_id(const char *field, const char *id, struct status *status);
bool field_validate_ids(const char *field, const char *const *ids, size_t count, size_t max_count,
                        struct status *status);
bool field_validate_sku(const char *field, const char *sku, struct status *status);
bool field_validate_note(const char *field, const char *note, struct status *status);
bool field_validate_label(const char *field, const char *label, struct status *status);
bool field_validate_range(const char *field, int64_t value, int64_t least, int64_t most,
                          struct status *status);
bool field_validate_count(const char *field, size_t count, size_t least, size_t most,
                          struct status *status);
bool field_validate_lines(const char *field, Ls__Line *const *lines, size_t count, size_t least,
                          struct status *status);
bool field_validate_warehouses(const char *const *warehouses, size_t count, struct status *status);
bool field_validate_hold(const char *field, const char *name, struct status *status);

/* Gives the moment that a caller's time for an event stands for: 0, or a little ahead, is now. */
bool field_resolve_time(const char *field, int64_t given_ms, int64_t now_ms, int64_t *time_ms,
                        struct status *status);
