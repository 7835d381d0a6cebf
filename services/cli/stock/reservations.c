#include "lockstock/v1/stock.pb-c.h"
#include "services/cli/failure.h"
#include "services/cli/listing.h"
#include "services/cli/parse/values.h"
#include "services/cli/request.h"
#include "services/cli/stock/commands.h"

#include <inttypes.h>

enum { SHOWN_ALLOCATIONS = 3 };

static struct {
    const char *sku, *state;
    int64_t limit;
} given;

static const struct setting flags[] = {
    {"state", SETTING_TEXT, &given.state, "STATE", "only LOCKED, DEDUCTED or RELEASED reservations",
     .is_flag_only = true},
    LISTING_LIMIT_FLAG(&given.limit),
    {0},
};

/* An order may have thousands of allocations, so this shows the first few that were asked about. */
static const char *goods(struct arena *arena, const json_t *reservation)
{
    const json_t *allocations = json_object_get(reservation, "allocations");
    const char *text = "";
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(allocations); i++) {
        const json_t *allocation = json_array_get(allocations, i);
        const char *sku = member_text(allocation, "sku");
        if (*given.sku && !text_equal(sku, given.sku))
            continue;
        if (++count <= SHOWN_ALLOCATIONS)
            text = arena_printf(arena, "%s%s%s:%" PRId64 " in %s", text, *text ? ", " : "", sku,
                                member_number(allocation, "quantity"),
                                member_text(allocation, "warehouse"));
    }
    return count > SHOWN_ALLOCATIONS
               ? arena_printf(arena, "%s and %zu more", text, count - SHOWN_ALLOCATIONS)
               : text;
}

static const struct column columns[] = {
    {"ORDER", "order_id", CELL_TEXT},         {"STATE", "state", CELL_TEXT},
    {"LOCKED AT", "locked_at_ms", CELL_TIME}, {"SETTLED AT", "settled_at_ms", CELL_TIME},
    {"GOODS", NULL, CELL_TEXT, goods},        {0},
};

static enum exit_status run(struct cli *cli)
{
    int state = 0;
    if (!parse_enum("--state", given.state, &ls__reservation_state__descriptor, &state,
                    &cli->status))
        return failure_report(cli);
    given.sku = cli_optional_operand(cli, 0);
    Ls__ListReservationsRequest request = LS__LIST_RESERVATIONS_REQUEST__INIT;
    request.sku = given.sku;
    request.state = (Ls__ReservationState)state;
    const struct listing listing = {STOCK_METHOD("ListReservations"),
                                    &request.base,
                                    &request.page_size,
                                    &request.page_token,
                                    "reservations",
                                    given.limit};
    return listing_run(cli, &listing, columns);
}

const struct command stock_reservations_command = {
    .name = "stock reservations",
    .operands = "[SKU]",
    .most_operands = 1,
    .summary = "List the orders that hold or held stock, newest first",
    .examples = EXAMPLES("lockstock stock reservations TEA --state locked"),
    .flags = flags,
    .run = run,
};
