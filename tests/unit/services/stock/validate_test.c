#include "services/stock/validate.h"

#include "tests/unit/support/messages.h"

SUITE(stock_validate);

Test(stock_validate, get)
{
    const struct validation rows[] = {
        {"no SKUs", "{}"},
        {"1,000", text_of("{'skus':%s}", list_of("'s'", 1000))},
        {"1,001", text_of("{'skus':%s}", list_of("'s'", 1001)), "skus must have 0 to 1000"},
        {"an empty one", "{'skus':['s','']}", "skus[1] must"},
    };
    EXPECT_VALIDATIONS(validate_get, &ls__get_stock_request__descriptor, rows)
}

Test(stock_validate, prefix)
{
    struct status status;
    expect_fault("128 bytes", validate_prefix(repeat(" ", 128), &status), &status, NULL);
    expect_fault("129 bytes", validate_prefix(repeat("x", 129), &status), &status, "at most 128");
}

static const char *counts(const char *row, size_t count)
{
    return text_of("{'change_id':'c','counts':%s}", list_of(row, count));
}

Test(stock_validate, count)
{
    const struct validation rows[] = {
        {"no id", "{'counts':[{'sku':'s'}]}", "change_id"},
        {"a dry run needs no id", "{'counts':[{'sku':'s','on_hand':1}],'dry_run':true}"},
        {"no rows", counts("", 0), "counts must have 1 to 10000"},
        {"no count", counts("{'sku':'s'}", 1), "counts[0].on_hand is required"},
        {"10,000 rows of 0", counts("{'sku':'s','on_hand':0}", 10000)},
        {"10,001 rows", counts("{'sku':'s'}", 10001), "counts must have 1 to 10000"},
        {"no SKU", counts("{}", 1), "counts[0].sku"},
        {"a bad warehouse", counts("{'sku':'s','warehouse':' '}", 1), "counts[0].warehouse"},
        {"negative", counts("{'sku':'s','on_hand':-1}", 1), "counts[0].on_hand"},
        {"below 2^53", counts("{'sku':'s','on_hand':9007199254740991}", 1)},
        {"2^53", counts("{'sku':'s','on_hand':9007199254740992}", 1), "counts[0].on_hand"},
    };
    EXPECT_VALIDATIONS(validate_count, &ls__count_request__descriptor, rows)
}

static const char *adjustment(int delta, size_t reason_size)
{
    return text_of("{'change_id':'c','sku':'s','delta':%d,'reason':%s}", delta,
                   string_of(reason_size));
}

Test(stock_validate, adjust)
{
    const struct validation rows[] = {
        {"no id", "{'sku':'s','delta':1}", "change_id"},
        {"no SKU", "{'change_id':'c','delta':1}", "sku"},
        {"a bad warehouse", "{'change_id':'c','sku':'s','warehouse':' ','delta':1}", "warehouse"},
        {"no change", adjustment(0, 0), "delta must not be 0"},
        {"the most in", adjustment(1000000000, 0)},
        {"more in", adjustment(1000000001, 0), "delta"},
        {"the most out", adjustment(-1000000000, 0)},
        {"more out", adjustment(-1000000001, 0), "delta"},
        {"the longest reason", adjustment(1, 4096)},
        {"a longer reason", adjustment(1, 4097), "reason"},
    };
    EXPECT_VALIDATIONS(validate_adjust, &ls__adjust_request__descriptor, rows)
}

static const char *orders(const char *order, size_t count)
{
    return text_of("{'orders':%s}", list_of(order, count));
}

#define LINES "'lines':[{'sku':'s','quantity':1}]"

Test(stock_validate, lock)
{
    const struct validation rows[] = {
        {"1,000 orders", orders("{'order_id':'o'," LINES "}", 1000)},
        {"1,001 orders", orders("{'order_id':'o'," LINES "}", 1001), "orders must have 0 to 1000"},
        {"no id", orders("{" LINES "}", 1), "orders[0].order_id"},
        {"no quantity", orders("{'order_id':'o','lines':[{'sku':'s'}]}", 1),
         "orders[0].lines[0].quantity"},
        {"a hold of the longest id",
         orders(text_of("{'order_id':'o','hold':'revive:%s'," LINES "}", repeat("x", 64)), 1)},
        {"a bad hold", orders("{'order_id':'o','hold':' '," LINES "}", 1), "orders[0].hold"},
        {"postage",
         orders("{'order_id':'o','lines':[{'sku':'s','quantity':1,'no_stock':true}]}", 1),
         "orders[0].lines[0] has no_stock"},
        {"an empty warehouse", orders("{'order_id':'o','warehouses':['']," LINES "}", 1),
         "orders[0].warehouses[0]"},
    };
    EXPECT_VALIDATIONS(validate_lock, &ls__lock_request__descriptor, rows)
}

