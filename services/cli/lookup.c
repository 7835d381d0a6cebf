#include "services/cli/lookup.h"

static bool has_valued_flag(const struct setting *flags, const char *name)
{
    for (; flags && flags->name; flags++)
        if (text_equal(flags->name, name))
            return flags->kind != SETTING_SWITCH;
    return false;
}

/* The command is not known yet, so a flag's name must have one kind in all of them. */
static bool takes_next_argument(const char *flag, const struct setting *shared_flags)
{
    const char *name = flag + strlen("--");
    for (const struct command *const *command = commands; *command; command++)
        if (has_valued_flag((*command)->flags, name))
            return true;
    return has_valued_flag(shared_flags, name);
}

static void scan(char *const *arguments, const struct setting *shared_flags, struct lookup *lookup)
{
    size_t count = 0;
    for (bool has_flags = true; *arguments; arguments++) {
        const char *argument = *arguments;
        if (!has_flags || !g_str_has_prefix(argument, "--")) {
            if (count == 0 && (text_equal(argument, "help") || text_equal(argument, "-h")))
                lookup->wants_help = true;
            else if (count < G_N_ELEMENTS(lookup->words))
                lookup->words[count++] = argument;
        } else if (text_equal(argument, "--")) {
            has_flags = false;
        } else if (text_equal(argument, "--help")) {
            lookup->wants_help = true;
        } else if (text_equal(argument, "--version")) {
            lookup->wants_version = true;
        } else if (arguments[1] && takes_next_argument(argument, shared_flags)) {
            arguments++;
        }
    }
}

bool command_is_in_group(const struct command *command, const char *group)
{
    return g_str_has_prefix(command->name, group) && command->name[strlen(group)] == ' ';
}

struct lookup lookup_command(char *const *arguments, const struct setting *shared_flags)
{
    struct lookup lookup = {0};
    scan(arguments, shared_flags, &lookup);
    const char *first = lookup.words[0];
    const char *second = lookup.words[1];
    for (const struct command *const *at = commands; first && *at && !lookup.command; at++) {
        const char *name = (*at)->name;
        if (command_is_in_group(*at, first)) {
            lookup.group = first;
            if (second && text_equal(name + strlen(first) + 1, second)) {
                lookup.command = *at;
                lookup.name_length = 2;
            }
        } else if (text_equal(name, first)) {
            lookup.command = *at;
            lookup.name_length = 1;
        }
    }
    return lookup;
}
