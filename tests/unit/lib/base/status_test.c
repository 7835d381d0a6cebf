#include "lib/base/status.h"

#include "tests/unit/support/check.h"

SUITE(status);

Test(status, names_and_numbers_codes_as_grpc_does)
{
    char **names = g_strsplit("OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND "
                              "ALREADY_EXISTS PERMISSION_DENIED RESOURCE_EXHAUSTED "
                              "FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL "
                              "UNAVAILABLE DATA_LOSS UNAUTHENTICATED",
                              " ", -1);
    for (enum code code = CODE_OK; code < CODE_COUNT; code++) {
        expect_text("name", code_name(code), names[code]);
        expect_number(names[code], code_from_name(bytes_of(names[code])), code);
        expect_number(names[code], code_is_retryable(code), code == 4 || code == 8 || code == 14);
    }
    g_strfreev(names);
    static const char *const others[] = {"", "ok", "O", "OKAY"};
    EACH (name, others)
        expect_number(*name, code_from_name(bytes_of(*name)), CODE_UNKNOWN);
}

Test(status, cuts_a_long_message_between_characters)
{
    struct status status;
    size_t room = sizeof status.message - 1;
    const struct {
        const char *name;
        size_t before;
        const char *kept;
    } rows[] = {
        {"the last character fits", room - 2, "é"},
        {"half of it fits", room - 1, ""},
        {"none of it fits", room, ""},
    };
    EACH (row, rows) {
        const char *start = repeat("x", row->before);
        status_set(&status, CODE_INTERNAL, "%sé", start);
        expect_text(row->name, status.message, text_of("%s%s", start, row->kept));
    }
    status_refuse(&status, repeat("é", 30), "long reason");
    expect_text("reason", status.reason, repeat("é", 21));
}

Test(status, keeps_its_code_and_reason_under_a_prefix)
{
    struct status status;
    cr_expect(!status_too_large(&status, "too big"));
    cr_expect(!status_prefix(&status, "lines[%d] ", 2));
    expect_text("message", status.message, "lines[2] too big");
    cr_expect(status_is_too_large(&status));

    status_invalid(&status, "again: %s", status.message);
    expect_text("built from itself", status.message, "again: lines[2] too big");
    cr_expect(!status_is_too_large(&status));
}
