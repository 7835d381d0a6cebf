#include "services/cli/parse/lines.h"

#include "tests/unit/support/check.h"

SUITE(lines);

typedef json_t *parser(struct arena *arena, const char *text, struct status *status);

Test(lines, reads_each_form)
{
    static const struct {
        parser *parse;
        const char *text, *wanted;
    } rows[] = {
        {parse_line, "a:1@b,c:2", "{'sku':'a:1@b,c','quantity':2,'unit_price':0}"},
        {parse_line, "a,ref=b:2@3", "{'sku':'a,ref=b','quantity':2,'unit_price':3}"},
        {parse_line, "OFF:1@-5,no-stock",
         "{'sku':'OFF','quantity':1,'unit_price':-5,'no_stock':true}"},
        {parse_line, "a:b:1,ref=gid://x:7,no-stock",
         "{'sku':'a:b','quantity':1,'unit_price':0,'reference':'gid://x:7,no-stock'}"},
        {parse_amendment, "TEA:+2@0", "{'sku':'TEA','quantity':2,'unit_price':0}"},
        {parse_amendment, "TEA:-2", "{'sku':'TEA','quantity':-2}"},
        {parse_shipped, "a:b:2", "{'sku':'a:b','quantity':2}"},
        {parse_returned, "TEA:2,damaged=2", "{'sku':'TEA','quantity':2,'damaged':2}"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct status status = {0};
        const json_t *line = json_adopt(&arena, rows[i].parse(&arena, rows[i].text, &status));
        cr_assert(line, "%s: %s", rows[i].text, status.message);
        char *dumped = arena_adopt(&arena, json_dumps(line, JSON_COMPACT), free);
        cr_expect_str_eq(g_strdelimit(dumped, "\"", '\''), rows[i].wanted);
    }
    arena_clear(&arena);
}

Test(lines, refuses_what_could_be_misread)
{
    static const struct {
        parser *parse;
        const char *text, *named;
    } rows[] = {
        {parse_line, ":1", "SKU:QTY"},
        {parse_line, "TEA:1,000", "SKU:QTY"},
        {parse_line, "TEA:1@4,50", "SKU:QTY"},
        {parse_line, "TEA:1@-1", "no-stock"},
        {parse_line, "TEA:-1", "quantity"},
        {parse_amendment, "TEA", "SKU:-QTY"},
        {parse_amendment, "TEA:8@450", "SKU:+QTY"},
        {parse_amendment, "TEA:+8", "@PRICE"},
        {parse_amendment, "TEA:-1@450", "SKU:-QTY"},
        {parse_amendment, "TEA:-0", "quantity"},
        {parse_shipped, "TEA:1@450", "SKU:QTY"},
        {parse_shipped, "TEA:1,damaged=1", "SKU:QTY"},
        {parse_returned, "TEA:2,damaged=3", "from 0 to 2"},
        {parse_returned, "TEA:2,broken=1", "damaged=N"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct status status = {0};
        cr_expect_null(json_adopt(&arena, rows[i].parse(&arena, rows[i].text, &status)), "%s",
                       rows[i].text);
        cr_expect(strstr(status.message, rows[i].named), "%s", status.message);
    }
    arena_clear(&arena);
}
