#include "services/cli/cli.h"

/* In `flags`, a flag that takes a value ends with "=", and with "=FILE" if that is a path. */
static const char script[] =
    "# _lockstock_add TYPED COMMAND OPERANDS FLAGS\n"
    "_lockstock_add() {\n"
    "    local rest=${2#\"${1:+$1 }\"}\n"
    "    [[ $2 != \"$1\" ]] || operands=$3 flags+=$4\n"
    "    [[ $2 != \"${1:+$1 }\"* ]] || words+=\" ${rest%% *}\"\n"
    "}\n"
    "\n"
    "_lockstock() {\n"
    "    local current=${COMP_WORDS[COMP_CWORD]} name='' words flags operands\n"
    "    local i word awaited='' offers=''\n"
    "    _lockstock_describe ''\n"
    "    for ((i = 1; i < COMP_CWORD; i++)); do\n"
    "        word=${COMP_WORDS[i]}\n"
    "        if [[ $word == [=:] ]]; then\n"
    "            # Bash splits --flag=value and tcp://host at these.\n"
    "            awaited=${awaited:-value}\n"
    "        elif [[ -n $awaited ]]; then\n"
    "            awaited=\n"
    "        elif [[ \" $flags\" == *\" $word=\"* ]]; then\n"
    "            awaited=$word\n"
    "        elif [[ \" $words \" == *\" $word \"* ]]; then\n"
    "            name=${name:+$name }$word\n"
    "            _lockstock_describe \"$name\"\n"
    "        fi\n"
    "    done\n"
    "    if [[ -n $awaited ]]; then\n"
    "        [[ \" $flags \" != *\" $awaited=FILE \"* ]] || compopt -o default\n"
    "    elif [[ $current == -* ]]; then\n"
    "        for word in $flags; do offers+=\" ${word%=*}\"; done\n"
    "    elif [[ -n $words ]]; then\n"
    "        offers=$words\n"
    "    elif [[ $operands == ' FILE'* || $operands == ' DIR' ]]; then\n"
    "        compopt -o default\n"
    "    fi\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$offers\" -- \"$current\")\n"
    "}\n"
    "\n"
    "complete -F _lockstock lockstock\n";

static void print_flags(const struct setting *flags)
{
    for (const struct setting *flag = flags; flag->name; flag++) {
        bool is_path = flag->placeholder && g_str_has_prefix(flag->placeholder, "FILE");
        printf(" --%s%s%s", flag->name, flag->kind == SETTING_SWITCH ? "" : "=",
               is_path ? "FILE" : "");
    }
}

static enum exit_status run(struct cli *cli)
{
    if (cli->operand_count > 0 && !text_equal(cli->operands[0], "bash")) {
        status_invalid(&cli->status, "there is completion for bash only, not for '%s'",
                       cli->operands[0]);
        return failure_report(cli);
    }
    printf("# Written by: lockstock completion bash\n\n"
           "_lockstock_describe() {\n"
           "    words='' operands='' flags='--help --version");
    print_flags(cli->shared_flags);
    puts("'");
    for (const struct command *const *at = commands; *at; at++) {
        printf("    _lockstock_add \"$1\" '%s' '%s' '", (*at)->name,
               command_operands(&cli->arena, *at));
        print_flags(command_flags(&cli->arena, *at));
        puts("'");
    }
    printf("}\n\n%s", script);
    return EXIT_DONE;
}

const struct command completion_command = {
    .name = "completion",
    .summary = "Print the script that completes commands and flags in bash",
    .examples =
        EXAMPLES("lockstock completion bash > ~/.local/share/bash-completion/completions/lockstock",
                 "source <(lockstock completion bash)"),
    .fields = FIELDS({"[bash]", "shell"}),
    .run = run,
};
