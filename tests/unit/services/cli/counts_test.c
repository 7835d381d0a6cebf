#include "services/cli/stock/files/counts.h"

#include "tests/unit/services/cli/files.h"

SUITE(stock_file);

static const char *show(const void *item)
{
    const struct count *count = item;
    return count->kind == COUNT_SKIPPED ? NULL : text_of("%" PRId64, count->on_hand);
}

static const struct file_kind counts = {counts_read, sizeof(struct count), show};

Test(stock_file, is_read_as_shops_export_it)
{
    static const struct file files[] = {
        {"Shopify, a row for each location",
         "Handle,SKU,HS Code,COO,Location,Available,On "
         "hand\na,A,,,v,3,4\na,A,,,w,4,4\nb,B,,,v,,not stocked\n",
         "A/v=4 A/w=4 #4 "},
        {"Shopify, with a new count",
         "SKU,COO,Location,Bin name,Available (not editable),On hand (current),On hand "
         "(new)\nA,,v,,5,7,\nB,,v,,3,3,0\n",
         "A/v=7 B/v=0 "},
        {"Shopify, a column for each location",
         "Handle,SKU,HS Code,COO,Quay Shop,Hill\na,A,,,4,11\nb,B,,,not stocked,6\n",
         "A/Hill=11 A/Quay Shop=4 B/Hill=6 #3 "},
        {"Shopify's products",
         "Handle,Variant SKU,Variant Inventory Qty,Image Src\na,A,2,x\na,,,y\nb,,40,\n",
         "A/main=2 #4 "},
        {"Shopify's newer products", "URL handle,SKU,Inventory quantity\na,A,2\n", "A/main=2 "},
        {"WooCommerce",
         "ID,SKU,In stock?,Stock\n1,A,1,\n2,B,1,4\n3,C,backorder,'-1\n4,D,1,parent\n",
         "B/main=4 C/main=0 #2 #4 #5 "},
        {"Magento's sources", "source_code,sku,status,quantity\nv,A,1,6.0000\nw,A,0.0,20\n",
         "A/v=6 A/w=0 #3 "},
        {"Magento's products", "sku,store_view_code,qty,out_of_stock_qty\nA,de,,\nA,,5.0000,0\n",
         "A/main=5 #2 "},
        {"Amazon's listings", "item-name\tseller-sku\tquantity\nx\tA\t5\ny\tB\t\n", "A/main=5 #3 "},
        {"Amazon's fulfilment",
         "sku\tmfn-fulfillable-quantity\tafn-fulfillable-quantity\nA\t\t3\nB\t2\t0\n",
         "A/main=3 B/main=2 "},
        {"Amazon's conditions",
         "seller-sku\tWarehouse-Condition-code\tQuantity "
         "Available\nA\tUNSELLABLE\t9\nA\tSELLABLE\t2\n",
         "A/main=2 #2 "},
        {"Square",
         "Token,SKU,Current Quantity Quay,New Quantity Quay,Stock Alert Count Quay,Current "
         "Quantity Hill,New Quantity Hill\nt,A,1,,9,2,5\n",
         "A/Hill=5 A/Quay=1 "},
        {"Squarespace", "Product ID [Non Editable],SKU,Stock\n1,A,3\n2,B,Unlimited\n",
         "A/main=3 #3 "},
        {"ERPNext's balance",
         "Item,Item Name,Warehouse,Balance Qty,In Qty\nA,a,w,3.0,9\nTotal,,,3,9\n", "A/w=3 #3 "},
        {"ERPNext's projection", "Item Code,Warehouse,Actual Qty,Projected Qty\nA,w,3,1\n",
         "A/w=3 "},
        {"Magento's product that is switched off", "sku,qty,is_in_stock\nA,100,0\nB,2,1\n",
         "A/main=0 B/main=2 #2 "},
        {"Shopify's guard on digits", "Handle,Variant SKU,Variant Inventory Qty\nh,'00123,4\n",
         "00123/main=4 "},
        {"Odoo's sold goods",
         "Product,Location,Quantity\n[A] a,WH,3\n[A] a,Partners/Customers,40\n", "A/WH=3 #3 "},
        {"Odoo's products", "Name,Internal Reference,Quantity On Hand\na,A,3.0\n", "A/main=3 "},
        {"Odoo's locations",
         "Location,Product,Inventoried Quantity,Counted Quantity\nWH/Stock,[A] "
         "a,3.0,0.0\nWH/Stock,b,1,0\n",
         "A/WH/Stock=3 #3 "},
        {"PrestaShop's products", "ID;Reference #;Quantity;Warehouse\n1;A;12;0\n", "A/main=12 "},
        {"PrestaShop's stock",
         "Product reference;Combination reference;Physical quantity;Available "
         "quantity\nA;N/A;3;2\nB;B1;4;4\n",
         "A/main=3 B1/main=4 "},
        {"elsewhere 0 is a name", "id,sku,qty,warehouse\n1,A,1,0\n", "A/0=1 "},
        {"a report of movements", "sku,Received,On hand\nA,5,7\n", "A/main=7 #1 "},
        {"a day of receipt", "sku,qty,Date received,On order\nA,5,May,9\n", "A/main=5 "},
        {"our own titles win", "Item Code,sku,Stock,qty,Location,warehouse\nx,A,9,1,v,w\n",
         "A/w=1 "},
    };
    EACH (file, files)
        expect_file(&counts, file);
}

