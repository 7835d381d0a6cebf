#include "proto/contract/warehouse.h"
#include "services/cli/lookup.h"
#include "services/cli/parse/lines.h"
#include "services/cli/stock/bulk/chunks.h"
#include "services/cli/stock/receive/receipt.h"

static bool names_file(const struct cli *cli)
{
    const char *operand = cli->operands[0];
    return cli->operand_count == 1 &&
           (!strchr(operand, ':') || g_file_test(operand, G_FILE_TEST_EXISTS));
}

static bool read_operands(struct cli *cli, struct reader *reader)
{
    for (size_t i = 0; i < cli->operand_count; i++) {
        struct arena *arena = &cli->arena;
        const json_t *line =
            json_adopt(arena, parse_shipped(arena, cli->operands[i], &cli->status));
        if (!line) {
            cli->advice = "Give one FILE, or each line as SKU:QTY. The note's number goes after "
                          "--change-id.";
            return false;
        }
        struct delivered item = {{member_text(line, "sku"),
                                  warehouse_or_default(reader->flags.warehouse),
                                  .is_homeless = true},
                                 member_number(line, "quantity")};
        reader_add(reader, &item.row, true);
    }
    return delivery_add_up(reader, &cli->status);
}

static bool read_note(struct cli *cli, struct reader *reader)
{
    if (!names_file(cli))
        return read_operands(cli, reader) && bulk_refuse_file_flags(cli);
    struct source source;
    return bulk_read(cli, delivery_read, &source, reader);
}

/* The lines are sorted and added up, so the same note is the same request however it was saved. */
static json_t *build_request(struct cli *cli, const GArray *items)
{
    json_t *lines = json_array();
    for (size_t i = 0; i < items->len; i++)
        json_array_append_new(
            lines, json_pack("{so sI}", "sku", json_string_nocheck(items_row(items, i)->sku),
                             "quantity", (json_int_t)DELIVERED_AT(items, i)->quantity));
    return json_build(&cli->arena, "{sO* ss so sO* sO* sO*}", "change_id",
                      json_object_get(cli->given, "change_id"), "warehouse",
                      items_row(items, 0)->warehouse, "lines", lines, "reason",
                      json_object_get(cli->given, "reason"), "happened_at_ms",
                      json_object_get(cli->given, "happened_at_ms"), "dry_run",
                      json_object_get(cli->given, "dry_run"));
}

/* The usual advice, to take a new id, would book a corrected note on top of the first. */
static void explain_used_id(struct cli *cli, const char *sku)
{
    struct arena *arena = &cli->arena;
    const json_t *history =
        lookup_reply(cli, STOCK_METHOD("History"),
                     json_build(arena, "{ss si}", "sku", sku, "page_size", LIMIT_PAGE_SIZE));
    const json_t *entry = member_find(json_object_get(history, "movements"), "change_id",
                                      member_text(cli->given, "change_id"));

    cli->advice = arena_printf(
        arena,
        "Nothing was changed. This id was already booked%s%s, with other lines or another "
        "warehouse, time or reason.\nIf that was this delivery, put any difference right with: "
        "lockstock stock adjust SKU DELTA --warehouse NAME\nIf it lowered incoming by too much, "
        "then set what is still to come with: " SET_INCOMING
        "\nOnly another delivery gets another --change-id.",
        entry ? " at " : "",
        cell_format(arena, CELL_TIME, json_object_get(entry, "recorded_at_ms")));
}

/* A note's number is typed by people, and the service would take ACME-1 for another than acme-1. */
static bool require_new_number(struct cli *cli, const char *id)
{
    struct arena *arena = &cli->arena;
    const char *lower = arena_adopt(arena, g_ascii_strdown(id, -1), g_free);
    const char *forms[] = {lower, arena_adopt(arena, g_ascii_strup(id, -1), g_free),
                           *id ? arena_printf(arena, "%c%s", g_ascii_toupper(*id), lower + 1) : ""};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        bool is_used = false;
        if (!text_equal(forms[i], id) && !change_find_id(cli, forms[i], &is_used))
            return false;
        if (is_used)
            return status_refuse(&cli->status, "ALREADY_RECORDED", "%s was already booked as %s",
                                 id, forms[i]);
    }
    return true;
}

