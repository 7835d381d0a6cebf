#include "tests/unit/support/check.h"

struct arena scratch;

void scratch_clear(void)
{
    arena_clear(&scratch);
}

const char *repeat(const char *text, size_t count)
{
    char *all = arena_alloc(&scratch, count * strlen(text) + 1, 1);
    for (char *end = all; count > 0; count--)
        end = g_stpcpy(end, text);
    return all;
}

void expect_number(const char *name, int64_t actual, int64_t expected)
{
    cr_expect(actual == expected, "%s: got %" PRId64 ", not %" PRId64, name, actual, expected);
}

void expect_text(const char *name, const char *actual, const char *expected)
{
    cr_expect(text_equal(actual, expected), "%s: got \"%s\", not \"%s\"", name, actual, expected);
}

static const char *to_hex(struct bytes bytes)
{
    char *hex = arena_alloc(&scratch, 2 * bytes.size + 1, 1);
    for (size_t i = 0; i < bytes.size; i++)
        g_snprintf(hex + 2 * i, 3, "%02x", (unsigned char)bytes.data[i]);
    return hex;
}

void expect_bytes(const char *name, struct bytes actual, struct bytes expected)
{
    cr_expect(bytes_equal(actual, expected), "%s: got %s, not %s", name, to_hex(actual),
              to_hex(expected));
}

void require_text(const char *name, const char *actual, const char *expected)
{
    cr_assert(text_equal(actual, expected), "%s:\n  got %s\n  not %s", name, actual, expected);
}

bool expect_fault(const char *name, bool is_ok, const struct status *status, const char *fault)
{
    if (!fault)
        cr_expect(is_ok, "%s: refused with \"%s\"", name, status->message);
    else
        cr_expect(!is_ok && status->code == CODE_INVALID_ARGUMENT && strstr(status->message, fault),
                  "%s: got \"%s\", not a refusal with \"%s\"", name, is_ok ? "OK" : status->message,
                  fault);
    return is_ok && !fault;
}
