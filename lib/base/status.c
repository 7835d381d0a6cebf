#include "lib/base/status.h"

#include <stdarg.h>
#include <stdio.h>

static const char *const code_names[CODE_COUNT] = {
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
};

const char *code_name(enum code code)
{
    g_assert(code < CODE_COUNT);
    return code_names[code];
}

enum code code_from_name(struct bytes name)
{
    for (enum code code = CODE_OK; code < CODE_COUNT; code++)
        if (bytes_equal(name, bytes_of(code_names[code])))
            return code;
    return CODE_UNKNOWN;
}

bool code_is_retryable(enum code code)
{
    return code == CODE_UNAVAILABLE || code == CODE_DEADLINE_EXCEEDED ||
           code == CODE_RESOURCE_EXHAUSTED;
}

static void keep_valid_utf8(char *text)
{
    const char *end = NULL;
    g_utf8_validate(text, -1, &end);
    text[end - text] = '\0';
}

G_GNUC_PRINTF(3, 0)
static struct status build(enum code code, const char *reason, const char *format, va_list values)
{
    struct status status = {.code = code};
    g_strlcpy(status.reason, reason, sizeof status.reason);
    g_vsnprintf(status.message, sizeof status.message, format, values);
    keep_valid_utf8(status.reason);
    keep_valid_utf8(status.message);
    return status;
}

bool status_set(struct status *status, enum code code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    *status = build(code, "", format, values);
    va_end(values);
    return false;
}

bool status_set_reason(struct status *status, enum code code, const char *reason,
                       const char *format, ...)
{
    va_list values;
    va_start(values, format);
    *status = build(code, reason, format, values);
    va_end(values);
    return false;
}

bool status_prefix(struct status *status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    struct status context = build(status->code, "", format, values);
    va_end(values);
    return status_set_reason(status, status->code, status->reason, "%s%s", context.message,
                             status->message);
}

const char *status_list(struct arena *arena, const char *const *items, size_t count)
{
    enum { ROOM = 300 };
    g_autoptr(GString) list = g_string_new("");
    size_t shown = 0;
    for (; shown < count && (shown == 0 || list->len + strlen(items[shown]) < ROOM); shown++)
        g_string_append_printf(list, "%s%s", shown > 0 ? ", " : "", items[shown]);
    if (shown < count)
        g_string_append_printf(list, " and %zu more", count - shown);
    return arena_text(arena, list->str);
}

bool status_is_too_large(const struct status *status)
{
    return status->code == CODE_INVALID_ARGUMENT && text_equal(status->reason, REASON_TOO_LARGE);
}

bool status_may_pass_with_fewer(const struct status *status)
{
    return status_is_too_large(status) || text_equal(status->reason, REASON_BUSY) ||
           status->code == CODE_INTERNAL || status->code == CODE_DATA_LOSS;
}