static bool book(struct cli *cli, struct receipt *receipt)
{
    const GArray *items = receipt->note.items;
    const char *id = member_text(cli->given, "change_id");
    cli->retries = CHUNK_RETRIES;
    if (!change_find_id(cli, id, &receipt->is_repeat))
        return false;
    if (!receipt->is_repeat) {
        if (!require_new_number(cli, id) || !bulk_require_warehouse(cli, items, NULL))
            return false;
        receipt->places = bulk_request_places(cli, &cli->arena, items, 0, items->len);
        if (!receipt->places)
            return false;
    }
    if (!receipt->is_dry_run)
        cli->retry_advice = "The delivery may or may not be booked. Run the same command again: it "
                            "counts only once.";
    receipt->reply =
        request_send(cli, &cli->arena, STOCK_METHOD("Receive"), build_request(cli, items));
    return receipt->reply != NULL;
}

static enum exit_status run(struct cli *cli)
{
    struct reader reader = bulk_reader(cli, sizeof(struct delivered));
    if (!read_note(cli, &reader))
        return failure_report(cli);
    struct receipt receipt = {reader.file, json_object_get(cli->given, "dry_run")};
    /* Only its number tells a second delivery of the same goods from a second try. */
    if (!receipt.is_dry_run && !json_object_get(cli->given, "change_id")) {
        status_invalid(&cli->status, "give the supplier and the note's number, as in --change-id "
                                     "acme-1042, so that this delivery is booked only once");
        return failure_report(cli);
    }
    if (!book(cli, &receipt)) {
        if (cli->status.code == CODE_ALREADY_EXISTS)
            explain_used_id(cli, items_row(reader.file.items, 0)->sku);
        return failure_report(cli);
    }
    receipt_report(cli, &receipt);
    return EXIT_DONE;
}

const struct command stock_receive_command = {
    .name = "stock receive",
    .summary = "Book a delivery note, whole and only once",
    .description =
        "Adds the goods to one warehouse, and uses up their pre-orders. Give the lines as "
        "SKU:QTY,\n"
        "or one CSV or .xlsx FILE, or - for the standard input. It has the columns sku, and\n"
        "delivered, received, shipped or qty. Lines of one SKU add up, and new SKUs are created.\n"
        "\n"
        "A SKU that is expected or kept only outside " DEFAULT_WAREHOUSE " needs --warehouse.\n"
        "The same --change-id is never booked twice. If the shelf has been counted since the "
        "goods\n"
        "came, say when they came with --happened-at, so that they do not count twice.",
    .examples = EXAMPLES("lockstock stock receive note.csv --dry-run",
                         "lockstock stock receive note.csv --change-id acme-1042 --warehouse leeds",
                         "lockstock stock receive TEA:24 MUG:6 --change-id acme-1043 --happened-at "
                         "2030-01-31T09:00"),
    .fields = FIELDS({"FILE|SKU:QTY...", "operands"},
                     {"--change-id", "change_id", FIELD_ID, "ID",
                      "the supplier and the note's number; required, except in a dry run",
                      .most = LIMIT_ID_SIZE},
                     {"--happened-at", "happened_at_ms", FIELD_MOMENT, "DATE",
                      "when the goods came: ISO 8601 or Unix milliseconds (default now)"},
                     {"--reason", "reason", FIELD_REMARK, "TEXT", "kept in the history"},
                     DRY_RUN_FIELD, BULK_FILE_FIELDS,
                     {"--quantity-column", "quantity_column", FIELD_TEXT, "NAME",
                      "the column of what has arrived (default a known one, such as delivered)"}),
    .run = run,
    .retry_advice = "Nothing was booked.",
};
