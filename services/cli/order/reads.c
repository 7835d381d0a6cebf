/* The commands that show orders. */

#include "lockstock/v1/order.pb-c.h"
#include "services/cli/goods.h"
#include "services/cli/listing.h"
#include "services/cli/order/view.h"

#include <inttypes.h>

enum { SHOWN_LINES = 10 };

const struct command order_get_command = {
    .name = "order get",
    .summary = "Show one order",
    .examples = EXAMPLES("lockstock order get o-1"),
    .fields = FIELDS({"ID", "order_id"}),
    .method = ORDER_METHOD("Get"),
    .view = view_order,
    .retry_advice = NOTHING_CHANGED,
};

static const char *count_lines(struct arena *arena, const json_t *order)
{
    return arena_printf(arena, "%zu", json_array_size(json_object_get(order, "lines")));
}

static const char *count_backordered(struct arena *arena, const json_t *order)
{
    return arena_printf(arena, "%" PRId64,
                        record_is_live(order) ? record_sum(order, "backordered") : 0);
}

const struct command order_list_command = {
    .name = "order list",
    .summary = "List orders, newest first",
    .description =
        "Both PAID and CONFIRMED orders are ready to pick, so a picking list takes both.",
    .examples = EXAMPLES("lockstock order list --limit 20",
                         "lockstock order list --state unpaid --customer ada",
                         "lockstock order list --state paid --warehouse leeds --oldest-first",
                         "lockstock order list --state confirmed --warehouse leeds",
                         "lockstock order list --owing --state shipped --created-before 2030-01-01",
                         "lockstock order list --state shipped --csv > shipped.csv"),
    .fields = FIELDS(
        {"--state", "state", FIELD_ENUM, "STATE",
         "only UNPAID, CONFIRMED, PAID, SHIPPED, CANCELLED, EXPIRED or ABORTED orders",
         .type = &ls__order_state__descriptor},
        {"--customer", "customer_id", FIELD_TEXT, "ID", "only this customer's"},
        {"--warehouse", "warehouse", FIELD_TEXT, "NAME",
         "only those with units still to ship from there"},
        {"--owing", "owing", FIELD_SWITCH, NULL, "only those with something still to be paid"},
        {"--created-from", "created_from_ms", FIELD_BOUND, "DATE",
         "only those from this day or moment on"},
        {"--created-before", "created_before_ms", FIELD_BOUND, "DATE",
         "only those from before this day or moment"},
        {"--oldest-first", "oldest_first", FIELD_SWITCH, NULL,
         "begin with the first to be created"},
        LIMIT_FIELD, {"--csv", "csv", FIELD_SWITCH, NULL, "print CSV, with a row for each order"}),
    .method = ORDER_METHOD("List"),
    .list = "orders",
    .columns = COLUMNS({"ORDER", "order_id"}, {"STATE", "state"}, {"CUSTOMER", "customer_id"},
                       {"LINES", NULL, CELL_NUMBER, count_lines},
                       {"BACKORDERED", NULL, CELL_NUMBER, count_backordered, .omit_if_all = "0"},
                       {"TOTAL", "total", CELL_NUMBER}, {"OWING", NULL, CELL_NUMBER, order_owing},
                       {"CURRENCY", "currency"}, {"CREATED", "created_at_ms", CELL_TIME}),
    .csv_columns = COLUMNS(
        {"order_id", "order_id"}, {"state", "state"}, {"customer_id", "customer_id"},
        {"lines", NULL, CELL_NUMBER, count_lines}, {"total", "total", CELL_NUMBER},
        {"currency", "currency"}, {"payment_id", "payment_id"},
        {"created_at", "created_at_ms", CELL_UTC}, {"expires_at", "expires_at_ms", CELL_UTC},
        {"paid_at", "paid_at_ms", CELL_UTC}, {"shipped_at", "shipped_at_ms", CELL_UTC},
        {"closed_at", "closed_at_ms", CELL_UTC}, {"close_reason", "close_reason"}, {"note", "note"},
        {"paid_total", "paid_total", CELL_NUMBER}, {"owing", NULL, CELL_NUMBER, order_owing},
        {"confirmed_at", "confirmed_at_ms", CELL_UTC}, {"tracking", "tracking"}),
};

static const char *describe_priced(struct arena *arena, const json_t *line)
{
    return arena_printf(arena, "%s:%" PRId64 "@%" PRId64, member_text(line, "sku"),
                        member_number(line, "quantity"), member_number(line, "unit_price"));
}

static const char *describe_moved(struct arena *arena, const json_t *line)
{
    int64_t damaged = member_number(line, "damaged");
    return arena_printf(arena, "%s:%" PRId64 " in %s%s", member_text(line, "sku"),
                        member_number(line, "quantity"), member_text(line, "warehouse"),
                        damaged > 0 ? arena_printf(arena, " (%" PRId64 " damaged)", damaged) : "");
}

static const char *describe_change(struct arena *arena, const json_t *change)
{
    const struct {
        const char *label, *text;
    } parts[] = {
        {"removed ",
         cell_join(arena, json_object_get(change, "removed"), describe_priced, ", ", SHOWN_LINES)},
        {"added ",
         cell_join(arena, json_object_get(change, "added"), describe_priced, ", ", SHOWN_LINES)},
        {"", cell_join(arena, json_object_get(change, "lines"), describe_moved, ", ", SHOWN_LINES)},
        {"on ", cell_format(arena, CELL_TIME, json_object_get(change, "happened_at_ms"))},
        {"tracking ", member_text(change, "tracking")},
        {json_is_true(json_object_get(change, "revived")) ? "revived by payment " : "payment ",
         member_text(change, "payment_id")},
        {"pay by ", cell_format(arena, CELL_TIME, json_object_get(change, "expires_at_ms"))},
        {"reason: ", member_text(change, "reason")},
    };
    const char *text = "";
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (*parts[i].text)
            text = arena_printf(arena, "%s%s%s%s", text, *text ? "; " : "", parts[i].label,
                                parts[i].text);
    return text;
}

static const char *name_kind(struct arena *arena, const json_t *change)
{
    (void)arena;
    const char *kind = member_text(change, "kind");
    return g_str_has_prefix(kind, "order.") ? kind + strlen("order.") : kind;
}

const struct command order_history_command = {
    .name = "order history",
    .summary = "List an order's changes, oldest first",
    .description =
        "Each row is one version, with the order's state and total afterwards. It names up to 10\n"
        "lines; --json has them all.",
    .examples = EXAMPLES("lockstock order history o-1"),
    .fields = FIELDS({"ID", "order_id"}, LIMIT_FIELD),
    .method = ORDER_METHOD("History"),
    .list = "entries",
    .columns = COLUMNS({"VERSION", "version", CELL_NUMBER}, {"RECORDED", "at_ms", CELL_TIME},
                       {"KIND", .derive = name_kind}, {"STATE", "state"},
                       {"TOTAL", "total", CELL_NUMBER}, {"CHANGE", "change_id"},
                       {"BY", "actor", .omit_if_all = ""}, {"DETAILS", .derive = describe_change}),
};
