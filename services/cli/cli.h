#pragma once

/* One run of the program: what a command is given, and where it leaves a failure. */

#include "lib/rpc/client.h"
#include "services/cli/command.h"
#include "services/cli/options.h"

#include <jansson.h>

enum peer { PEER_ORDER, PEER_STOCK, PEER_COUNT };

struct cli {
    struct arena arena;
    struct options options;
    const struct command *command;
    /* All that follow the program's name, ending with NULL. */
    char *const *arguments;
    /* Those after the command's name. */
    const char **operands;
    size_t operand_count;
    rpc_client *clients[PEER_COUNT];

    /* What `failure_report` shows. All but `status` are optional. */
    struct status status;
    json_t *details;
    /* How to go on after an unknown outcome, where just running it again is not the answer. */
    const char *retry_advice;
    /* In place of the usual advice for this error. */
    const char *advice;
};

/* "order" or "stock". */
const char *peer_name(enum peer peer);
/* Empty if it is not set. */
const char *cli_url(const struct cli *cli, enum peer peer);
/* Connects at first use. NULL if `cli->status` says why not. `cli` owns the result. */
rpc_client *cli_client(struct cli *cli, enum peer peer);
/* For a call that starts now. */
int64_t cli_deadline_ms(const struct cli *cli);
/* An operand that may be left out, in which case it is empty. */
const char *cli_optional_operand(const struct cli *cli, size_t index);
void cli_close(struct cli *cli);
