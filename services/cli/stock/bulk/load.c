#include "services/cli/stock/bulk/bulk.h"
#include "services/cli/view/output.h"
#include "services/cli/view/text.h"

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
    const json_t *known = listing_warehouses(cli);
    for (size_t i = 0; i < json_array_size(known); i++)
        warehouses_add_stored(warehouses, member_text(json_array_get(known, i), "warehouse"));
    return known != NULL;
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
                          plural_ending(faults->len));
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

json_t *bulk_request_places(struct cli *cli, struct arena *arena, const GArray *items, size_t first,
                            size_t count)
{
    json_t *skus = json_build(arena, "[]");
    for (size_t i = first; i < first + count; i++)
        json_array_append_new(skus, json_string_nocheck(items_row(items, i)->sku));
    return places_request(cli, arena, skus);
}

/* Says where else the row may belong, or gives NULL. */
static const char *find_likelier_place(struct arena *arena, const json_t *places,
                                       const struct file_row *row)
{
    const json_t *level = places_level(places, row->sku, row->warehouse);
    const char *expecting = places_list_others(arena, places, row->sku, row->warehouse, "incoming");
    if (*expecting && member_number(level, "incoming") == 0)
        return arena_printf(arena, "%s (expected in %s)", row->sku, expecting);
    const char *keeping = places_list_others(arena, places, row->sku, row->warehouse, NULL);
    return *keeping && !level ? arena_printf(arena, "%s (kept in %s)", row->sku, keeping) : NULL;
}

bool bulk_require_warehouse(struct cli *cli, const GArray *items, bulk_filter *is_at_risk)
{
    if (json_object_get(cli->given, "warehouse"))
        return true;
    GArray *rows = items_new(&cli->arena, sizeof(struct file_row));
    for (size_t i = 0; i < items->len; i++)
        if (items_row(items, i)->is_homeless && (!is_at_risk || is_at_risk(items_row(items, i))))
            g_array_append_vals(rows, items_row(items, i), 1);
    GPtrArray *strays = arena_list(&cli->arena);
    struct arena *arena = INNER_ARENA(&cli->arena);
    for (size_t first = 0; first < rows->len; first += LIMIT_KEYS) {
        size_t count = MIN(rows->len - first, LIMIT_KEYS);
        const json_t *places = bulk_request_places(cli, arena, rows, first, count);
        if (!places)
            return false;
        for (size_t i = first; i < first + count; i++) {
            const char *stray = find_likelier_place(arena, places, items_row(rows, i));
            if (stray)
                g_ptr_array_add(strays, (void *)arena_text(&cli->arena, stray));
        }
        arena_clear(arena);
    }
    return strays->len == 0 ||
           status_refuse(&cli->status, "WAREHOUSE_REQUIRED",
                         "no warehouse is named, and " DEFAULT_WAREHOUSE " may be wrong for %s",
                         status_list(&cli->arena, (const char **)strays->pdata, strays->len));
}
