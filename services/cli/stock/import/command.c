#include "proto/contract/limits.h"
#include "services/cli/parse/moment.h"
#include "services/cli/stock/import/import.h"
#include "services/cli/view/output.h"

/* From here on an import is long enough to be killed halfway. */
enum { MANY_LEVELS = 10000 };

/* The same counts with the same modification time are a rerun, which must store nothing. The hash
 * need not be strong, since the service refuses an id that had other counts. */
static const char *name_counts(struct arena *arena, const GArray *items)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    for (size_t i = 0; i < items->len; i++) {
        const struct count *count = COUNT_AT(items, i);
        const int64_t numbers[] = {count->on_hand, count->at_ms};
        g_checksum_update(sum, (const guchar *)count->row.sku, (gssize)strlen(count->row.sku) + 1);
        g_checksum_update(sum, (const guchar *)count->row.warehouse, -1);
        g_checksum_update(sum, (const guchar *)numbers, sizeof numbers);
    }
    return arena_printf(arena, "file-%s", g_checksum_get_string(sum));
}

static bool choose_change_id(struct cli *cli, struct import *import)
{
    const char *given = member_text(cli->given, "change_id");
    if (*given && import->origin == TIME_NOW)
        return status_invalid(&cli->status, "--change-id needs --counted-at with a fixed time, so "
                                            "that a rerun is the same count");
    if (*given)
        import->chunks.change_id = given;
    else if (import->origin == TIME_FILE)
        import->chunks.change_id = name_counts(&cli->arena, import->counts.items);
    else
        import->chunks.change_id = arena_adopt(&cli->arena, g_uuid_string_random(), g_free);
    return true;
}

static enum exit_status run(struct cli *cli)
{
    struct source source;
    struct reader reader = bulk_reader(cli, sizeof(struct count));
    if (!bulk_read(cli, counts_read, &source, &reader))
        return failure_report(cli);
    struct import import = {reader.file, json_object_get(cli->given, "dry_run")};
    if (!import_compare_levels(cli, &reader.warehouses, &import.counts) ||
        !import_date(cli, &import, source.modified_at_ms) ||
        !import_correct_export(cli, &import.counts) || !choose_change_id(cli, &import))
        return failure_report(cli);
    /* After a SIGKILL or a power cut, this note is all that the user has. */
    if (import.counts.items->len >= MANY_LEVELS && !import.is_dry_run && import.origin == TIME_NOW)
        output_note("Importing %u levels with --counted-at %s", import.counts.items->len,
                    moment_format(&cli->arena, import.earliest_ms));
    if (!import_upload(cli, &import)) {
        if (!import.is_dry_run)
            import_explain_stop(cli, &import);
        return failure_report(cli);
    }
    import_report(cli, &import);
    return EXIT_DONE;
}

const struct command stock_import_command = {
    .name = "stock import",
    .summary = "Record the counts in a CSV or .xlsx file",
    .description =
        "FILE, or - for the standard input, has the columns sku; on_hand, quantity or qty; and\n"
        "optionally warehouse. Or it is an export of Shopify, WooCommerce, Magento, Amazon,\n"
        "Square, Squarespace, ERPNext, Odoo or PrestaShop.\n"
        "\n"
        "Each level becomes its count plus whatever moved after the count's time. That is the\n"
        "file's column counted_at or counted_at_utc, or else its modification time; for a pipe,\n"
        "now. New SKUs are created, and levels that have no count in the file are left alone.\n"
        "\n"
        "If any row is bad or ambiguous, each such line is named and nothing is imported. An\n"
        "import that stops halfway prints the command that finishes it.",
    .examples =
        EXAMPLES("lockstock stock import counts.csv --dry-run",
                 "lockstock stock import leeds.csv --warehouse leeds --counted-at 2030-01-31T02:00",
                 "lockstock stock import lager.csv --sku-column Artikel --quantity-column Menge",
                 "lockstock stock import old.csv --encoding windows-1252"),
    .fields = FIELDS(
        {"FILE", "path"}, DRY_RUN_FIELD,
        {"--counted-at", "counted_at_ms", FIELD_MOMENT, "DATE",
         "when it was counted: ISO 8601, Unix milliseconds or now (default the file's time)"},
        BULK_FILE_FIELDS,
        {"--quantity-column", "quantity_column", FIELD_TEXT, "NAME",
         "the column of counts (default a known one, such as on_hand)"},
        {"--sum", "sum", FIELD_SWITCH, NULL,
         "add up the rows of one level, such as its bins or lots"},
        {"--complete", "complete", FIELD_SWITCH, NULL,
         "count as 0 the levels of the file's warehouses that it leaves out"},
        CHUNKS_ID_FIELD),
    .run = run,
    .retry_advice = "Nothing was imported.",
};
