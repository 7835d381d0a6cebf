#pragma once

#include "lib/base/arena.h"

#include <glib.h>

/* gRPC's codes, with gRPC's numbers. */
enum code {
    CODE_OK,
    CODE_CANCELLED,
    CODE_UNKNOWN,
    CODE_INVALID_ARGUMENT,
    CODE_DEADLINE_EXCEEDED,
    CODE_NOT_FOUND,
    CODE_ALREADY_EXISTS,
    CODE_PERMISSION_DENIED,
    CODE_RESOURCE_EXHAUSTED,
    CODE_FAILED_PRECONDITION,
    CODE_ABORTED,
    CODE_OUT_OF_RANGE,
    CODE_UNIMPLEMENTED,
    CODE_INTERNAL,
    CODE_UNAVAILABLE,
    CODE_DATA_LOSS,
    CODE_UNAUTHENTICATED,
    CODE_COUNT,
};

/* With INVALID_ARGUMENT: the request was valid, but asks for more than fits in one go. */
#define REASON_TOO_LARGE "TOO_LARGE"

/* With RESOURCE_EXHAUSTED: some part of the request needs a row that is held. */
#define REASON_BUSY "BUSY"

/* The one error type, inside a program and on the wire. Zeroed is OK. Its texts are valid UTF-8. */
struct status {
    enum code code;
    char reason[44];
    char message[464];
};

const char *code_name(enum code code);
/* A name that is not a code gives CODE_UNKNOWN. */
enum code code_from_name(struct bytes name);
/* Whether the outcome is unknown, and the same request should be sent again. */
bool code_is_retryable(enum code code);

/* These return false, so that a failing function can end with `return status_set(...)`. Their
 * arguments may point into `status`. A message that is too long is cut between characters. */
bool status_set(struct status *status, enum code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool status_set_reason(struct status *status, enum code code, const char *reason,
                       const char *format, ...) G_GNUC_PRINTF(4, 5);
#define status_invalid(status, ...) status_set(status, CODE_INVALID_ARGUMENT, __VA_ARGS__)
#define status_refuse(status, reason, ...)                                                         \
    status_set_reason(status, CODE_FAILED_PRECONDITION, reason, __VA_ARGS__)
#define status_too_large(status, ...)                                                              \
    status_set_reason(status, CODE_INVALID_ARGUMENT, REASON_TOO_LARGE, __VA_ARGS__)
/* Puts context in front of the message, with nothing between them. */
bool status_prefix(struct status *status, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* As many of the items as leave room for the rest of a message: "A, B and 7 more". */
const char *status_list(struct arena *arena, const char *const *items, size_t count);

bool status_is_too_large(const struct status *status);
/* Whether one item of several, or their size together, may be the cause. */
bool status_may_pass_with_fewer(const struct status *status);