Test(stock_file, is_read_in_the_forms_that_people_save)
{
    static const struct file files[] = {
        {"plain", "sku,on_hand\nB,2\nA,1", "A/main=1 B/main=2 "},
        {"any order and case", "Qty,x,WAREHOUSE,Sku\n1,2,w,A\n", "A/w=1 "},
        {"spaces in a name", "SKU #,On Hand\nA,1\n", "A/main=1 "},
        {"semicolons", "sku;quantity\nA,B;1,0\n", "A,B/main=1 "},
        {"tabs", "x\tsku\tqty\n\tA;B\t1\n", "A;B/main=1 "},
        {"a mark and CRLF", "\xEF\xBB\xBFwarehouse,sku,qty\r\nw,A,1\r\n", "A/w=1 "},
        {"CR", "sku,qty\rA,1\rB,2\r", "A/main=1 B/main=2 "},
        {"a title and empty rows", "sep=,\nSKU,list\n\nsku,qty\n,\nA,1\n\n", "A/main=1 "},
        {"padding", " sku , qty\n \" A\" ,\u00A01 \n", "A/main=1 "},
        {"quotes", "sku,x,qty\n\"A,\"\"1\"\"\",\"a\nb\",1\n12\" TIN,,2\n",
         "12\" TIN/main=2 A,\"1\"/main=1 "},
        {"a comma ends each row", "sku,qty\nA,1,\n", "A/main=1 "},
        {"three digits in the next column", "sku,qty,price\nA,1,200\n", "A/main=1 "},
        {"SKUs stay as typed", "sku,qty\n007,1\n7,2\n7.0,3\n'7,4\n=7,5\n",
         "'7/main=4 007/main=1 7/main=2 7.0/main=3 =7/main=5 "},
        {"guards", "sku,warehouse,qty\n'=1,'-w,1\n", "=1/-w=1 "},
        {"a guarded barcode", "sku,qty\n'5.1E+12,1\n", "5.1E+12/main=1 "},
        {"a last cell left off", "sku,qty,note\nA,1\n", "A/main=1 "},
        {"a share beside the count", "sku,Qty %,Qty\nA,50,1\n", "A/main=1 "},
        {"a repeat that agrees", "sku,qty\nA,1\nA,1.0\n", "A/main=1 "},
        {"other levels", "sku,warehouse,qty\nA,v,1\nA,w,2\na,v,3\n", "A/v=1 A/w=2 a/v=3 "},
        {"a SKU called Total", "sku,warehouse,qty\nTotal,w,1\n", "Total/w=1 "},
        {"the largest count", "sku,qty\nA,9007199254740991\n", "A/main=9007199254740991 "},
        {"--warehouse", "sku,qty,warehouse\nA,1\nB,2,v\n", "A/w=1 B/v=2 ", {.warehouse = "w"}},
        {"--warehouse agrees", "sku,qty,warehouse\nA,1,w\n", "A/w=1 ", {.warehouse = "w"}},
        {"named columns", "#,QUANTITÉ,qty,lieu,\nA,1,2,w,\n", "A/w=1 ", {"#", "quantité", "Lieu"}},
        {"bars", "sku|qty\nA|1\n", "A/main=1 "},
        {"a sum", "sku,qty\nA,1\nTOTAL:,1\n", "A/main=1 #3 "},
        {"a stored spelling", "sku,qty,warehouse\nA,1,North Yard.\n", "A/north-yard=1 #2 "},
        {"in the flag too", "sku,qty\nA,1\n", "A/north-yard=1 #2 ", {.warehouse = "NORTH YARD"}},
        {"stored twins", "sku,qty,warehouse\nA,1,twin\nA,2,Twin\n", "A/Twin=2 A/twin=1 "},
        {"two spellings", "sku,qty,warehouse\nA,1,Quay\nB,2,quay\n", "A/Quay=1 B/Quay=2 #3 "},
        {"a guess gives way", "sku,qty,Location\nA,1,v\n", "A/w=1 ", {.warehouse = "w"}},
        {"--sum", "sku,bin,qty\nA,1,12\nA,2,12\nA,3,-2\n", "A/main=22 ", {.is_summed = true}},
        {"--sum of locations",
         "Handle,sku,COO,u,v\na,A,,1,2\n",
         "A/w=3 ",
         {.warehouse = "w", .is_summed = true}},
        {"a named column keeps Amazon's conditions",
         "seller-sku,Warehouse-Condition-code,Quantity Available\nA,UNSELLABLE,9\n",
         "A/main=0 #2 ",
         {.quantity_column = "Quantity Available"}},
        {"a balance that overflows",
         "sku,qty,locked,available,counted_at_utc\nA,1,1,-9223372036854775808,\n", "A/main=1 "},
        {"one of the locations",
         "Handle,sku,COO,u,v\na,A,,1,2\n",
         "A/main=2 ",
         {.quantity_column = "v"}},
        {"counts after all", "sku,qty,Received\nA,1,2\n", "A/main=1 ", {.quantity_column = "qty"}},
        {"--encoding", "sku,qty\n\x80,1\n", "€/main=1 ", .encoding = "windows-1252"},
        {"a mark overrules it", "\xEF\xBB\xBFsku,qty\né,1\n", "é/main=1 ", .encoding = "latin1"},
        {"UTF-16", "\xFF\xFEs\0k\0u\0,\0q\0t\0y\0\n\0A\0,\0001\0", "A/main=1 ", .size = 24},
    };
    EACH (file, files)
        expect_file(&counts, file);
}

