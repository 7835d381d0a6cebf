#pragma once

/* One run of the program: what a command is given, and where it leaves a failure. */

#include "lib/rpc/client.h"
#include "services/cli/command.h"

enum peer { PEER_ORDER, PEER_STOCK, PEER_COUNT };

/* The settings that every command takes. */
struct options {
    bool is_json;
    int64_t timeout_ms;
    const char *urls[PEER_COUNT], *amqp_url, *token, *shop_token;
    struct tls_files tls;
};

struct cli {
    struct arena arena;
    struct options options;
    const struct setting *shared_flags;
    const struct command *command;
    /* All that follow the program's name, ending with NULL. */
    char *const *arguments;
    /* Those after the command's name. */
    const char **operands;
    size_t operand_count;
    /* The command's fields by key, without those that were left out. */
    json_t *given;
    rpc_client *clients[PEER_COUNT];
    /* How often a request is sent again while its outcome is unknown. */
    int retries;
    /* What `request_show` has shown, or NULL. */
    const json_t *reply;

    /* What `failure_report` shows. All but `status` are optional. */
    struct status status;
    json_t *details;
    /* How to go on after an unknown outcome, where just running it again is not the answer. */
    const char *retry_advice;
    /* In place of the usual advice for this error. */
    const char *advice;
};

/* "order" and "stock". */
extern const char *const peer_names[PEER_COUNT];

/* Clearing its arena ends it. */
void cli_open(struct cli *cli, char *const *arguments);
/* Connects at first use. NULL if `cli->status` says why not. `cli` owns the result. */
rpc_client *cli_client(struct cli *cli, enum peer peer);
/* The same, but a new client for only these replicas. */
rpc_client *cli_dial(struct cli *cli, enum peer peer, const char *urls);
/* Sets `peer` to what --service names, if that was given. */
bool cli_choose_peer(struct cli *cli, enum peer *peer);
/* For a call that starts now. */
int64_t cli_deadline_ms(const struct cli *cli);

/* What `cli->arguments` name, wherever the flags stand among the operands. */
struct lookup {
    /* NULL if the arguments name none. */
    const struct command *command;
    /* The first word, if it names a group such as "order"; else NULL. */
    const char *group;
    /* The word that should have completed a command's name, or NULL. */
    const char *last_word;
    bool wants_help, wants_version;
};

struct lookup arguments_find_command(struct cli *cli);
/* For `cli->command`: sets the options, the targets of its flags, the operands and `cli->given`. */
bool arguments_read(struct cli *cli);

/* Shows the failure that is in `cli`, and returns the exit status for it. */
enum exit_status failure_report(struct cli *cli);
enum exit_status failure_exit_status(enum code code);
/* What to do next about `cli->status`, as whole sentences, or NULL. */
const char *advice_for(const struct cli *cli);
