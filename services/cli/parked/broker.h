#pragma once

#include "lib/mq/mq.h"
#include "services/cli/cli.h"

/* The caller closes the result. NULL if `cli->status` says why not. */
mq *broker_open(struct cli *cli);
/* Like `failure_report`, with advice about the broker in place of the services. */
enum exit_status broker_report_failure(struct cli *cli);
