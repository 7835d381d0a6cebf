#pragma once

#include "services/cli/command.h"

extern const struct command stock_get_command;
extern const struct command stock_list_command;
extern const struct command stock_count_command;
extern const struct command stock_adjust_command;
extern const struct command stock_history_command;
extern const struct command stock_reservations_command;
extern const struct command stock_import_command;
extern const struct command stock_export_command;
extern const struct command stock_explain_command;
