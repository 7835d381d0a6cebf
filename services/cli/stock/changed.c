#include "services/cli/stock/changed.h"

#include "services/cli/goods.h"
#include "services/cli/parse/moment.h"
#include "services/cli/stock/places.h"
#include "services/cli/stock/stock.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"

#include <inttypes.h>

static bool prepare_unless_repeated(struct cli *cli, const char *change_id, void *context)
{
    struct stock_write *write = context;
    return change_find_id(cli, change_id, &write->is_repeat) &&
           (write->is_repeat || write->prepare(cli, write));
}

bool stock_write_run(struct cli *cli, struct stock_write *write)
{
    write->exit_status = change_run_guarded(cli, prepare_unless_repeated, write);
    if (cli->reply && write->is_repeat)
        output_note(REPEAT_NOTE);
    return cli->reply && !write->is_repeat;
}

bool require_known_warehouse(struct cli *cli, const json_t *known, const char *name)
{
    if (member_find(known, "warehouse", name))
        return true;
    size_t count = json_array_size(known);
    const char **names = ARENA_ARRAY(&cli->arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = member_text(json_array_get(known, i), "warehouse");
    return status_refuse(&cli->status, "UNKNOWN_WAREHOUSE",
                         "there is no warehouse %s; the known ones are: %s", name,
                         count > 0 ? status_list(&cli->arena, names, count) : "none");
}

void view_changed_levels(struct cli *cli, const json_t *reply)
{
    const json_t *levels = json_object_get(reply, "levels");
    if (json_object_get(cli->given, "dry_run"))
        puts(DRY_RUN_NOTE);
    if (json_array_size(levels) > 0)
        table_print_rows(stdout, level_columns, levels);
}

bool is_counted_later(const struct cli *cli, const json_t *level)
{
    int64_t at_ms = member_number(cli->given, "happened_at_ms");
    return at_ms > 0 && at_ms < member_number(level, "counted_at_ms");
}

void note_later_count(struct cli *cli, const json_t *level)
{
    if (is_counted_later(cli, level))
        output_note(LATER_COUNT_NOTE, member_text(level, "sku"), member_text(level, "warehouse"),
                    moment_format_local(&cli->arena, member_number(level, "counted_at_ms")));
}

void note_effects(struct cli *cli, const json_t *places, const json_t *levels)
{
    bool has_fallen = false;
    for (size_t i = 0; i < json_array_size(levels); i++) {
        const json_t *level = json_array_get(levels, i);
        const char *sku = member_text(level, "sku");
        const char *warehouse = member_text(level, "warehouse");
        int64_t before = member_number(places_level(places, sku, warehouse), "incoming");
        int64_t after = member_number(level, "incoming");
        note_later_count(cli, level);
        if (after < before)
            output_note("%s in %s: incoming %" PRId64 " to %" PRId64 ".", sku, warehouse, before,
                        after);
        has_fallen |= after < before;
    }
    if (has_fallen && !json_object_get(cli->given, "dry_run"))
        output_note("If the same goods had already lowered incoming, as by a count, or this was a "
                    "mistake, set what is still to come with: " SET_INCOMING);
}
