#include "services/cli/command.h"

/* Each NAME stands for a `NAME_command` in the file of its topic. */
/* clang-format off */
#define EACH_COMMAND(X) \
    X(order_submit) X(order_get) X(order_history) X(order_list) X(order_pay) X(order_confirm) \
    X(order_amend) X(order_extend) X(order_cancel) X(order_ship) X(order_return) \
    X(stock_import) X(stock_receive) X(stock_rules) \
    X(stock_export) X(stock_explain) X(stock_get) X(stock_list) X(stock_count) \
    X(stock_adjust) \
    X(stock_transfer) X(stock_remove) X(stock_limit) X(stock_limits) X(stock_availability) \
    X(stock_history) X(stock_reservations) X(warehouse_list) X(warehouse_set) \
    X(warehouse_remove) \
    X(events_orders) X(events_stock) X(token_new) X(whoami) \
    X(parked_list) X(parked_replay) X(parked_discard) \
    X(audit) X(recover) X(status) X(load) X(call) X(man) X(completion)
/* clang-format on */
#define DECLARE(name) extern const struct command name##_command;
#define LIST(name) &name##_command,

EACH_COMMAND(DECLARE)
const struct command *const commands[] = {EACH_COMMAND(LIST) NULL};

bool command_is_in_group(const struct command *command, const char *group)
{
    return g_str_has_prefix(command->name, group) && command->name[strlen(group)] == ' ';
}

const char *command_operands(struct arena *arena, const struct command *command)
{
    const char *usage = "";
    for (const struct field *field = command->fields; field && field->name; field++)
        if (!field_is_flag(field))
            usage = arena_printf(arena, "%s %s", usage, field->name);
    return usage;
}

const struct setting *command_flags(struct arena *arena, const struct command *command)
{
    GArray *flags = g_array_new(true, true, sizeof(struct setting));
    for (const struct field *field = command->fields; field && field->name; field++) {
        if (!field_is_flag(field))
            continue;
        struct setting flag = {field->name + strlen("--"),
                               field->kind == FIELD_SWITCH ? SETTING_SWITCH : SETTING_TEXT,
                               ARENA_NEW(arena, const char *),
                               field->placeholder,
                               field->help,
                               field->fallback,
                               .is_flag_only = true};
        g_array_append_val(flags, flag);
    }
    for (const struct setting *flag = command->flags; flag && flag->name; flag++)
        g_array_append_vals(flags, flag, 1);
    struct setting *table = arena_copy(arena, flags->data, (flags->len + 1) * sizeof *table);
    g_array_unref(flags);
    return table;
}
