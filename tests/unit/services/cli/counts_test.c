#include "services/cli/stock/import/counts.h"

#include "tests/unit/support/check.h"

SUITE(stock_file);

struct file {
    const char *name, *content;
    /* The counts as "SKU/warehouse=N ", or a part of the refusal. */
    const char *expected;
    struct counts_format format;
    /* For content with NULs. */
    size_t size;
};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* Returns whether the file would be imported. `*result` is its counts, or what is wrong. */
static bool read_file(const struct file *file, const char **result)
{
    const struct counts_format format = {
        or_empty(file->format.sku_column), or_empty(file->format.quantity_column),
        or_empty(file->format.warehouse_column), or_empty(file->format.warehouse),
        or_empty(file->format.encoding)};
    struct bytes content = {file->content, file->size ? file->size : strlen(file->content)};
    struct counts counts;
    struct status status;
    if (!counts_read(&scratch, &format, content, &counts, &status)) {
        *result = text_of("%s", status.message);
        return false;
    }
    *result = "";
    for (size_t i = 0; i < counts.fault_count; i++)
        *result =
            text_of("%sline %zu: %s. ", *result, counts.faults[i].line, counts.faults[i].message);
    for (size_t i = 0; counts.fault_count == 0 && i < counts.count; i++)
        *result = text_of("%s%s/%s=%" PRId64 " ", *result, counts.items[i].sku,
                          counts.items[i].warehouse, counts.items[i].on_hand);
    return counts.fault_count == 0;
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
        {"--encoding", "sku,qty\n\x80,1\n", "€/main=1 ", {.encoding = "windows-1252"}},
        {"a mark overrules it", "\xEF\xBB\xBFsku,qty\né,1\n", "é/main=1 ", {.encoding = "latin1"}},
        {"UTF-16", "\xFF\xFEs\0k\0u\0,\0q\0t\0y\0\n\0A\0,\0001\0", "A/main=1 ", .size = 24},
    };
    EACH (file, files) {
        const char *result = NULL;
        read_file(file, &result);
        expect_text(file->name, result, file->expected);
    }
}

Test(stock_file, is_refused_with_the_line_and_the_cause)
{
    static const struct file files[] = {
        {"empty", "", "no header names these columns: sku"},
        {"other delimiters", "sku|qty\nA|1\n", "commas, semicolons or tabs"},
        {"no rows", "sku,qty\n\n", "no rows"},
        {"no count", "Title\nsku;stock\n",
         "line 2: the header has no column called on_hand or quantity or qty (name another with "
         "--quantity-column)"},
        {"a named column is absent", "sku,qty\nA,1\n", "called site", {.warehouse_column = "site"}},
        {"twins", "sku,qty,SKU\n", "line 1: two columns are called sku"},
        {"rivals", "sku,qty,on_hand\n", "both on_hand and qty; choose one with --quantity-column"},
        {"one column for two", "sku,qty\n1,1\n", "qty is chosen for two", {.sku_column = "qty"}},
        {"two counts", "sku,qty,warehouse\nA,1,main\nB,1\nA,2\n",
         "line 4: A in main is counted as 2 here and as 1 on line 2"},
        {"faults in line order", "sku,qty\nA,1\nA,2\n,1\n",
         "keep one row. line 4: the SKU is empty"},
        {"lines inside a cell count", "sku,qty,x\r\nA,1,\"a\r\nb\"\r\nB,\r\n",
         "line 4: the quantity is empty"},
        {"a short row", "sku,qty\nA\n", "line 2: the quantity is empty"},
        {"a cell left out", "sku,name,qty,price\nA,5,12\n", "line 2: the row has fewer cells"},
        {"merged cells", "warehouse,sku,qty\nleeds,A,4\n,B,5\n", "line 3: the warehouse is empty"},
        {"a cut file", "sku,qty,warehouse\nA,1,leeds\nB,3", "line 3: the warehouse is empty"},
        {"a value", "sku,On hand (£)\nA,120.00\n", "no column called on_hand"},
        {"a change", "sku,Qty +/-\nA,1\n", "no column called on_hand"},
        {"a rounded barcode", "sku,qty\n5.01235E+12,1\n", "line 2: the SKU 5.01235E+12 looks"},
        {"negative", "sku,qty\nA,-1\n", "line 2: the quantity must be from 0"},
        {"2^53", "sku,qty\nA,9007199254740992\n", "line 2: the quantity must be from 0"},
        {"a control character", "sku,qty\n\"A\nB\",1\n", "line 2: the SKU must hold no control"},
        {"a bad warehouse", "sku,qty,warehouse\nA,1,a\tb\n", "line 2: the warehouse must"},
        {"a bare 1,200", "sku,qty\nA,1,200\n", "line 2: 1,200 is ambiguous"},
        {"1,200 before an empty cell", "sku,qty,note\nA,1,200,\n", "line 2: 1,200 is ambiguous"},
        {"1,200 into an untitled column", "sku,qty,\nA,1,200\n", "line 2: 1,200 is ambiguous"},
        {"a bare comma", "sku,qty\nA,1,2\n", "line 2: the row has more cells"},
        {"an open quote", "sku,qty\nA,1\n\"B,2\nC,3\n", "line 3: a quote is never closed"},
        {"a quote swallows a row", "sku,qty,x\nA,1,\"a\nB,2,\"b\"\n", "line 2: a stray quote"},
        {"a sum", "sku,qty\nA,1\nTOTAL:,1\n", "line 3: \"TOTAL:\" looks like a sum"},
        {"a formula for text", "sku,qty\n=\"007\",1\n", "line 2: the SKU =\"007\" is a formula"},
        {"--warehouse disagrees",
         "sku,qty,warehouse\nA,1,v\n",
         "line 2: the row names the warehouse v",
         {.warehouse = "w"}},
        {"Latin-1", "sku,qty,x\r\nA,1,\r\nB,2,\xE9\r\n",
         "line 3: the text is not UTF-8; name its encoding, as in --encoding"},
        {"not that encoding",
         "sku,qty\n\xE9,1\n",
         "line 2: the text is not ASCII",
         {.encoding = "ASCII"}},
        {"half a character",
         "sku,qty\nA,1\x82",
         "line 2: the text is not SJIS",
         {.encoding = "SJIS"}},
        {"no such encoding",
         "sku,qty\nA,1\n",
         "--encoding ansi9 is not known",
         {.encoding = "ansi9"}},
        {"a workbook", "PK\3\4\0\0", "line 1: a NUL byte is not text; save the file as CSV",
         .size = 6},
    };
    EACH (file, files) {
        const char *result = NULL;
        cr_expect(!read_file(file, &result) && strstr(result, file->expected), "%s: %s", file->name,
                  result);
    }
}
