#include "lib/rpc/tokens.h"

#include "tests/unit/support/check.h"

SUITE(tokens);

Test(tokens, accepts_only_a_whole_member_of_the_list)
{
    const struct {
        const char *name, *tokens;
        struct bytes offered;
        bool is_accepted;
    } rows[] = {
        {"the only one", "xy", BYTES("xy"), true},
        {"the first", "new,old", BYTES("new"), true},
        {"the last", "new,old", BYTES("old"), true},
        {"the whole list", "new,old", BYTES("new,old"), false},
        {"a start that repeats", "xyxy", BYTES("xy"), false},
        {"a byte more", "xy", BYTES("xyz"), false},
        {"a NUL more", "xy", BYTES("xy\0"), false},
        {"256 bytes more", "x", bytes_of(repeat("x", 257)), false},
        {"another case", "xy", BYTES("xY"), false},
        {"nothing offered", "x,,y", BYTES(""), false},
        {"nothing set", "", BYTES("x"), false},
        {"nothing at all", "", BYTES(""), false},
    };
    EACH (row, rows)
        expect_number(row->name, tokens_contain(row->tokens, row->offered), row->is_accepted);
}

Test(tokens, sends_the_first)
{
    expect_bytes("of two", tokens_first("new,old"), BYTES("new"));
    expect_bytes("of one", tokens_first("only"), BYTES("only"));
    expect_bytes("of none", tokens_first(""), BYTES(""));
}
