#pragma once

#include "services/cli/cli.h"

/* Lists by reflection the methods of the peers from `first` to `last`. */
enum exit_status methods_list(struct cli *cli, enum peer first, enum peer last);