Test(stock_file, is_refused_with_the_line_and_the_cause)
{
    static const struct file files[] = {
        {"empty", "", "it is empty"},
        {"no rows", "sku,qty\n\n", "no rows"},
        {"no count", "Title\nsku;Menge\nA;1\n",
         "--quantity-column. Line 2 has: \"sku\", \"Menge\""},
        {"a named column is absent",
         "sku,qty\nA,1\n",
         "--warehouse-column",
         {.warehouse_column = "site"}},
        {"a delivery note", "Note 7\nsku;Delivered\nA;1\n",
         "line 2: with its column \"Delivered\" this looks like a delivery"},
        {"one under a long title",
         "Acme Ltd, Unit 4, Mill Lane, Leeds, LS1\nItem "
         "code;Description;Ordered;Delivered\nA;a;2;1\n",
         "line 2: with its column \"Ordered\" this looks like a delivery"},
        {"one under a padded title", "Note 7;;;\nPart No;Description;Ordered;Delivered\nA;a;2;1\n",
         "lockstock stock receive"},
        {"one with a plain quantity", "sku,Qty,Qty received\nA,2,1\n", "lockstock stock receive"},
        {"one with what was ordered", "sku,Ordered,Qty\nA,2,1\n", "lockstock stock receive"},
        {"not Shopify's", "sku,COO,Price\nA,,3\n", "no header names"},
        {"two guesses", "sku,qty,Location,Depot\n", "choose one with --warehouse-column"},
        {"bins", "sku,bin,qty\nA,1,12\nA,2,12\n", "\"bin 1\" on line 2; add them up with --sum"},
        {"locations in one warehouse",
         "sku,Location,qty\nA,u,4\nA,v,4\n",
         "\"Location u\"",
         {.warehouse = "w"}},
        {"too large a sum",
         "sku,qty\nA,9007199254740991\nA,1\n",
         "line 3: the sum",
         {.is_summed = true}},
        {"letter case", "sku,warehouse,qty\nA,quay,10\nA,Quay,8\n",
         "line 3: A in quay is counted as 8"},
        {"Unicode form", "sku,warehouse,qty\nA,\u00E9,10\nA,e\u0301,8\n", "is counted as 8"},
        {"like both twins", "sku,warehouse,qty\nA,TWIN,1\n", "line 2: several warehouses"},
        {"twins", "sku,qty,SKU\n", "line 1: two columns could be sku"},
        {"rivals", "sku,qty,on_hand\n", "both qty and on_hand; choose one with --quantity-column"},
        {"one column for two", "sku,qty\n1,1\n", "qty is chosen for two", {.sku_column = "qty"}},
        {"two counts", "sku,qty,warehouse\nA,1,main\nB,1\nA,2\n",
         "line 4: A in main is counted as 2 here and as 1 on line 2"},
        {"two times", "sku,qty,counted_at\nA,5,2030-01-31 09:00:00\nA,5,2030-01-31 17:00:00\n",
         "line 3: A in main has another time on line 2"},
        {"faults in line order", "sku,qty\nA,1\nA,2\nB,x\n", "--sum. line 4: the quantity"},
        {"lines inside a cell count", "sku,qty,x\r\nA,1,\"a\r\nb\"\r\nB,x\r\n",
         "line 4: the quantity"},
        {"only skipped rows", "sku,qty\nA\n", "no rows with a SKU and a count"},
        {"a cell left out", "sku,name,qty,price\nA,5,12\n", "line 2: the row has fewer cells"},
        {"merged cells", "warehouse,sku,qty\nleeds,A,4\n,B,5\n", "line 3: the warehouse is empty"},
        {"a cut file", "sku,qty,warehouse\nA,1,leeds\nB,3", "line 3: the warehouse is empty"},
        {"a value", "sku,On hand (£)\nA,120.00\n", "no header names"},
        {"a change", "sku,Qty +/-\nA,1\n", "no header names"},
        {"a rounded barcode", "sku,qty\n5.01235E+12,1\n", "line 2: the SKU 5.01235E+12 looks"},
        {"2^53", "sku,qty\nA,9007199254740992\n", "line 2: the quantity must be from"},
        {"a control character", "sku,qty\n\"A\nB\",1\n", "line 2: the SKU must hold no control"},
        {"a bad warehouse", "sku,qty,warehouse\nA,1,a\tb\n", "line 2: the warehouse must"},
        {"a bare 1,200", "sku,qty\nA,1,200\n", "line 2: 1,200 is ambiguous"},
        {"1,200 before an empty cell", "sku,qty,note\nA,1,200,\n", "line 2: 1,200 is ambiguous"},
        {"1,200 into an untitled column", "sku,qty,\nA,1,200\n", "line 2: 1,200 is ambiguous"},
        {"a bare comma", "sku,qty\nA,1,2\n", "line 2: the row has more cells"},
        {"an open quote", "sku,qty\nA,1\n\"B,2\nC,3\n", "line 3: a quote is never closed"},
        {"a quote swallows a row", "sku,qty,x\nA,1,\"a\nB,2,\"b\"\n", "line 2: a stray quote"},
        {"a formula for text", "sku,qty\n=\"007\",1\n", "line 2: the SKU =\"007\" is a formula"},
        {"--warehouse disagrees",
         "sku,qty,warehouse\nA,1,v\n",
         "line 2: the row names the warehouse v",
         {.warehouse = "w"}},
        {"Latin-1", "sku,qty,x\r\nA,1,\r\nB,2,\xE9\r\n",
         "line 3: the text is not UTF-8; name its encoding, as in --encoding"},
        {"not that encoding", "sku,qty\n\xE9,1\n", "line 2: the text is not ASCII",
         .encoding = "ASCII"},
        {"half a character", "sku,qty\nA,1\x82", "line 2: the text is not SJIS",
         .encoding = "SJIS"},
        {"no such encoding", "sku,qty\nA,1\n", "--encoding ansi9 is not known",
         .encoding = "ansi9"},
        {"half a workbook", "PK\3\4\0\0", "not an .xlsx workbook", .size = 6},
        {"UTF-16 with no mark", "s\0k\0", "--encoding UTF-16LE", .size = 4},
    };
    EACH (file, files)
        expect_file_refused(&counts, file);
}
