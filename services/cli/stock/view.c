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

void level_view(struct cli *cli, const json_t *level)
{
    table *table = table_new(&cli->arena, level_columns);
    table_add(table, level);
    table_print(table, stdout);
    int64_t available = member_number(level, "available");
    if (available < 0)
        output_note(
            "Orders hold %" PRId64
            " more than is on hand. See them with: lockstock stock reservations SKU --state LOCKED",
            -available);
}
