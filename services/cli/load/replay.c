#include "proto/contract/fields.h"
#include "services/cli/csv/sheet.h"
#include "services/load/workload.h"

#include <math.h>

enum { INVOICE, SKU, QUANTITY, PRICE, CUSTOMER };

static const struct sheet_column columns[] = {
    [INVOICE] = {SHEET_NAMES("InvoiceNo", "invoice", "order_id", "order"), .is_required = true},
    [SKU] = {SHEET_NAMES("StockCode", "sku"), .is_required = true},
    [QUANTITY] = {SHEET_NAMES("Quantity", "qty"), .is_required = true},
    [PRICE] = {SHEET_NAMES("UnitPrice", "price")},
    [CUSTOMER] = {SHEET_NAMES("CustomerID", "customer")},
    {0},
};

struct invoice {
    /* Of `struct basket_line`. */
    GArray *lines;
    const char *customer_id;
};

struct replay {
    struct workload base;
    struct arena *arena;
    GHashTable *items_by_code, *invoices_by_number;
    /* In the order of their first rows. */
    GPtrArray *invoices;
    unsigned turn;
};

static struct basket next_invoice(struct workload *workload, struct arena *arena)
{
    (void)arena;
    struct replay *replay = (struct replay *)workload;
    const struct invoice *invoice = replay->invoices->pdata[replay->turn];
    replay->turn = (replay->turn + 1) % replay->invoices->len;
    return (struct basket){(const void *)invoice->lines->data, invoice->lines->len,
                           invoice->customer_id,
                           workload->plan->is_shipping ? INTENT_SHIP : INTENT_KEEP};
}

/* Takes a point or a comma before the decimals. An empty price is 0. */
static bool read_price(const char *text, int64_t *minor_units, struct status *status)
{
    char number[32];
    char *end = NULL;
    bool fits = g_strlcpy(number, text, sizeof number) < sizeof number;
    double price = g_ascii_strtod(g_strdelimit(number, ",", '.'), &end) * 100;
    if (!fits || *end || !(fabs(price) <= (double)LIMIT_AMOUNT))
        return status_invalid(status, "the price \"%s\" is not an amount", text);
    *minor_units = llround(price);
    return true;
}

static struct item *find_item(struct replay *replay, const char *code, struct status *status)
{
    struct item *item = g_hash_table_lookup(replay->items_by_code, code);
    if (item)
        return item;
    item = ARENA_NEW(replay->arena, struct item);
    item->sku = arena_printf(replay->arena, "%s%s", replay->base.plan->prefix, code);
    if (!field_validate_sku("the SKU", code, status) ||
        !field_validate_sku("with the run's prefix, the SKU", item->sku, status))
        return NULL;
    g_hash_table_insert(replay->items_by_code, (void *)arena_text(replay->arena, code), item);
    g_ptr_array_add(replay->base.items, item);
    return item;
}

static struct invoice *find_invoice(struct replay *replay, const char *number, const char *customer,
                                    struct status *status)
{
    struct arena *arena = replay->arena;
    struct invoice *invoice = g_hash_table_lookup(replay->invoices_by_number, number);
    if (invoice)
        return invoice;
    const char *customer_id =
        *customer ? arena_printf(arena, "%s%s", replay->base.plan->prefix, customer) : "";
    if (!field_validate_optional_id("with the run's prefix, the customer", customer_id, status))
        return NULL;
    GArray *lines = g_array_new(false, false, sizeof(struct basket_line));
    invoice = ARENA_NEW(arena, struct invoice);
    *invoice =
        (struct invoice){arena_adopt(arena, lines, (GDestroyNotify)g_array_unref), customer_id};
    g_hash_table_insert(replay->invoices_by_number, (void *)arena_text(arena, number), invoice);
    g_ptr_array_add(replay->invoices, invoice);
    return invoice;
}

static bool add_row(void *context, const struct sheet_row *row, struct status *status)
{
    struct replay *replay = context;
    const char *const *cells = row->cells;
    struct basket_line line = {0};
    if (!sheet_read_integer(cells[QUANTITY], &line.quantity))
        return status_invalid(status, "the quantity \"%s\" is not a whole number", cells[QUANTITY]);
    if (!read_price(cells[PRICE], &line.unit_price, status))
        return false;
    /* Returns, write-offs and credits are not orders. */
    if (line.quantity <= 0 || line.unit_price < 0)
        return true;
    if (!*cells[INVOICE])
        return status_invalid(status, "the invoice is empty");
    if (!field_validate_range("the quantity", line.quantity, 1, LIMIT_QUANTITY, status))
        return false;
    line.item = find_item(replay, cells[SKU], status);
    struct invoice *invoice =
        line.item ? find_invoice(replay, cells[INVOICE], cells[CUSTOMER], status) : NULL;
    if (!invoice)
        return false;
    g_array_append_val(invoice->lines, line);
    return invoice->lines->len <= LIMIT_LINES ||
           status_invalid(status, "invoice %s has more than %d lines", cells[INVOICE], LIMIT_LINES);
}

struct workload *replay_open(struct arena *arena, const struct load_plan *plan,
                             struct status *status)
{
    struct replay *replay = ARENA_NEW(arena, struct replay);
    *replay = (struct replay){
        .base = {arena_list(arena), plan, next_invoice},
        .arena = arena,
        .items_by_code = arena_map(arena),
        .invoices_by_number = arena_map(arena),
        .invoices = arena_list(arena),
    };
    struct source source = {.encoding = *plan->encoding ? plan->encoding : NULL,
                            .sheet = plan->sheet};
    if (!sheet_read_file(plan->replay_path, source, columns, add_row, replay, status))
        return NULL;
    if (replay->invoices->len > 0)
        return &replay->base;
    status_invalid(status, "%s has no row with a quantity above 0 and a price that is not negative",
                   plan->replay_path);
    return NULL;
}