Test(stock_validate, settle)
{
    const struct validation rows[] = {
        {"1,000 orders", orders("{'order_id':'o','verdict':'RELEASE'}", 1000)},
        {"1,001 orders", orders("{'order_id':'o','verdict':'RELEASE'}", 1001), "0 to 1000"},
        {"the longest reason", text_of("{'repair_reason':%s}", string_of(4096))},
        {"a longer reason", text_of("{'repair_reason':%s}", string_of(4097)), "repair_reason"},
        {"a deduction", orders("{'order_id':'o','verdict':'DEDUCT'}", 1)},
        {"not final", orders("{'order_id':'o','verdict':'HOLD'}", 1), "orders[0].verdict"},
        {"no verdict", orders("{'order_id':'o'}", 1), "orders[0].verdict"},
        {"no id", orders("{'verdict':'DEDUCT'}", 1), "orders[0].order_id"},
        {"a negative time", orders("{'order_id':'o','verdict':'DEDUCT','shipped_at_ms':-1}", 1),
         "orders[0].shipped_at_ms"},
    };
    EXPECT_VALIDATIONS(validate_settle, &ls__settle_request__descriptor, rows)
}

static const char *entries(const char *entry, size_t count)
{
    return orders(
        text_of("{'order_id':'o','verdict':'REPLAY','entries':%s}", list_of(entry, count)), 1);
}

static const char *move(const char *fields)
{
    return entries(text_of("{'number':1,'moves':[{'sku':'s',%s}]}", fields), 1);
}

Test(stock_validate, settle_with_a_journal)
{
    const struct validation rows[] = {
        {"no entries", entries("", 0)},
        {"32 entries", entries("{'number':1}", 32)},
        {"33 entries", entries("{'number':1}", 33), "entries must have 0 to 32"},
        {"with a verdict",
         orders("{'order_id':'o','verdict':'DEDUCT','entries':[{'number':1}]}", 1),
         "need the verdict REPLAY"},
        {"no number", entries("{}", 1), "orders[0].entries[0].number"},
        {"a rest that is not final", entries("{'number':1,'rest':'HOLD'}", 1), "entries[0].rest"},
        {"a negative time", entries("{'number':1,'happened_at_ms':-1}", 1), "happened_at_ms"},
        {"no kind", move("'warehouse':'w','quantity':1"), "entries[0].moves[0].kind"},
        {"no warehouse", move("'kind':'SHIP','quantity':1"), "moves[0].warehouse"},
        {"no quantity", move("'kind':'SHIP','warehouse':'w'"), "moves[0].quantity"},
        {"2,000 full lines", move("'kind':'FREE','warehouse':'w','quantity':2000000000000")},
        {"a unit more", move("'kind':'FREE','warehouse':'w','quantity':2000000000001"),
         "moves[0].quantity"},
        {"more damaged than back", move("'kind':'BACK','warehouse':'w','quantity':1,'damaged':2"),
         "moves[0].damaged"},
        {"skipping", "{'skip_contradictions':true,'repair_reason':'r'}"},
        {"skipping with no reason", "{'skip_contradictions':true}", "needs a repair_reason"},
    };
    EXPECT_VALIDATIONS(validate_settle, &ls__settle_request__descriptor, rows)
}

Test(stock_validate, locate)
{
    const struct validation rows[] = {
        {"2,000 warehouses", text_of("{'places':%s}", list_of("{'warehouse':'w'}", 2000))},
        {"2,001", text_of("{'places':%s}", list_of("{'warehouse':'w'}", 2001)), "0 to 2000"},
        {"no warehouse", "{'places':[{'sku':'s'}]}", "places[0].warehouse"},
        {"a bad SKU", "{'places':[{'sku':' ','warehouse':'w'}]}", "places[0].sku"},
    };
    EXPECT_VALIDATIONS(validate_locate, &ls__locate_request__descriptor, rows)
}
