#include "services/cli/stock/bulk/rerun.h"

#include "services/cli/view/text.h"

static const struct rerun_flag secrets[] = {{"token"}, {"shop-token"}, {"amqp-url"}, {0}};

static void append_word(struct arena *arena, GString *command, const char *word)
{
    const char *escaped = text_escape(arena, word);
    g_string_append_c(command, ' ');
    if (*word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=:,./@")]) {
        g_string_append(command, word);
    } else if (text_equal(escaped, word)) {
        g_string_append(command, arena_adopt(arena, g_shell_quote(word), g_free));
    } else {
        /* What a terminal must not see travels as the shell's own escapes. */
        g_string_append(command, "$'");
        for (; *word; word++)
            g_string_append_printf(command, "\\x%02x", (unsigned char)*word);
        g_string_append_c(command, '\'');
    }
}

static bool is_one_of(const char *argument, const struct rerun_flag *flags)
{
    if (!g_str_has_prefix(argument, "--"))
        return false;
    struct bytes name = {argument + 2, strcspn(argument + 2, "=")};
    for (; flags->name; flags++)
        if (bytes_equal(name, bytes_of(flags->name)))
            return true;
    return false;
}

struct rerun rerun_build(struct arena *arena, char *const *arguments,
                         const struct rerun_flag *flags)
{
    struct rerun rerun = {0};
    GString *command = g_string_new("lockstock");
    for (; *arguments && !text_equal(*arguments, "--"); arguments++) {
        bool is_secret = is_one_of(*arguments, secrets);
        rerun.lacks_secret |= is_secret;
        if (!is_secret && !is_one_of(*arguments, flags))
            append_word(arena, command, *arguments);
        else if (!strchr(*arguments, '=') && arguments[1])
            arguments++;
    }
    for (; flags->name; flags++) {
        if (!flags->value)
            continue;
        g_string_append_printf(command, " --%s", flags->name);
        append_word(arena, command, flags->value);
    }
    for (; *arguments; arguments++)
        append_word(arena, command, *arguments);
    rerun.command = arena_adopt(arena, g_string_free(command, false), g_free);
    return rerun;
}
