#include "services/cli/stock/files/rulebook.h"

#include "tests/unit/services/cli/files.h"

SUITE(rules_file);

/* As "1,,100,". */
static const char *show(const void *item)
{
    const int32_t *values = ((const struct level_rules *)item)->values;
    const char *text = "";
    for (size_t i = 0; i < RULEBOOK_WIDTH; i++)
        text = text_of("%s%s%s", text, i > 0 ? "," : "",
                       values[i] == RULEBOOK_BLANK ? "" : text_of("%d", values[i]));
    return text;
}

static const struct file_kind rules = {rulebook_read, sizeof(struct level_rules), show};

Test(rules_file, gives_the_rules_that_are_filled_in)
{
    static const struct file files[] = {
        {"all", "low_at,incoming,backorder_limit,keep_back,sku\n4,3,2,1,A\n", "A/main=1,2,3,4 "},
        {"empty is not 0", "sku,keep_back,low_at\nA,0,\nB,,\n", "A/main=0,,, "},
        {"as a spreadsheet saves it",
         "Rules\r\n\r\nSKU;Keep Back;Warehouse\r\nA; 2,0 ;North Yard\r\n", "A/north-yard=2,,, #4 "},
        {"rows that agree", "sku,keep_back,low_at\nA,1,\nA,1,5\n", "A/main=1,,,5 "},
        {"other columns", "sku,Name,Lot,Incoming,Incoming date,Income\nA,a,1,5,May,9\n",
         "A/main=,,5, "},
        {"our export", "sku,on_hand,locked,available,incoming\nA,1,0,1,5\n", "A/main=,,5, "},
        {"counts and rules", "sku,on_hand,keep_back,incoming\nA,9,1,5\n", "A/main=1,,5, "},
        {"a rule added to Shopify's", "Handle,SKU,Incoming,keep_back\nh,'1,40,2\n",
         "1/main=2,,, #1 "},
        {"Shopify's on purpose",
         "Handle,SKU,Incoming\nh,A,40\n",
         "A/main=,,40, ",
         {.incoming_column = "Incoming"}},
    };
    EACH (file, files)
        expect_file(&rules, file);
}

Test(rules_file, is_refused_with_the_cause)
{
    static const struct file files[] = {
        {"each bad row", "sku,incoming\nA,-1\nB,many\n", ". line 3: incoming \"many\" is not"},
        {"too many", "sku,low_at\nA,1000000001\n", "line 2: low_at must be from 0"},
        {"rows that disagree", "sku,low_at\nA,1\nA,2\n", "line 3: low_at of A in main is 2"},
        {"no rule", "sku,qty\nA,1\n", "any of keep_back, backorder_limit, incoming and low_at"},
        {"no SKU", "Artikel,low_at\nA,1\n", "--sku-column"},
        {"all empty", "sku,low_at\nA,\n", "no rows with a SKU and a rule"},
        {"twins", "sku,low_at,Low at\nA,1,2\n", "two columns could be low_at"},
        {"a letter dropped", "sku,low_at,keep_bak\nA,1,2\n",
         "\"keep_bak\" is no rule; if it means keep_back"},
        {"letters swapped", "sku,incoming,lwo_at\nA,1,2\n", "if it means low_at"},
        {"in a longer title", "sku,low_at,bakorder_limit\nA,1,2\n", "if it means backorder_limit"},
        {"the only rule", "sku,incomming\nA,1\n", "if it means incoming"},
        {"another word", "sku,low_at,Pre-orders\nA,1,2\n", "if it means incoming"},
        {"a limit", "sku,low_at,per_customer\nA,1,2\n", "lockstock stock limit"},
        {"a misspelt warehouse", "sku,low_at,wharehouse\nA,1,v\n", "may name the warehouses"},
        {"an unknown location", "sku,low_at,Location\nA,1,v\n", "no known warehouse"},
        {"Shopify", "Handle,SKU,Incoming,Available\nh,A,40,1\n", "not pre-orders"},
        {"Shopify's newer", "SKU,Incoming (not editable)\nA,40\n", "--incoming-column"},
        {"Shopify, trimmed", "SKU,Incoming,On hand\nA,40,1\n", "not pre-orders"},
        {"Odoo", "Internal Reference,Incoming,Outgoing\nA,40,1\n", "not pre-orders"},
    };
    EACH (file, files)
        expect_file_refused(&rules, file);
}
