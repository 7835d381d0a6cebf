#include "services/cli/stock/view.h"

#include "services/cli/view/output.h"
#include "services/cli/view/table.h"

#include <inttypes.h>

const struct column level_columns[] = {
    {"SKU", "sku", CELL_TEXT},
    {"WAREHOUSE", "warehouse", CELL_TEXT},
    {"ON HAND", "on_hand", CELL_NUMBER},
    {"LOCKED", "locked", CELL_NUMBER},
    {"AVAILABLE", "available", CELL_NUMBER},
    {"COUNTED", "counted_at_ms", CELL_TIME},
    {0},
};

static const char *cause(struct arena *arena, const json_t *movement)
{
    (void)arena;
    const char *order_id = member_text(movement, "order_id");
    return *order_id ? order_id : member_text(movement, "change_id");
}

const struct column movement_columns[] = {
    {"HAPPENED", "happened_at_ms", CELL_TIME},
    {"WAREHOUSE", "warehouse", CELL_TEXT},
    {"KIND", "kind", CELL_TEXT},
    {"QUANTITY", "quantity", CELL_NUMBER},
    {"EFFECT", "delta", CELL_CHANGE},
    {"ON HAND", "on_hand", CELL_NUMBER},
    {"ORDER OR CHANGE", NULL, CELL_TEXT, cause},
    {"REASON", "reason", CELL_TEXT},
    {0},
};

void level_view(struct cli *cli, const json_t *level)
{
    table *table = table_new(&cli->arena, level_columns);
    table_add(table, level);
    table_print(table, stdout);
    int64_t available = member_number(level, "available");
    if (available < 0)
        output_note("Orders hold %" PRId64
                    " more than is on hand. See them with: lockstock stock explain SKU",
                    -available);
}
