#pragma once

/* Commands are data, so that help, man pages and completion all come from one table. */

#include "lib/runtime/process.h"

struct cli;

#define OPERANDS_UNLIMITED SIZE_MAX

struct command {
    /* One word, or a group and a word: "status", "order submit". */
    const char *name;
    /* As the usage line shows them. */
    const char *operands;
    size_t least_operands, most_operands;
    /* One line; then, optionally, what only the command's own help says. */
    const char *summary, *description;
    /* Whole command lines, ending with NULL. */
    const char *const *examples;
    /* Optional: its own flags. Their targets are set before `run`. */
    const struct setting *flags;
    enum exit_status (*run)(struct cli *cli);
};

#define EXAMPLES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* In the order of the help. Ends with NULL. */
extern const struct command *const commands[];
