#include "tests/simulation/shop.h"

#include <glib.h>
#include <inttypes.h>

const char *const method_names[] = {"Submit", "Pay",   "Extend", "Confirm",
                                    "Cancel", "Amend", "Ship",   "Return"};
const char *const state_names[] = {"absent",    "UNPAID",  "PAID",    "SHIPPED",
                                   "CANCELLED", "EXPIRED", "ABORTED", "CONFIRMED"};
const char *const chore_names[] = {"Count",  "Adjust",   "Receive",  "Transfer",
                                   "Remove", "SetRules", "SetLimit", "SetWarehouse"};
const char *const level_rule_names[] = {"keep_back", "backorder_limit", "incoming", "low_at"};
/* These are sorted, and each name has an initial of its own. */
const char *const customer_names[] = {"ann", "bob", "cy"};
const char *const sku_names[] = {"apple", "bean", "corn", "postage", "voucher"};
const char *const warehouse_names[] = {"east", "north", "west"};

static int number_of(const char *const *names, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (*names[i] == *name)
            return i;
    g_assert_not_reached();
}

int sku_number(const char *name)
{
    return number_of(sku_names, SKUS, name);
}

int warehouse_number(const char *name)
{
    return number_of(warehouse_names, WAREHOUSES, name);
}

int customer_number(const char *name)
{
    return number_of(customer_names, CUSTOMERS, name);
}

int64_t items_quantity(const struct items *items, int sku)
{
    int64_t sum = 0;
    for (int i = 0; i < items->count; i++)
        sum += items->at[i].sku == sku ? items->at[i].quantity : 0;
    return sum;
}

int64_t lines_quantity(const struct order_view *order, int sku)
{
    int64_t sum = 0;
    for (int i = 0; i < order->line_count; i++)
        sum += order->lines[i].sku == sku ? order->lines[i].quantity : 0;
    return sum;
}

int64_t units_of_sku(const struct units *units, int sku)
{
    int64_t sum = 0;
    for (int place = 0; place < WAREHOUSES; place++)
        sum += units->at[sku][place];
    return sum;
}

int64_t units_total(const struct units *units)
{
    int64_t sum = 0;
    for (int sku = 0; sku < GOODS; sku++)
        sum += units_of_sku(units, sku);
    return sum;
}

static GString *emptied(GString **text)
{
    return *text = *text ? g_string_truncate(*text, 0) : g_string_new("");
}

static void add_items(GString *text, const char *sign, const struct items *items)
{
    for (const struct item *item = items->at; item < items->at + items->count; item++) {
        g_string_append_printf(text, ", %s%d %s", sign, item->quantity, sku_names[item->sku]);
        if (item->price != 0)
            g_string_append_printf(text, " at %d", item->price);
        if (item->warehouse != NONE)
            g_string_append_printf(text, " in %s", warehouse_names[item->warehouse]);
        if (item->damaged > 0)
            g_string_append_printf(text, " (%d damaged)", item->damaged);
    }
}

const char *buyer_text(const struct buyer *buyer)
{
    static GString *text;
    g_string_printf(emptied(&text), "for %s",
                    buyer->customer == NONE ? "no customer" : customer_names[buyer->customer]);
    for (int i = 0; i < buyer->warehouse_count; i++)
        g_string_append_printf(text, "%s%s", i == 0 ? ", from " : " or ",
                               warehouse_names[buyer->warehouses[i]]);
    return text->str;
}

const char *request_text(const struct request *request)
{
    static GString *text;
    g_string_printf(emptied(&text), "#%d %s", request->serial, method_names[request->method]);
    if (request->id != NONE)
        g_string_append_printf(text, " id %d", request->id);
    add_items(text, "-", &request->removals);
    add_items(text, "", &request->items);
    if (request->method == SUBMIT)
        g_string_append_printf(text, ", %s", buyer_text(&request->buyer));
    if (request->time_ms > 0)
        g_string_append_printf(text, ", time %" PRId64, request->time_ms);
    if (request->if_version > 0)
        g_string_append_printf(text, ", if version %" PRId64, request->if_version);
    return g_string_append(text, request->revives ? ", revive" : "")->str;
}

const char *chore_text(const struct chore *chore)
{
    static GString *text;
    g_string_append(emptied(&text), chore_names[chore->kind]);
    add_items(text, "", &chore->items);
    if (chore->kind != SET_LIMIT)
        g_string_append_printf(text, ", in %s", warehouse_names[chore->warehouse]);
    if (chore->kind == TRANSFER)
        g_string_append_printf(text, ", to %s", warehouse_names[chore->destination]);
    if (chore->kind == SET_WAREHOUSE)
        g_string_append_printf(text, ", priority %d%s", chore->priority,
                               chore->not_for_sale ? ", not for sale" : "");
    for (int rule = 0; chore->kind == SET_RULES && rule < RULES; rule++)
        if (chore->rules[rule] != NONE)
            g_string_append_printf(text, ", %s %" PRId64, level_rule_names[rule],
                                   chore->rules[rule]);
    if (chore->found != 0)
        g_string_append_printf(text, ", finding %+" PRId64, chore->found);
    if (chore->at_ms > 0)
        g_string_append_printf(text, ", time %" PRId64, chore->at_ms);
    return g_string_append(text, chore->never_reopen ? ", never_reopen" : "")->str;
}

const char *units_text(const struct units *units)
{
    static GString *text;
    emptied(&text);
    EACH_LEVEL (sku, place)
        if (units->at[sku][place] != 0)
            g_string_append_printf(text, "%s%" PRId64 " %s in %s", text->len > 0 ? ", " : "",
                                   units->at[sku][place], sku_names[sku], warehouse_names[place]);
    return text->len > 0 ? text->str : "nothing";
}
