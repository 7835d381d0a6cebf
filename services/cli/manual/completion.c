#include "services/cli/failure.h"
#include "services/cli/manual/commands.h"

/* In `flags`, a flag that takes a value ends with "=", and with "=FILE" if that is a path. */
static const char script[] =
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
    "    elif [[ $operands == FILE || $operands == DIR ]]; then\n"
    "        compopt -o default\n"
    "    fi\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$offers\" -- \"$current\")\n"
    "}\n"
    "\n"
    "complete -F _lockstock lockstock\n";

static void print_flags(const struct setting *flags)
{
    for (const struct setting *flag = flags; flag && flag->name; flag++) {
        bool is_path = flag->placeholder && g_str_has_prefix(flag->placeholder, "FILE");
        printf(" --%s%s%s", flag->name, flag->kind == SETTING_SWITCH ? "" : "=",
               is_path ? "FILE" : "");
    }
}

/* One case for the first words, and one for each group's second words. */
static void print_words(struct arena *arena)
{
    GPtrArray *firsts = arena_list(arena);
    GHashTable *seconds = arena_map(arena);
    for (const struct command *const *command = commands; *command; command++) {
        const char *name = (*command)->name;
        struct bytes first = arena_bytes(arena, (struct bytes){name, strcspn(name, " ")});
        const char *known = g_hash_table_lookup(seconds, first.data);
        if (!known)
            g_ptr_array_add(firsts, (void *)first.data);
        g_hash_table_insert(
            seconds, (void *)first.data,
            (void *)arena_printf(arena, "%s%s", known ? known : "", name + first.size));
    }
    printf("    '') words='");
    for (size_t i = 0; i < firsts->len; i++)
        printf("%s ", (const char *)firsts->pdata[i]);
    puts("' ;;");
    for (size_t i = 0; i < firsts->len; i++) {
        const char *words = g_hash_table_lookup(seconds, firsts->pdata[i]);
        if (*words)
            printf("    '%s') words='%s' ;;\n", (const char *)firsts->pdata[i], words + 1);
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
    print_flags(options_settings(&cli->arena, &cli->options));
    puts("'\n    case $1 in");
    print_words(&cli->arena);
    for (const struct command *const *command = commands; *command; command++) {
        printf("    '%s') operands='%s' flags+='", (*command)->name, (*command)->operands);
        print_flags((*command)->flags);
        puts("' ;;");
    }
    printf("    esac\n}\n\n%s", script);
    return EXIT_DONE;
}

const struct command completion_command = {
    .name = "completion",
    .operands = "[bash]",
    .most_operands = 1,
    .summary = "Print the script that completes commands and flags in bash",
    .examples =
        EXAMPLES("lockstock completion bash > ~/.local/share/bash-completion/completions/lockstock",
                 "source <(lockstock completion bash)"),
    .run = run,
};
