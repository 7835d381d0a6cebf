#pragma once

#include "services/cli/command.h"

extern const struct command parked_list_command;
extern const struct command parked_replay_command;
extern const struct command parked_discard_command;
