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

Test(status, lists_what_fits_and_counts_the_rest)
{
    const char *half = repeat("x", 149);
    const char *whole = repeat("x", 400);
    const struct {
        const char *name, *items[3];
        size_t count;
        const char *list;
    } rows[] = {
        {"none", {NULL}, 0, ""},
        {"one", {"A"}, 1, "A"},
        {"three", {"A", "é", "%s"}, 3, "A, é, %s"},
        {"two that just fit",
         {half, repeat("y", 150)},
         2,
         text_of("%s, %s", half, repeat("y", 150))},
        {"a byte more", {half, repeat("y", 151)}, 2, text_of("%s and 1 more", half)},
        {"none is passed over", {"A", whole, "B"}, 3, "A and 2 more"},
        {"the first, however long", {whole, "B"}, 2, text_of("%s and 1 more", whole)},
    };
    EACH (row, rows)
        expect_text(row->name, status_list(&scratch, row->items, row->count), row->list);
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
