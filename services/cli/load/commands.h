#pragma once

#include "services/cli/command.h"

extern const struct command load_command;
