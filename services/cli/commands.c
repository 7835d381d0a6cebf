#include "services/cli/command.h"

#include "services/cli/audit/commands.h"
#include "services/cli/call/commands.h"
#include "services/cli/load/commands.h"
#include "services/cli/manual/commands.h"
#include "services/cli/order/commands.h"
#include "services/cli/parked/commands.h"
#include "services/cli/status/commands.h"
#include "services/cli/stock/commands.h"

/* clang-format off */
const struct command *const commands[] = {
    &order_submit_command,
    &order_get_command,
    &order_list_command,
    &order_pay_command,
    &order_extend_command,
    &order_cancel_command,
    &order_ship_command,
    &stock_import_command,
    &stock_export_command,
    &stock_explain_command,
    &stock_get_command,
    &stock_list_command,
    &stock_count_command,
    &stock_adjust_command,
    &stock_history_command,
    &stock_reservations_command,
    &parked_list_command,
    &parked_replay_command,
    &parked_discard_command,
    &audit_command,
    &status_command,
    &load_command,
    &call_command,
    &man_command,
    &completion_command,
    NULL,
};
/* clang-format on */
