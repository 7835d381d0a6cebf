#include "services/cli/order/view.h"

#include "services/cli/view/table.h"

static const struct column fields[] = {
    {"Order", "order_id", CELL_TEXT},        {"State", "state", CELL_TEXT},
    {"Reason", "close_reason", CELL_TEXT},   {"Customer", "customer_id", CELL_TEXT},
    {"Total", "total", CELL_NUMBER},         {"Currency", "currency", CELL_TEXT},
    {"Payment", "payment_id", CELL_TEXT},    {"Note", "note", CELL_TEXT},
    {"Created", "created_at_ms", CELL_TIME}, {"Pay by", "expires_at_ms", CELL_TIME},
    {"Paid", "paid_at_ms", CELL_TIME},       {"Shipped", "shipped_at_ms", CELL_TIME},
    {"Closed", "closed_at_ms", CELL_TIME},   {0},
};

static const struct column line_columns[] = {
    {"SKU", "sku", CELL_TEXT},
    {"QUANTITY", "quantity", CELL_NUMBER},
    {"UNIT PRICE", "unit_price", CELL_NUMBER},
    {0},
};

static const struct column allocation_columns[] = {
    {"SKU", "sku", CELL_TEXT},
    {"QUANTITY", "quantity", CELL_NUMBER},
    {"FROM WAREHOUSE", "warehouse", CELL_TEXT},
    {0},
};

static void print_section(const struct column *columns, const json_t *rows)
{
    if (json_array_size(rows) == 0)
        return;
    (void)putchar('\n');
    table_print_rows(stdout, columns, rows);
}

void order_view(struct cli *cli, const json_t *order)
{
    (void)cli;
    table_print_record(stdout, fields, order);
    print_section(line_columns, json_object_get(order, "lines"));
    print_section(allocation_columns, json_object_get(order, "allocations"));
}
