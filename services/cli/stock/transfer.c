#include "proto/contract/limits.h"
#include "services/cli/listing.h"
#include "services/cli/stock/changed.h"
#include "services/cli/stock/places.h"
#include "services/cli/view/output.h"

enum { HISTORY_PAGE_SIZE = 100 };

static bool require_source_levels(struct cli *cli, json_t *places, const char *source)
{
    GPtrArray *missing = arena_list(&cli->arena);
    const char *sku = NULL;
    const json_t *own = NULL;
    json_object_foreach (places, sku, own)
        if (!json_object_get(own, source))
            g_ptr_array_add(missing, (void *)sku);
    return missing->len == 0 ||
           status_refuse(&cli->status, "UNKNOWN_LEVEL", "%s has no level of %s", source,
                         status_list(&cli->arena, (const char **)missing->pdata, missing->len));
}

/* The service would create a misspelt destination, and a new warehouse is for sale. */
static bool prepare(struct cli *cli, struct stock_write *write)
{
    const char *source = member_text(cli->given, "source");
    const char *destination = member_text(cli->given, "destination");
    if (text_equal(source, destination))
        return status_invalid(&cli->status, "SOURCE and DESTINATION are both %s", source);
    write->warehouses = listing_warehouses(cli);
    if (!write->warehouses || !require_known_warehouse(cli, write->warehouses, source) ||
        !require_known_warehouse(cli, write->warehouses, destination))
        return false;
    write->places = places_request(
        cli, &cli->arena, member_of_each(&cli->arena, json_object_get(cli->given, "lines"), "sku"));
    return write->places && require_source_levels(cli, write->places, source);
}

/* Whether a count has raised `level` since goods last came into `source`. Only for a warning, so it
 * does not look far, and a failure is a no. */
static bool has_risen_meanwhile(struct cli *cli, const json_t *level, const char *source)
{
    struct listing history = {STOCK_METHOD("History"), "movements",
                              json_build(&cli->arena, "{ss}", "sku", member_text(level, "sku")),
                              LIMIT_PAGE_SIZE, HISTORY_PAGE_SIZE};
    bool has_risen = false;
    for (const json_t *entry; !has_risen && (entry = listing_next_row(cli, &history));) {
        const char *warehouse = member_text(entry, "warehouse");
        if (member_number(entry, "delta") <= 0)
            continue;
        if (text_equal(warehouse, source))
            break;
        has_risen = text_equal(warehouse, member_text(level, "warehouse")) &&
                    text_equal(member_text(entry, "kind"), "COUNT");
    }
    arena_clear(history.arena);
    return has_risen;
}

static void note_rising_totals(struct cli *cli, const struct stock_write *write)
{
    const char *source = member_text(cli->given, "source");
    const char *destination = member_text(cli->given, "destination");
    bool leaves_transit_now =
        !json_object_get(cli->given, "happened_at_ms") &&
        json_is_true(
            json_object_get(member_find(write->warehouses, "warehouse", source), "not_for_sale"));
    const char *sku = NULL;
    const json_t *own = NULL;
    json_object_foreach (write->places, sku, own) {
        const json_t *level = json_object_get(own, destination);
        if (is_counted_later(cli, json_object_get(own, source)) && !is_counted_later(cli, level))
            output_note("%s still rises in %s, and so does its total. If the count in %s included "
                        "these goods, "
                        "count it again.",
                        sku, destination, source);
        if (leaves_transit_now && member_number(level, "counted_at_ms") > 0 &&
            has_risen_meanwhile(cli, level, source))
            output_note("A count has raised %s in %s since goods last came into %s. If it took "
                        "these in, %s.",
                        sku, destination, source,
                        json_object_get(cli->given, "dry_run")
                            ? "say when they came with --happened-at, or they count twice"
                            : "they now count twice: count it again");
    }
}

static enum exit_status run_transfer(struct cli *cli)
{
    struct stock_write write = {prepare};
    if (stock_write_run(cli, &write)) {
        note_effects(cli, write.places, json_object_get(cli->reply, "levels"));
        note_rising_totals(cli, &write);
    }
    return write.exit_status;
}

const struct command stock_transfer_command = {
    .name = "stock transfer",
    .summary = "Move goods from one warehouse to another",
    .description =
        "All of them move or none. Units that orders hold never move; those kept back may.\n"
        "For time in transit, move them to a warehouse that is not for sale, and on from there.\n"
        "Both warehouses must exist; warehouse set creates one.",
    .examples = EXAMPLES("lockstock stock transfer leeds york TEA:10 MUG:2 --change-id van-31",
                         "lockstock stock transfer main damaged MUG:1 --reason chipped"),
    .fields = FIELDS({"SOURCE", "source"}, {"DESTINATION", "destination"},
                     {"SKU:QTY...", "lines", FIELD_SHIPPED},
                     {"--reason", "reason", FIELD_REMARK, "TEXT", "kept in the history"},
                     HAPPENED_AT_FIELD, CHANGE_ID_FIELD, DRY_RUN_FIELD),
    .method = STOCK_METHOD("Transfer"),
    .view = view_changed_levels,
    .run = run_transfer,
};
