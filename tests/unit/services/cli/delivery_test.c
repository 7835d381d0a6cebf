#include "services/cli/stock/files/delivery.h"

#include "tests/unit/services/cli/files.h"

SUITE(delivery_note);

static const char *show(const void *item)
{
    return text_of("%" PRId64, ((const struct delivered *)item)->quantity);
}

static const struct file_kind delivery = {delivery_read, sizeof(struct delivered), show};

Test(delivery_note, gives_what_has_arrived)
{
    static const struct file files[] = {
        {"plain", "sku,qty\nB,2\nA,1\n", "A/main=1 B/main=2 "},
        {"as a spreadsheet saves it", "Note 7\r\n\r\nQUANTITY;Item No.\r\n 2,0 ;007\r\n;\r\n",
         "007/main=2 "},
        {"lines add up", "sku,lot,qty\nA,1,2\nB,1,1\nA,2,2\n", "A/main=4 B/main=1 "},
        {"nothing came", "sku,qty\nA,0\nB,\nC,-\nD,1\n", "D/main=1 #2 #3 #4 "},
        {"sums", "sku,name,qty\nA,a,2\n,Total,2\nTotal units,,2\n", "A/main=2 #3 #4 "},
        {"delivered", "sku,Ordered,Delivered,To follow\nA,9,7,2\n", "A/main=7 "},
        {"shipped", "sku,Qty B/O,Qty Shipped,Order Qty\nA,2,7,9\n", "A/main=7 "},
        {"received", "sku,quantity_received,quantity_ordered\nA,7,9\n", "A/main=7 "},
        {"with a unit", "sku,Delivered qty (pcs)\nA,7\n", "A/main=7 "},
        {"nothing delivered of an order", "sku,Ordered,Delivered\nA,9,\nB,1,1\n", "B/main=1 #2 "},
        {"plain beside ordered", "sku,Ordered,Qty,Backordered\nA,9,7,2\n", "A/main=7 "},
        {"no quantities", "sku,Qty,Received by,Delivery date,Ship to,Order,Unit\nA,7,,,,1,1\n",
         "A/main=7 "},
        {"beside the stock", "sku,On hand,Received\nA,50,7\n", "A/main=7 "},
        {"a line's id", "ID,sku,qty\n1,A,7\n", "A/main=7 "},
        {"a chosen column",
         "sku,Shipped,Received\nA,9,7\n",
         "A/main=7 ",
         {.quantity_column = "received"}},
        {"stock on purpose", "sku,on_hand\nA,7\n", "A/main=7 ", {.quantity_column = "on_hand"}},
        {"a known warehouse", "sku,qty,Location\nA,1,North Yard\n", "A/north-yard=1 #2 "},
        {"a new warehouse", "sku,qty,warehouse\nA,1,w\nB,0,v\n", "A/w=1 #3 "},
        {"bins", "sku,qty,Location\nA,1,a1\nA,2,a2\n", "A/w=3 ", {.warehouse = "w"}},
    };
    EACH (file, files)
        expect_file(&delivery, file);
}

Test(delivery_note, is_refused_with_the_cause)
{
    static const struct file files[] = {
        {"negative", "sku,qty\nA,5\nA,-1\n", "line 3: the quantity -1 is negative"},
        {"each bad row", "sku,qty\nA,1.5\nB,\"1,200\"\n", "number. line 3: the quantity"},
        {"too many", "sku,qty\nA,1000000001\n", "line 2: the quantity must be from"},
        {"too many together", "sku,qty\nA,1000000000\nA,1\n", "the lines of A add up"},
        {"nothing at all", "sku,Ordered,Received\nA,5,\n", "no rows with a SKU and a quantity"},
        {"only an order", "sku,Qty ordered,Backordered\nA,5,1\n", "--quantity-column"},
        {"two that arrived", "sku,Shipped,Received\nA,9,7\n", "both \"Shipped\" and \"Received\""},
        {"plain or arrived", "sku,Qty,Delivered\nA,9,7\n", "choose one with --quantity-column"},
        {"plain or unclear", "sku,Qty,Delivered today\nA,9,7\n", "both \"Qty\" and"},
        {"two plain ones", "sku,Qty,Units\nA,2,24\n", "both \"Qty\" and \"Units\""},
        {"plain with backorders", "sku,Qty,Backordered\nA,9,2\n", "may include the units"},
        {"two SKUs", "Item code,Part no,Qty\nA,B,1\n", "choose one with --sku-column"},
        {"two warehouses", "sku,qty,warehouse\nA,1,v\nB,1,w\n",
         "line 2 is for the warehouse \"v\", and line 3 for \"w\""},
        {"one by the flag",
         "sku,qty,warehouse\nA,1,v\nB,1,\n",
         "a delivery goes to one",
         {.warehouse = "w"}},
        {"merged cells", "sku,qty,warehouse\nA,1,v\nB,1,\n", "line 3: the warehouse is empty"},
        {"a bin", "sku,qty,Location\nA,1,a1\n", "\"a1\", which is no known warehouse"},
        {"a misspelt title", "sku,qty,warehose\nA,1,v\n", "may name the warehouses"},
    };
    EACH (file, files)
        expect_file_refused(&delivery, file);
}

Test(delivery_note, is_no_list_of_stock)
{
    static const char *const headers[] = {
        "sku,warehouse,on_hand,locked,available,counted_at_utc",
        "sku,Qty,On hand",
        "SKU;Available",
        "sku,qty,counted_at",
        "Handle,SKU,Location,Incoming,Available,On hand",
        "Handle,SKU,COO,Quay",
        "Handle,Variant SKU,Variant Inventory Qty",
        "ID,SKU,Stock",
        "sku,qty,is_in_stock",
        "source_code,sku,status,quantity",
        "seller-sku\tquantity",
        "SKU,Current Quantity Quay",
        "ID;Reference;Quantity",
        "Location,Product,Quantity",
    };
    EACH (header, headers)
        expect_file_refused(&delivery, &(struct file){*header, *header, "a list of stock"});
}
