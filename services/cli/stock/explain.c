#include "lib/codec/json.h"
#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"
#include "services/cli/failure.h"
#include "services/cli/listing.h"
#include "services/cli/request.h"
#include "services/cli/stock/commands.h"
#include "services/cli/stock/explanation.h"

enum { MOVEMENTS = 10 };

static int64_t limit;

static const struct setting flags[] = {
    {"limit", SETTING_NUMBER, &limit, "N", "show at most this many orders, newest first",
     .fallback = "100", .is_flag_only = true, .least = 1, .most = INT32_MAX},
    {0},
};

static bool fetch_levels(struct cli *cli, json_t *facts)
{
    Ls__GetStockRequest request = LS__GET_STOCK_REQUEST__INIT;
    request.skus = cli->operands;
    request.n_skus = 1;
    const json_t *reply = request_send(cli, &cli->arena, STOCK_METHOD("Get"), &request.base);
    if (!reply)
        return false;
    json_t *levels = json_object_get(reply, "levels");
    if (json_array_size(levels) == 0) {
        cli->advice =
            "Check its spelling and letter case. To search, run: lockstock stock list PREFIX";
        return status_set(&cli->status, CODE_NOT_FOUND, "no warehouse has ever had %s",
                          cli->operands[0]);
    }
    json_object_set_new(facts, "sku", json_string(cli->operands[0]));
    json_object_set(facts, "levels", levels);
    return true;
}

static void add_holder(void *facts, const json_t *reservation)
{
    const json_t *allocations = json_object_get(reservation, "allocations");
    json_t *held = json_array();
    for (size_t i = 0; i < json_array_size(allocations); i++) {
        json_t *allocation = json_array_get(allocations, i);
        if (text_equal(member_text(allocation, "sku"), member_text(facts, "sku")))
            json_array_append(held, allocation);
    }
    json_array_append_new(json_object_get(facts, "holders"),
                          json_pack("{ss sI so ss ss si}", "order_id",
                                    member_text(reservation, "order_id"), "locked_at_ms",
                                    (json_int_t)member_number(reservation, "locked_at_ms"),
                                    "allocations", held, "state", HOLDER_UNKNOWN, "customer_id", "",
                                    "expires_at_ms", 0));
}

static bool fetch_holders(struct cli *cli, json_t *facts)
{
    Ls__ListReservationsRequest request = LS__LIST_RESERVATIONS_REQUEST__INIT;
    request.sku = cli->operands[0];
    request.state = LS__RESERVATION_STATE__LOCKED;
    const struct listing listing = {STOCK_METHOD("ListReservations"),
                                    &request.base,
                                    &request.page_size,
                                    &request.page_token,
                                    "reservations",
                                    limit};
    json_object_set_new(facts, "holders", json_array());
    if (!listing_visit(cli, &listing, add_holder, facts))
        return false;
    json_object_set_new(facts, "has_more_holders", json_boolean(*request.page_token));
    return true;
}

static void add_movement(void *movements, const json_t *movement)
{
    json_array_append_new(movements, json_deep_copy(movement));
}

static bool fetch_movements(struct cli *cli, json_t *facts)
{
    Ls__HistoryRequest request = LS__HISTORY_REQUEST__INIT;
    request.sku = cli->operands[0];
    const struct listing listing = {STOCK_METHOD("History"), &request.base, &request.page_size,
                                    &request.page_token,     "movements",   MOVEMENTS};
    json_object_set_new(facts, "movements", json_array());
    return listing_visit(cli, &listing, add_movement, json_object_get(facts, "movements"));
}

static bool fetch_order(struct cli *cli, json_t *holder)
{
    static const char *const keys[] = {"state", "customer_id", "expires_at_ms"};
    struct arena arena = {0};
    Ls__GetOrderRequest request = LS__GET_ORDER_REQUEST__INIT;
    request.order_id = member_text(holder, "order_id");
    const json_t *order = request_send(cli, &arena, ORDER_METHOD("Get"), &request.base);
    for (size_t i = 0; order && i < G_N_ELEMENTS(keys); i++)
        json_object_set(holder, keys[i], json_object_get(order, keys[i]));
    arena_clear(&arena);
    if (order)
        return true;
    if (cli->status.code == CODE_NOT_FOUND)
        json_object_set_new(holder, "state", json_string(HOLDER_NO_ORDER));
    /* One damaged order should not hide the others. */
    return cli->status.code == CODE_NOT_FOUND || cli->status.code == CODE_DATA_LOSS;
}

static enum exit_status run(struct cli *cli)
{
    json_t *facts = json_adopt(&cli->arena, json_object());
    cli->retry_advice = "Nothing was changed.";
    if (!fetch_levels(cli, facts) || !fetch_holders(cli, facts) || !fetch_movements(cli, facts))
        return failure_report(cli);
    const json_t *holders = json_object_get(facts, "holders");
    for (size_t i = 0; i < json_array_size(holders); i++) {
        if (fetch_order(cli, json_array_get(holders, i)))
            continue;
        /* An outage of the order service is just when people ask, so show what stock knows. */
        if (!cli->options.is_json)
            explanation_view(cli, facts);
        (void)fflush(stdout);
        return failure_report(cli);
    }
    return request_show(cli, facts, explanation_view);
}

const struct command stock_explain_command = {
    .name = "stock explain",
    .operands = "SKU",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Show why a SKU is or is not for sale",
    .description =
        "Shows its level in each warehouse, the orders that hold it and until when, and its\n"
        "latest movements.",
    .examples = EXAMPLES("lockstock stock explain TEA"),
    .flags = flags,
    .run = run,
};
