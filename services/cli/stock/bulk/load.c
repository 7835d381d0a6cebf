#include "services/cli/stock/bulk/bulk.h"
#include "services/cli/view/output.h"

struct reader bulk_reader(struct cli *cli, unsigned item_size)
{
    const json_t *given = cli->given;
    const struct file_flags flags = {
        member_text(given, "sku_column"),       member_text(given, "quantity_column"),
        member_text(given, "warehouse_column"), member_text(given, "warehouse"),
        member_text(given, "incoming_column"),  json_object_get(given, "sum"),
        json_object_get(given, "counted_at_ms")};
    return reader_new(&cli->arena, flags, item_size);
}

static bool list_warehouses(struct cli *cli, struct warehouses *warehouses)
{
    struct listing listing = {STOCK_METHOD("ListWarehouses"), "warehouses",
                              json_build(&cli->arena, "{}")};
    for (const json_t *row; (row = listing_next_row(cli, &listing));)
        warehouses_add_stored(warehouses, member_text(row, "warehouse"));
    return listing.is_complete;
}

bool bulk_read(struct cli *cli, file_parser *parse, struct source *source, struct reader *reader)
{
    *source = (struct source){.encoding = member_text(cli->given, "encoding"),
                              .sheet = member_text(cli->given, "sheet")};
    const char *path = cli->operands[0];
    const char *name = text_equal(path, "-") ? "standard input" : path;
    if (!source_load(&cli->arena, path, SOURCE_MAX_MIB, source, &cli->status))
        return status_prefix(&cli->status, "%s: ", name);
    if (!list_warehouses(cli, &reader->warehouses))
        return false;
    progress_show("Reading the file");
    bool is_read = parse(reader, source, &cli->status);
    progress_clear();
    const GArray *faults = reader->file.faults;
    if (is_read && faults->len == 0)
        return true;

    cli->advice = arena_printf(&cli->arena, "%s See lockstock %s --help.",
                               cli->command->retry_advice, cli->command->name);
    if (!is_read)
        return status_prefix(&cli->status, "%s: ", name);
    for (size_t i = 0; i < faults->len; i++)
        output_note("%s: line %zu: %s", name, NOTE_AT(faults, i)->line,
                    NOTE_AT(faults, i)->message);
    cli->advice = cli->command->retry_advice;
    return status_invalid(&cli->status, "%s has %u bad row%s", name, faults->len,
                          faults->len == 1 ? "" : "s");
}

bool bulk_refuse_file_flags(struct cli *cli)
{
    for (const struct field *field = cli->command->fields; field->name; field++)
        if (json_object_get(cli->given, field->key) &&
            (g_str_has_suffix(field->key, "_column") || text_equal(field->key, "sheet") ||
             text_equal(field->key, "encoding")))
            return status_invalid(&cli->status, "%s is only for a FILE", field->name);
    return true;
}

json_t *bulk_get_levels(struct cli *cli, struct arena *arena, const GArray *items, size_t first,
                        size_t count)
{
    json_t *by_sku = json_build(arena, "{}");
    size_t most = LIMIT_KEYS;
    for (size_t end = first + count; first < end;) {
        size_t size = MIN(most, end - first);
        json_t *skus = json_array();
        for (size_t i = first; i < first + size; i++) {
            const char *sku = items_row(items, i)->sku;
            json_array_append_new(skus, json_string_nocheck(sku));
            json_object_set_new_nocheck(by_sku, sku, json_array());
        }
        const json_t *reply =
            request_send(cli, arena, STOCK_METHOD("Get"), json_build(arena, "{so}", "skus", skus));
        /* SKUs that are in many warehouses may not fit in one reply. */
        if (!reply && size > 1 && status_is_too_large(&cli->status)) {
            most = size / 2;
            continue;
        }
        if (!reply)
            return NULL;
        const json_t *levels = json_object_get(reply, "levels");
        for (size_t i = 0; i < json_array_size(levels); i++) {
            json_t *level = json_array_get(levels, i);
            json_array_append(json_object_get(by_sku, member_text(level, "sku")), level);
        }
        first += size;
    }
    return by_sku;
}
