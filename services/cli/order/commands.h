#pragma once

#include "services/cli/command.h"

extern const struct command order_submit_command;
extern const struct command order_get_command;
extern const struct command order_list_command;
extern const struct command order_pay_command;
extern const struct command order_extend_command;
extern const struct command order_cancel_command;
extern const struct command order_ship_command;
