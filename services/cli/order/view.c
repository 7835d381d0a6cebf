#include "services/cli/order/view.h"

#include "services/cli/goods.h"
#include "services/cli/view/table.h"

#include <inttypes.h>

static const char *if_positive(struct arena *arena, int64_t number)
{
    return number > 0 ? arena_printf(arena, "%" PRId64, number) : "";
}

static int64_t balance(const json_t *order)
{
    int64_t due = record_is_void(order) ? 0 : member_number(order, "total");
    return due - member_number(order, "paid_total");
}

const char *order_owing(struct arena *arena, const json_t *order)
{
    return if_positive(arena, balance(order));
}

static const char *to_refund(struct arena *arena, const json_t *order)
{
    return if_positive(arena, -balance(order));
}

/* An order that is paid or confirmed keeps its deadline, which then means nothing. */
static const char *pay_by(struct arena *arena, const json_t *order)
{
    bool has_deadline = record_is_in(order, "UNPAID") || record_is_in(order, "EXPIRED");
    return has_deadline ? cell_format(arena, CELL_TIME, json_object_get(order, "expires_at_ms"))
                        : "";
}

static const char *progress(struct arena *arena, const json_t *order)
{
    int64_t shipped = record_sum(order, "shipped");
    if (shipped == 0)
        return "";
    return arena_printf(arena, "%" PRId64 " shipped, %" PRId64 " open, %" PRId64 " returned",
                        shipped, record_sum(order, "quantity") - shipped,
                        record_sum(order, "returned"));
}

static const char *stocked(struct arena *arena, const json_t *line)
{
    (void)arena;
    return json_is_true(json_object_get(line, "no_stock")) ? "no" : "yes";
}

static void print_lines(const json_t *lines)
{
    (void)putchar('\n');
    table_print_rows(stdout,
                     COLUMNS({"SKU", "sku"}, {"QUANTITY", "quantity", CELL_NUMBER},
                             {"UNIT PRICE", "unit_price", CELL_NUMBER},
                             {"STOCKED", .derive = stocked, .omit_if_all = "yes"},
                             {"REFERENCE", "reference", .omit_if_all = ""}),
                     lines);
}

static const char *open_units(struct arena *arena, const json_t *allocation)
{
    return arena_printf(arena, "%" PRId64, unshipped_units(allocation));
}

static void print_allocations(const json_t *order)
{
    struct column columns[] = {
        {"SKU", "sku"},
        {"QUANTITY", "quantity", CELL_NUMBER},
        {"FROM WAREHOUSE", "warehouse"},
        {"OPEN", NULL, CELL_NUMBER, open_units},
        {"BACKORDERED", "backordered", CELL_NUMBER, .omit_if_all = "0"},
        {"SHIPPED", "shipped", CELL_NUMBER},
        {"RETURNED", "returned", CELL_NUMBER},
        {0},
    };
    /* A void order's are only what it once held. */
    if (record_is_void(order))
        columns[3].title = NULL;
    (void)putchar('\n');
    table_print_rows(stdout, columns, json_object_get(order, "allocations"));
}

void view_order(struct cli *cli, const json_t *order)
{
    (void)cli;
    const struct column *members = COLUMNS(
        {"Order", "order_id"}, {"State", "state"}, {"Units", .derive = progress},
        {"Reason", "close_reason"}, {"Version", "version", CELL_NUMBER},
        {"Customer", "customer_id"}, {"Total", "total", CELL_NUMBER},
        {"Owing", .derive = order_owing},
        /* A live order may yet grow back to what was paid. */
        {record_is_live(order) ? "To refund once shipped" : "To refund", .derive = to_refund},
        {"Currency", "currency"}, {"Payment", "payment_id"}, {"Tracking", "tracking"},
        {"Note", "note"}, {"Created", "created_at_ms", CELL_TIME}, {"Pay by", .derive = pay_by},
        {"Confirmed", "confirmed_at_ms", CELL_TIME}, {"Paid", "paid_at_ms", CELL_TIME},
        {record_is_in(order, "SHIPPED") ? "Shipped" : "Part shipped", "shipped_at_ms", CELL_TIME},
        {"Closed", "closed_at_ms", CELL_TIME});
    table_print_record(stdout, members, order);
    if (json_array_size(json_object_get(order, "lines")) > 0)
        print_lines(json_object_get(order, "lines"));
    if (json_array_size(json_object_get(order, "allocations")) > 0)
        print_allocations(order);
}
