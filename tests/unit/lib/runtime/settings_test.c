#include "lib/runtime/settings.h"

#include "lib/runtime/common_settings.h"
#include "tests/unit/support/check.h"

#include <unistd.h>

SUITE(settings);

static const char *name, *secret;
static int64_t window_ms, count;
static bool is_json;

static const struct setting general[] = {
    {"name", SETTING_TEXT, &name, "NAME", "who"},
    {"secret", SETTING_SECRET, &secret, "TEXT", "what"},
    {"pay-window", SETTING_DURATION, &window_ms, "TIME", "when", "2s", .least = 100, .most = 60000},
    {0},
};
static const struct setting command[] = {
    {"count", SETTING_NUMBER, &count, "N", "how many", .least = -1, .most = 9},
    {"json", SETTING_SWITCH, &is_json, NULL, "how", .is_flag_only = true},
    {0},
};
static const struct setting *const tables[] = {general, command, NULL};

static char **words_of(const char *text)
{
    return arena_adopt(&scratch, g_strsplit(text, " ", -1), (GDestroyNotify)g_strfreev);
}

/* Each test has a process of its own, so it may replace the environment. */
static void set_variables(const char *variables)
{
    clearenv();
    for (char **word = words_of(variables); *word; word++) {
        char *value = strchr(*word, '=');
        *value++ = '\0';
        g_setenv(text_of("LOCKSTOCK_%s", *word), value, true);
    }
}

/* `expected` is the targets and then the operands. */
static void expect_read(const char *case_name, const char *variables, const char *arguments,
                        const char *expected, const char *fault)
{
    set_variables(variables);
    count = 5;
    struct status status;
    struct command_line line;
    if (!expect_fault(case_name,
                      settings_read(&scratch, tables, words_of(arguments), &line, &status), &status,
                      fault))
        return;
    const char *found =
        text_of("%s|%s|%" PRId64 "|%" PRId64 "|%d", name, secret, window_ms, count, is_json);
    for (size_t i = 0; i < line.operand_count; i++)
        found = text_of("%s %s", found, line.operands[i]);
    expect_text(case_name, found, expected);
}

Test(settings, takes_a_flag_then_a_variable_then_the_default)
{
    static const struct {
        const char *name, *variables, *arguments, *expected, *fault;
    } rows[] = {
        {"defaults", "", "", "||2000|5|0"},
        {"both spellings", "", "--name a --secret=b=c --json", "a|b=c|2000|5|1"},
        {"a variable", "PAY_WINDOW=3s", "", "||3000|5|0"},
        {"an empty variable", "PAY_WINDOW=", "", "||2000|5|0"},
        {"the flag wins", "PAY_WINDOW=bad", "--pay-window 4s", "||4000|5|0"},
        {"a flag with no variable", "JSON=true", "", "||2000|5|0"},
        {"operands", "", "a --json -5 -- --name", "||2000|5|1 a -5 --name"},
        {"a switch turned off", "", "--json=false", "||2000|5|0"},
        {"the least", "", "--pay-window 100ms --count -1", "||100|-1|0"},
        {"the most", "", "--pay-window 1m --count 9", "||60000|9|0"},
        {"too short", "", "--pay-window 99ms", .fault = "--pay-window must be from 100ms to 1m"},
        {"too long", "PAY_WINDOW=60001ms", "", .fault = "LOCKSTOCK_PAY_WINDOW (--pay-window) must"},
        {"too few", "", "--count -2", .fault = "from -1 to 9"},
        {"too many", "", "--count 10", .fault = "from -1 to 9"},
        {"not a number", "", "--count 1x", .fault = "--count must be a whole number"},
        {"not a switch's value", "", "--json=yes", .fault = "true or false"},
        {"half a name", "", "--nam=x", .fault = "--nam is not a flag"},
        {"no value", "", "--name", .fault = "--name needs a value"},
        {"twice", "", "--name a --name=a", .fault = "--name is given twice"},
    };
    EACH (row, rows)
        expect_read(row->name, row->variables, row->arguments, row->expected, row->fault);
}

Test(settings, reads_a_secret_from_a_file)
{
    static const struct {
        const char *name, *content, *variables, *arguments, *expected, *fault;
    } rows[] = {
        {"without its newline", "s3\n", "", "", "|s3|2000|5|0"},
        {"the flag wins", "s3", "", "--secret f", "|f|2000|5|0"},
        {"empty", "\n", "", "", .fault = "it is empty"},
        {"also a variable", "s3", " SECRET=v", "", .fault = "is set twice"},
        {"missing", NULL, "", "", .fault = "cannot be read from LOCKSTOCK_SECRET_FILE"},
    };
    char *folder = arena_adopt(&scratch, g_dir_make_tmp(NULL, NULL), g_free);
    cr_assert(folder && chdir(folder) == 0);
    EACH (row, rows) {
        cr_assert(!row->content ||
                  g_file_set_contents_full("secret", row->content, -1, 0, 0600, NULL));
        expect_read(row->name, text_of("SECRET_FILE=secret%s", row->variables), row->arguments,
                    row->expected, row->fault);
        unlink("secret");
    }
    rmdir(folder);
}

Test(settings, checks_the_common_ones)
{
    const struct {
        const char *name;
        struct setting setting;
        const char *arguments, *fault;
    } rows[] = {
        {"required", setting_peer("peer", "", &name), "", "LOCKSTOCK_PEER (--peer) is required"},
        {"optional", setting_optional(setting_peer("peer", "", &name)), ""},
        {"help needs nothing", setting_peer("peer", "", &name), "--help"},
        {"nor does the version", setting_peer("peer", "", &name), "--version"},
        {"two peers", setting_peer("peer", "", &name), "--peer tcp://a:1,tcp://b:2"},
        {"a bad peer", setting_peer("peer", "", &name), "--peer tcp://a", "--peer names no port"},
        {"two tokens", setting_token(&name), "--token a,b"},
        {"an empty first token", setting_token(&name), "--token ,b", "between two tokens"},
        {"an empty last token", setting_token(&name), "--token a,", "between two tokens"},
        {"a token that is not ASCII", setting_token(&name), "--token é", "printable ASCII"},
    };
    set_variables("");
    EACH (row, rows) {
        struct status status;
        struct command_line line;
        const struct setting *const only[] = {(struct setting[]){row->setting, {0}}, NULL};
        expect_fault(row->name,
                     settings_read(&scratch, only, words_of(row->arguments), &line, &status),
                     &status, row->fault);
    }
}

Test(settings, lists_variables_and_defaults_in_the_help)
{
    char help[1024] = "";
    FILE *stream = fmemopen(help, sizeof help, "w");
    settings_print_help(stream, tables);
    cr_assert(fclose(stream) == 0);
    static const char *const parts[] = {"--pay-window TIME", "LOCKSTOCK_PAY_WINDOW\n",
                                        "when (default 2s)", "LOCKSTOCK_SECRET[_FILE]", "--json"};
    EACH (part, parts)
        cr_expect(strstr(help, *part) != NULL, "no %s in %s", *part, help);
    cr_expect(!strstr(help, "LOCKSTOCK_JSON"));
}
