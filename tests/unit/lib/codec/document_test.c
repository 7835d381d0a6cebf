#include "lib/codec/document.h"

#include "tests/unit/support/messages.h"

SUITE(document);

static void expect_open(const char *name, struct bytes bytes, size_t max_values, const char *fault)
{
    struct status status;
    struct document document;
    bool is_open = document_open(&document, bytes, max_values, &status);
    expect_fault(name, is_open, &status, fault);
    if (is_open)
        document_close(&document);
}

Test(document, knows_the_exact_size_of_every_format)
{
    const struct {
        const char *name;
        struct bytes header;
        size_t body_size;
    } rows[] = {
        {"fixint", BYTES("\x7f"), 0},         {"negative fixint", BYTES("\xe0"), 0},
        {"fixmap", BYTES("\x8f"), 30},        {"fixarray", BYTES("\x9f"), 15},
        {"fixstr", BYTES("\xbf"), 31},        {"nil", BYTES("\xc0"), 0},
        {"false", BYTES("\xc2"), 0},          {"true", BYTES("\xc3"), 0},
        {"bin 8", BYTES("\xc4\2"), 2},        {"bin 16", BYTES("\xc5\1\2"), 258},
        {"bin 32", BYTES("\xc6\0\0\0\2"), 2}, {"ext 8", BYTES("\xc7\2"), 3},
        {"ext 16", BYTES("\xc8\0\2"), 3},     {"ext 32", BYTES("\xc9\0\0\0\2"), 3},
        {"float 32", BYTES("\xca"), 4},       {"float 64", BYTES("\xcb"), 8},
        {"uint 8", BYTES("\xcc"), 1},         {"uint 16", BYTES("\xcd"), 2},
        {"uint 32", BYTES("\xce"), 4},        {"uint 64", BYTES("\xcf"), 8},
        {"int 8", BYTES("\xd0"), 1},          {"int 16", BYTES("\xd1"), 2},
        {"int 32", BYTES("\xd2"), 4},         {"int 64", BYTES("\xd3"), 8},
        {"fixext 1", BYTES("\xd4"), 2},       {"fixext 2", BYTES("\xd5"), 3},
        {"fixext 4", BYTES("\xd6"), 5},       {"fixext 8", BYTES("\xd7"), 9},
        {"fixext 16", BYTES("\xd8"), 17},     {"str 8", BYTES("\xd9\2"), 2},
        {"str 16", BYTES("\xda\0\2"), 2},     {"str 32", BYTES("\xdb\0\0\0\2"), 2},
        {"array 16", BYTES("\xdc\0\2"), 2},   {"array 32", BYTES("\xdd\0\0\0\2"), 2},
        {"map 16", BYTES("\xde\0\2"), 4},     {"map 32", BYTES("\xdf\0\0\0\2"), 4},
    };
    EACH (row, rows) {
        size_t size = row->header.size + row->body_size;
        char *data = memcpy(arena_alloc(&scratch, size + 1, 1), row->header.data, row->header.size);
        for (size_t cut = 1; cut < size; cut++)
            expect_open(row->name, (struct bytes){data, cut}, 100, "cut short");
        expect_open(row->name, (struct bytes){data, size}, 100, NULL);
        expect_open(row->name, (struct bytes){data, size + 1}, 100, "bytes follow");
    }
}

/* One string, with its header of five bytes. */
static struct bytes document_of_size(uint32_t size)
{
    char *data = arena_alloc(&scratch, size, 1);
    uint32_t length = GUINT32_TO_BE(size - 5);
    data[0] = '\xdb';
    memcpy(data + 1, &length, sizeof length);
    return (struct bytes){data, size};
}

Test(document, bounds_size_depth_and_values)
{
    const struct {
        const char *name;
        struct bytes bytes;
        size_t max_values;
        const char *fault;
    } rows[] = {
        {"empty", {0}, 100, "is empty"},
        {"4 MiB", document_of_size(4 << 20), 100},
        {"a byte more", document_of_size((4 << 20) + 1), 100, "limit is 4 MiB"},
        {"16 lists deep", bytes_of(text_of("%s\1", repeat("\x91", 16))), 100},
        {"17 lists deep", bytes_of(text_of("%s\x90", repeat("\x91", 16))), 100, "16 deep"},
        {"17 deep in keys", bytes_of(repeat("\x81", 17)), 100, "16 deep"},
        {"as many values as allowed", BYTES("\x92\1\2"), 3},
        {"a value more", BYTES("\x92\1\2"), 2, "more than 2 values"},
        {"claims a list of 2 GiB", BYTES("\xdd\x04\0\0\0"), 100, "cut short"},
        {"claims the largest map", BYTES("\xdf\xff\xff\xff\xff"), 100, "cut short"},
        {"claims the largest ext", BYTES("\xc9\xff\xff\xff\xff"), 100, "cut short"},
        {"the unused type byte", BYTES("\xc1"), 100, "not msgpack"},
    };
    EACH (row, rows)
        expect_open(row->name, row->bytes, row->max_values, row->fault);
}

Test(document, finds_a_whole_key_and_takes_nil_as_absent)
{
    struct status status;
    struct document document;
    cr_assert(document_open(&document, packed_from("{'ab':1,'a':'x','n':null}"), 100, &status));
    expect_bytes("a", document_bytes(document_find(&document.root, "a")), BYTES("x"));
    cr_expect(!document_find(&document.root, "abc"));
    cr_expect(!document_find(&document.root, "n"));
    document_close(&document);
}
