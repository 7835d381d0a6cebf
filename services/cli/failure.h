#pragma once

#include "services/cli/cli.h"

/* Shows the failure that is in `cli`, and returns the exit status for it. */
enum exit_status failure_report(struct cli *cli);
