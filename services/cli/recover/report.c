#include "services/cli/recover/recover.h"
#include "services/cli/stock/bulk/rerun.h"
#include "services/cli/view/text.h"

static const struct {
    const char *remedy, *title;
} sections[] = {
    {"APPLIED", "Put right:"},
    {"APPLY", "Certain, and --apply puts it right:"},
    {"FINISH", "Certain, and --finish cancels the order:"},
    {"PERSON", "For a person to decide:"},
};

/* Puts the subject's names in place of the words ID, SKU and WAREHOUSE, if it has them. */
static const char *fill_in(struct arena *arena, const char *command, const json_t *subject)
{
    char **words = arena_adopt(arena, g_strsplit(command, " ", 0), (GDestroyNotify)g_strfreev);
    GPtrArray *arguments = arena_list(arena);
    for (; *words; words++) {
        bool is_operand = text_equal(*words, "ID") || text_equal(*words, "SKU");
        const char *name = text_equal(*words, "ID")          ? member_text(subject, "order_id")
                           : text_equal(*words, "SKU")       ? member_text(subject, "sku")
                           : text_equal(*words, "WAREHOUSE") ? member_text(subject, "warehouse")
                                                             : "";
        if (is_operand && g_str_has_prefix(name, "--"))
            g_ptr_array_add(arguments, "--");
        g_ptr_array_add(arguments, *name ? (void *)name : *words);
    }
    g_ptr_array_add(arguments, NULL);
    return rerun_build(arena, (char **)arguments->pdata, (struct rerun_flag[]){{0}}).command;
}

void recover_add_case(struct recover *recover, const json_t *subject, const struct plan *plan,
                      bool is_applied)
{
    struct arena arena = {0};
    json_t *commands = json_array();
    for (const char *const *command = plan->commands; *command; command++)
        json_array_append_new(commands, json_string(fill_in(&arena, *command, subject)));
    const char *remedy = is_applied                      ? "APPLIED"
                         : plan->action == ACTION_ASK    ? "PERSON"
                         : plan->action == ACTION_CANCEL ? "FINISH"
                                                         : "APPLY";
    bool blocks = plan->blocks && !is_applied;
    json_array_append_new(
        recover->cases,
        json_pack("{ss ss ss ss ss ss sb so}", "kind", plan->kind, "order_id",
                  member_text(subject, "order_id"), "sku", member_text(subject, "sku"), "warehouse",
                  member_text(subject, "warehouse"), "description", plan->description, "remedy",
                  remedy, "blocks", blocks, "commands", commands));
    recover->blocking += blocks;
    arena_clear(&arena);
}

static void print_case(const json_t *each)
{
    struct arena arena = {0};
    bool may_stay = text_equal(member_text(each, "remedy"), "PERSON") &&
                    !json_is_true(json_object_get(each, "blocks"));
    printf("  %s %s: %s%s\n", member_text(each, "kind"),
           text_escape(&arena, audit_name_subject(&arena, each)),
           text_escape(&arena, member_text(each, "description")),
           may_stay ? "; checkout may open without it" : "");
    const json_t *commands = json_object_get(each, "commands");
    for (size_t i = 0; i < json_array_size(commands); i++)
        printf("      %s\n", json_string_value(json_array_get(commands, i)));
    arena_clear(&arena);
}

static void print_cases(const json_t *cases, bool is_closed)
{
    for (size_t section = 0; section < G_N_ELEMENTS(sections); section++) {
        const char *remedy = sections[section].remedy;
        if (!member_find(cases, "remedy", remedy))
            continue;
        puts(!is_closed && text_equal(remedy, "FINISH") ? "Cancelled:" : sections[section].title);
        for (size_t i = 0; i < json_array_size(cases); i++)
            if (text_equal(member_text(json_array_get(cases, i), "remedy"), remedy))
                print_case(json_array_get(cases, i));
        puts("");
    }
}

void recover_view(struct cli *cli, const json_t *report)
{
    const char *name = text_escape(&cli->arena, member_text(report, "recovery"));
    bool is_closed = json_is_true(json_object_get(report, "is_closed"));
    long long blocking = member_number(report, "blocking");
    long long unpaid = member_number(report, "extended");
    print_cases(json_object_get(report, "cases"), is_closed);
    if (!*name) {
        puts("Checkout is open, and no recovery is under way.");
        return;
    }
    if (!is_closed) {
        printf("The recovery %s is finished, and checkout is open. Unpaid orders given more time: "
               "%lld.\n",
               name, unpaid);
        return;
    }
    printf("Checkout, expiry and releases are closed for the recovery %s.\n"
           "What neither database remembers is not listed. From your own records, send lost orders "
           "and\npayments again with --recovery. If stock was restored, set its rules again, and "
           "count it.\n",
           name);
    if (blocking > 0)
        printf("Cases that keep it closed: %lld. Settle them, and run this again.\n", blocking);
    else
        printf("Then open it with: lockstock recover --apply --finish\n"
               "Unpaid orders that this will give more time: %lld.\n",
               unpaid);
}
