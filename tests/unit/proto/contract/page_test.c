#include "proto/contract/page.h"

#include "tests/unit/support/check.h"

SUITE(page);

Test(page, bounds_its_size_and_refuses_a_foreign_token)
{
    const struct {
        const char *name;
        int32_t given;
        const char *token;
        int64_t size;
        const char *fault;
    } rows[] = {
        {"the default", 0, "", 100},
        {"one row", 1, "", 1},
        {"the most", 1000, "", 1000},
        {"one more", 1001, "", .fault = "page_size must be from 0 to 1000"},
        {"negative", -1, "", .fault = "page_size"},
        {"not a token", 0, "page 2", .fault = "page_token"},
        {"an unknown field", 0, "IAE", .fault = "page_token"},
        {"512 characters", 0, page_token(&scratch, 0, repeat("k", 381), ""), 100},
        {"a longer token", 0, page_token(&scratch, 0, repeat("k", 382), ""), .fault = "page_token"},
    };
    EACH (row, rows) {
        struct status status;
        struct page page;
        if (expect_fault(row->name, page_read(&scratch, row->given, row->token, &page, &status),
                         &status, row->fault))
            expect_number(row->name, (int64_t)page.size, row->size);
    }
}

static void expect_position(const char *name, const char *token, int64_t number, const char *key,
                            const char *subkey)
{
    struct status status;
    struct page page;
    if (!expect_fault(name, page_read(&scratch, 0, token, &page, &status), &status, NULL))
        return;
    expect_number(name, page_number(&page, false), number);
    expect_text(name, page_key(&page), key);
    expect_text(name, page_subkey(&page), subkey);
}

Test(page, goes_on_from_the_position_in_its_token)
{
    const char *sku = repeat("é", 64);
    const char *warehouse = repeat("?", 64);
    expect_position("the first page", "", INT64_MAX, "", "");
    expect_number("the first page, upwards", page_number(&(struct page){0}, true), 0);
    expect_position("a number", page_token(&scratch, 7, "", ""), 7, "", "");
    expect_position("the longest keys", page_token(&scratch, -1, sku, warehouse), -1, sku,
                    warehouse);
}
