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

Test(stock_validate, availability)
{
    const struct validation rows[] = {
        {"no SKUs", "{}"},
        {"1,000", text_of("{'skus':%s}", list_of("'s'", 1000))},
        {"1,001", text_of("{'skus':%s}", list_of("'s'", 1001)), "skus must have 0 to 1000"},
        {"an empty one", "{'skus':['s','']}", "skus[1] must"},
        {"32 warehouses", text_of("{'warehouses':%s}", list_of("'w'", 32))},
        {"33", text_of("{'warehouses':%s}", list_of("'w'", 33)), "warehouses must have 0 to 32"},
        {"an empty warehouse", "{'warehouses':['']}", "warehouses[0]"},
        {"the longest customer", text_of("{'customer_id':%s}", string_of(64))},
        {"a longer one", text_of("{'customer_id':%s}", string_of(65)), "customer_id"},
    };
    EXPECT_VALIDATIONS(validate_availability, &ls__availability_request__descriptor, rows)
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

#define LINE "{'sku':'s','quantity':1}"
#define LINES "'lines':[" LINE "]"

static const char *moved(const char *fields, const char *line, size_t count, size_t reason_size)
{
    return text_of("{'change_id':'c',%s'lines':%s,'reason':%s}", fields, list_of(line, count),
                   string_of(reason_size));
}

Test(stock_validate, receive)
{
    const struct validation rows[] = {
        {"no id", "{" LINES "}", "change_id"},
        {"a dry run needs none", "{'dry_run':true," LINES "}"},
        {"but takes no bad one", "{'dry_run':true,'change_id':' '," LINES "}", "change_id"},
        {"a bad warehouse", moved("'warehouse':' ',", LINE, 1, 0), "warehouse"},
        {"no lines", moved("", LINE, 0, 0), "lines must have 1 to 10000"},
        {"10,000 lines", moved("", LINE, 10000, 0)},
        {"10,001 lines", moved("", LINE, 10001, 0), "lines must have 1 to 10000"},
        {"no SKU", moved("", LINE ",{'quantity':1}", 1, 0), "lines[1].sku"},
        {"no quantity", moved("", "{'sku':'s'}", 1, 0), "lines[0].quantity"},
        {"a negative one", moved("", "{'sku':'s','quantity':-1}", 1, 0), "lines[0].quantity"},
        {"the most", moved("", "{'sku':'s','quantity':1000000000}", 1, 0)},
        {"more", moved("", "{'sku':'s','quantity':1000000001}", 1, 0), "lines[0].quantity"},
        {"a price is not used", moved("", "{'sku':'s','quantity':1,'unit_price':-1}", 1, 0)},
        {"postage", moved("", "{'sku':'s','quantity':1,'no_stock':true}", 1, 0),
         "lines[0].no_stock"},
        {"a reason of over 4 KiB", moved("", LINE, 1, 4097), "reason"},
        {"4 MiB of reasons", moved("", LINE, 1024, 4096)},
        {"a line more", moved("", LINE, 1025, 4096), "with so many lines, the limit is 4092"},
    };
    EXPECT_VALIDATIONS(validate_receive, &ls__receive_request__descriptor, rows)
}

#define TO_W "'destination':'w',"

Test(stock_validate, transfer)
{
    const struct validation rows[] = {
        {"no id", "{" TO_W LINES "}", "change_id"},
        {"a dry run needs none", "{'dry_run':true," TO_W LINES "}"},
        {"from main", moved(TO_W, LINE, 1, 0)},
        {"to main", moved("'source':'w',", LINE, 1, 0)},
        {"neither side", moved("", LINE, 1, 0), "both main"},
        {"from main by name", moved("'source':'main',", LINE, 1, 0), "both main"},
        {"to main by name", moved("'destination':'main',", LINE, 1, 0), "both main"},
        {"to itself", moved(TO_W "'source':'w',", LINE, 1, 0), "both w"},
        {"a bad source", moved("'source':' ',", LINE, 1, 0), "source must"},
        {"a bad destination", moved("'destination':' ',", LINE, 1, 0), "destination must"},
        {"no lines", moved(TO_W, LINE, 0, 0), "lines must have 1 to 5000"},
        {"5,000 lines", moved(TO_W, LINE, 5000, 0)},
        {"5,001 lines", moved(TO_W, LINE, 5001, 0), "lines must have 1 to 5000"},
        {"backwards", moved(TO_W, "{'sku':'s','quantity':-1}", 1, 0), "lines[0].quantity"},
        {"2 MiB of reasons", moved(TO_W, LINE, 512, 4096)},
        {"a line more", moved(TO_W, LINE, 513, 4096), "with so many lines, the limit is 4088"},
    };
    EXPECT_VALIDATIONS(validate_transfer, &ls__transfer_request__descriptor, rows)
}

static const char *change_of(const char *field, const char *item, size_t count)
{
    return text_of("{'change_id':'c','%s':%s}", field, list_of(item, count));
}

Test(stock_validate, remove)
{
    const struct validation rows[] = {
        {"no id", "{'levels':[{'sku':'s'}]}", "change_id"},
        {"no levels", change_of("levels", "", 0), "levels must have 1 to 10000"},
        {"10,000", change_of("levels", "{'sku':'s'}", 10000)},
        {"10,001", change_of("levels", "{'sku':'s'}", 10001), "levels must have 1 to 10000"},
        {"no SKU", change_of("levels", "{'sku':'s'},{'warehouse':'w'}", 1), "levels[1].sku"},
        {"a bad warehouse", change_of("levels", "{'sku':'s','warehouse':' '}", 1),
         "levels[0].warehouse"},
    };
    EXPECT_VALIDATIONS(validate_remove, &ls__remove_request__descriptor, rows)
}

Test(stock_validate, set_rules)
{
    const struct validation rows[] = {
        {"no id", "{'rules':[{'sku':'s'}]}", "change_id"},
        {"a dry run needs none", "{'dry_run':true,'rules':[{'sku':'s'}]}"},
        {"no rules", change_of("rules", "", 0), "rules must have 1 to 10000"},
        {"10,000", change_of("rules", "{'sku':'s'}", 10000)},
        {"10,001", change_of("rules", "{'sku':'s'}", 10001), "rules must have 1 to 10000"},
        {"no SKU", change_of("rules", "{'sku':'s'},{'low_at':1}", 1), "rules[1].sku"},
        {"a bad warehouse", change_of("rules", "{'sku':'s','warehouse':' '}", 1),
         "rules[0].warehouse"},
    };
    EXPECT_VALIDATIONS(validate_set_rules, &ls__set_rules_request__descriptor, rows)
}

static const char *rule_of(const char *name, int value)
{
    return change_of("rules", text_of("{'sku':'s','%s':%d}", name, value), 1);
}

Test(stock_validate, each_rule)
{
    static const char *const names[] = {"keep_back", "backorder_limit", "incoming", "low_at"};
    EACH (name, names) {
        const char *fault = text_of("rules[0].%s must be from 0 to 1000000000", *name);
        const struct validation rows[] = {
            {"negative", rule_of(*name, -1), fault},
            {text_of("%s of 0", *name), rule_of(*name, 0)},
            {text_of("the largest %s", *name), rule_of(*name, 1000000000)},
            {"more", rule_of(*name, 1000000001), fault},
        };
        EXPECT_VALIDATIONS(validate_set_rules, &ls__set_rules_request__descriptor, rows)
    }
}

Test(stock_validate, set_limit)
{
    const struct validation rows[] = {
        {"no id", "{'sku':'s','per_customer':1}", "change_id"},
        {"no SKU", "{'change_id':'c','per_customer':1}", "sku"},
        {"no number lifts nothing", "{'change_id':'c','sku':'s'}", "per_customer is required"},
        {"0 does", "{'change_id':'c','sku':'s','per_customer':0}"},
        {"negative", "{'change_id':'c','sku':'s','per_customer':-1}", "per_customer"},
        {"the most", "{'change_id':'c','sku':'s','per_customer':1000000000}"},
        {"more", "{'change_id':'c','sku':'s','per_customer':1000000001}", "per_customer"},
    };
    EXPECT_VALIDATIONS(validate_set_limit, &ls__set_limit_request__descriptor, rows)
}

Test(stock_validate, set_warehouse)
{
    const struct validation rows[] = {
        {"no id", "{'warehouse':'w'}", "change_id"},
        {"main, as it is", "{'change_id':'c'}"},
        {"the longest name", text_of("{'change_id':'c','warehouse':%s}", string_of(64))},
        {"a longer one", text_of("{'change_id':'c','warehouse':%s}", string_of(65)), "warehouse"},
        {"the highest", "{'change_id':'c','priority':1000000000}"},
        {"higher", "{'change_id':'c','priority':1000000001}", "priority"},
        {"the lowest", "{'change_id':'c','priority':-1000000000}"},
        {"lower", "{'change_id':'c','priority':-1000000001}", "priority"},
    };
    EXPECT_VALIDATIONS(validate_set_warehouse, &ls__set_warehouse_request__descriptor, rows)
}

static const char *orders(const char *order, size_t count)
{
    return text_of("{'orders':%s}", list_of(order, count));
}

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
        {"the longest customer",
         orders(text_of("{'order_id':'o','customer_id':%s," LINES "}", string_of(64)), 1)},
        {"a bad customer", orders("{'order_id':'o','customer_id':'a\\nb'," LINES "}", 1),
         "orders[0].customer_id"},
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
