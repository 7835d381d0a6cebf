#pragma once

#include "services/cli/command.h"

extern const struct command man_command;
extern const struct command completion_command;
