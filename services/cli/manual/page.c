#include "services/cli/manual/page.h"

#include "services/cli/help.h"

/* Left alone, roff would typeset these, and an example could no longer be pasted. */
static void append_text(GString *page, const char *text)
{
    static const char *const glyphs[] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['`'] = "\\(ga",
        ['"'] = "\\(dq", ['^'] = "\\(ha", ['~'] = "\\(ti",
    };
    for (; *text; text++) {
        unsigned char c = (unsigned char)*text;
        if (c == '.' && page->str[page->len - 1] == '\n')
            g_string_append(page, "\\&");
        if (c < G_N_ELEMENTS(glyphs) && glyphs[c])
            g_string_append(page, glyphs[c]);
        else
            g_string_append_c(page, *text);
    }
}

/* `markup` is roff, and `text` is not. */
static void append_line(GString *page, const char *markup, const char *text)
{
    g_string_append(page, markup);
    append_text(page, text);
    g_string_append_c(page, '\n');
}

/* An empty line parts paragraphs. One with indented lines is a table, and keeps its layout. */
static void append_prose(GString *page, const char *prose)
{
    char **paragraphs = g_strsplit(prose, "\n\n", 0);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        bool is_table = strstr(*paragraph, "\n ") != NULL;
        append_line(page, is_table ? ".PP\n.nf\n" : ".PP\n", *paragraph);
        g_string_append(page, is_table ? ".fi\n" : "");
    }
    g_strfreev(paragraphs);
}

static void append_flags(struct arena *arena, GString *page, const struct setting *flags)
{
    for (const struct setting *flag = flags; flag->name; flag++) {
        g_string_append(page, ".TP\n");
        append_line(page, ".B ",
                    arena_printf(arena, "--%s%s%s", flag->name, flag->placeholder ? " " : "",
                                 flag->placeholder ? flag->placeholder : ""));
        append_line(page, "", flag->help);
        if (flag->fallback)
            append_line(page, "", arena_printf(arena, "(default %s)", flag->fallback));
        if (flag->is_flag_only)
            continue;
        char *variable = arena_adopt(arena, g_ascii_strup(flag->name, -1), g_free);
        append_line(page, ".br\nVariable:\n.B ",
                    arena_printf(arena, "LOCKSTOCK_%s%s", g_strdelimit(variable, "-", '_'),
                                 flag->kind == SETTING_SECRET ? "[_FILE]" : ""));
    }
}

static void append_overview(struct arena *arena, GString *page)
{
    append_line(page, ".SH DESCRIPTION\n", HELP_PURPOSE);
    g_string_append(page, ".SH COMMANDS\n");
    for (const struct command *const *command = commands; *command; command++) {
        append_line(page, ".TP\n.B ",
                    arena_printf(arena, "%s %s", (*command)->name, (*command)->operands));
        append_line(page, "", arena_printf(arena, "%s. See", (*command)->summary));
        append_line(page, ".BR ", arena_printf(arena, "%s (1).", page_name(arena, *command)));
    }
}

static void append_command(struct arena *arena, GString *page, const struct command *command)
{
    append_line(page, ".SH DESCRIPTION\n", arena_printf(arena, "%s.", command->summary));
    if (command->description)
        append_prose(page, command->description);
    g_string_append(page, ".SH EXAMPLES\n.EX\n");
    for (const char *const *example = command->examples; *example; example++)
        append_line(page, "", *example);
    g_string_append(page, ".EE\n");
    if (command->flags) {
        g_string_append(page, ".SH OPTIONS\n");
        append_flags(arena, page, command->flags);
    }
}

const char *page_name(struct arena *arena, const struct command *command)
{
    if (!command)
        return "lockstock";
    return g_strdelimit(arena_adopt(arena, g_strconcat("lockstock-", command->name, NULL), g_free),
                        " ", '-');
}

const char *page_render(struct arena *arena, const struct command *command,
                        const struct setting *shared_flags)
{
    const char *name = page_name(arena, command);
    GString *page = g_string_new("");
    /* No date, so that builds are reproducible; no hyphenation, which would break flags. */
    g_string_append_printf(page, ".TH %s 1 \"\" \"Lockstock " LOCKSTOCK_VERSION "\"\n.nh\n.ad l\n",
                           (char *)arena_adopt(arena, g_ascii_strup(name, -1), g_free));
    append_line(page, ".SH NAME\n",
                arena_printf(arena, "%s - %s", name,
                             command ? command->summary : "Work with orders and stock"));
    append_line(page, ".SH SYNOPSIS\n.B lockstock ", command ? command->name : "COMMAND");
    const char *operands = command ? command->operands : "[OPERAND]...";
    append_line(page, "", arena_printf(arena, "%s%s[FLAG]...", operands, *operands ? " " : ""));
    if (command)
        append_command(arena, page, command);
    else
        append_overview(arena, page);
    g_string_append(page, ".SH OPTIONS OF EVERY COMMAND\n");
    append_flags(arena, page, shared_flags);
    append_line(page, ".SH EXIT STATUS\n", HELP_EXIT_STATUS);
    g_string_append(page, command ? ".SH SEE ALSO\n.BR lockstock (1)\n" : "");
    return arena_adopt(arena, g_string_free(page, false), g_free);
}
