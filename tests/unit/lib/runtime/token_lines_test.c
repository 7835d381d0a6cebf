#include "lib/runtime/token_lines.h"

#include "tests/unit/support/check.h"

SUITE(token_lines);

/* Of "abc", from FIPS 180. */
#define DIGITS "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

static GHashTable *no_callers(void)
{
    return arena_adopt(&scratch, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                       (GDestroyNotify)g_hash_table_unref);
}

static const char *caller_of(GHashTable *callers, const char *token)
{
    char hash[TOKEN_HASH_SIZE];
    token_hash(bytes_of(token), hash);
    const struct rpc_caller *caller = g_hash_table_lookup(callers, hash);
    return caller ? text_of("%s %s", caller->name, caller->role) : "nobody";
}

Test(token_lines, reads_a_line_however_it_was_typed)
{
    const struct {
        const char *text, *caller;
    } rows[] = {
        {"ann viewer abc", "ann viewer"},
        {"\xef\xbb\xbf"
         "ann\tViewer   abc \r\n",
         "ann viewer"},
        {"# who, and why\n\n  \nbob shop other\nzoë admin abc\n", "zoë admin"},
        {"ann support sha256:" DIGITS, "ann support"},
        {arena_adopt(&scratch, g_ascii_strup("ann support sha256:" DIGITS, -1), g_free),
         "ANN support"},
        {"ann viewer old\nann warehouse abc", "ann warehouse"},
        {"ann viewer ABC", "nobody"},
        {"#ann viewer abc", "nobody"},
        {"", "nobody"},
    };
    EACH (row, rows) {
        GHashTable *callers = no_callers();
        struct status status;
        expect_fault(row->text, token_lines_read(row->text, callers, &status) == 0, &status, NULL);
        expect_text(row->text, caller_of(callers, "abc"), row->caller);
        expect_text("a hash is no token", caller_of(callers, "sha256:" DIGITS), "nobody");
    }
}

Test(token_lines, names_a_bad_line_without_quoting_it_and_keeps_the_others)
{
    const struct {
        const char *line, *fault;
    } rows[] = {
        {"secret", "line 2: it must be NAME ROLE TOKEN, but has 1 word"},
        {"ann lee viewer secret", "has 4 words"},
        {"ann secret viewer", "its role must be one of shop, viewer"},
        {"ann shop-token secret", "its role"},
        {text_of("%s viewer secret", repeat("n", 65)), "its name"},
        {"a\x01n viewer secret", "its name"},
        {"a\xffn viewer secret", "its name"},
        {"ann viewer secret,other", "no comma"},
        {"ann viewer secreté", "printable ASCII"},
        {"ann viewer sha256:secret", "64 hexadecimal digits"},
        {"ann viewer sha256:" DIGITS "0", "64 hexadecimal digits"},
        {text_of("ann viewer sha256:%s", repeat("g", 64)), "64 hexadecimal digits"},
        {"ann admin abc", "an earlier line's"},
        {"ann admin sha256:" DIGITS, "an earlier line's"},
    };
    EACH (row, rows) {
        GHashTable *callers = no_callers();
        struct status status = {0};
        const char *text = text_of("first viewer abc\n%s\nbad\nlast shop z", row->line);
        expect_number(row->line, (int64_t)token_lines_read(text, callers, &status), 2);
        expect_fault(row->line, false, &status, row->fault);
        cr_expect(!strstr(status.message, "secret"), "%s", status.message);
        expect_number(row->line, g_hash_table_size(callers), 2);
        expect_text(row->line, caller_of(callers, "abc"), "first viewer");
        expect_text(row->line, caller_of(callers, "z"), "last shop");
    }
}

Test(token_lines, may_name_the_unnamed_token_but_not_change_its_role)
{
    GHashTable *callers = no_callers();
    struct rpc_caller unnamed = {"", ROLE_SERVICE};
    g_hash_table_insert(callers, g_strdup("sha256:" DIGITS), g_memdup2(&unnamed, sizeof unnamed));
    struct status status;
    cr_expect_eq(token_lines_read("ann viewer abc", callers, &status), 1);
    cr_expect_eq(token_lines_read("worker service abc", callers, &status), 0);
    expect_text("named", caller_of(callers, "abc"), "worker service");
}
