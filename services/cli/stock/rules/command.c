#include "proto/contract/fields.h"
#include "proto/contract/warehouse.h"
#include "services/cli/stock/rules/ruling.h"

#define RULE_FLAGS "--keep-back, --backorder-limit, --incoming or --low-at"

static bool has_rule_flags(const struct cli *cli)
{
    const char *const *key = rulebook_keys;
    while (*key && !json_object_get(cli->given, *key))
        key++;
    return *key != NULL;
}

static bool read_flags(struct cli *cli, struct reader *reader)
{
    const char *sku = cli->operands[0];
    if (text_equal(sku, "-") || (strchr(sku, '.') && g_file_test(sku, G_FILE_TEST_IS_REGULAR)))
        return status_invalid(
            &cli->status,
            "%s is a file, which has its rules in columns; " RULE_FLAGS " is for one SKU", sku);
    if (!g_utf8_validate(sku, -1, NULL))
        return status_invalid(&cli->status, "the SKU is not UTF-8");
    struct level_rules rules = {
        {sku, warehouse_or_default(reader->flags.warehouse), .is_homeless = true}};
    for (size_t i = 0; i < RULEBOOK_WIDTH; i++) {
        const json_t *value = json_object_get(cli->given, rulebook_keys[i]);
        rules.values[i] = value ? (int32_t)json_integer_value(value) : RULEBOOK_BLANK;
    }
    reader_add(reader, &rules.row, true);
    return field_validate_sku("the SKU", sku, &cli->status) && bulk_refuse_file_flags(cli);
}

static bool read_file(struct cli *cli, struct reader *reader)
{
    const char *path = cli->operands[0];
    if (!text_equal(path, "-") && !g_file_test(path, G_FILE_TEST_EXISTS))
        cli->advice = "For one SKU, give " RULE_FLAGS ". To see its rules, run: lockstock stock "
                      "get SKU";
    struct source source;
    return bulk_read(cli, rulebook_read, &source, reader);
}

static enum exit_status run(struct cli *cli)
{
    struct reader reader = bulk_reader(cli, sizeof(struct level_rules));
    bool is_file = !has_rule_flags(cli);
    if (is_file ? !read_file(cli, &reader) : !read_flags(cli, &reader))
        return failure_report(cli);
    struct ruling ruling = {reader.file, is_file, json_object_get(cli->given, "dry_run"),
                            !is_file || json_object_get(cli->given, "reopen")};
    if (!ruling_upload(cli, &ruling)) {
        if (!ruling.is_dry_run && ruling.chunks.done + ruling.chunks.in_doubt > 0)
            chunks_explain_stop(cli, &ruling.chunks, (struct rerun_flag){0}, "other rules");
        return failure_report(cli);
    }
    ruling_report(cli, &ruling);
    return EXIT_DONE;
}

const struct command stock_rules_command = {
    .name = "stock rules",
    .summary = "Keep units back, or sell beyond the shelf: for a SKU or from a file",
    .description =
        "For one SKU, give its rules as flags. Or give a CSV or .xlsx FILE, or - for the standard\n"
        "input, with the columns sku; any of keep_back, backorder_limit, incoming and low_at; and\n"
        "optionally warehouse. A rule that is left out or empty stays as it is, and 0 ends it.\n"
        "A level that does not exist is created.\n"
        "\n"
        "incoming is what is still to come, and goods that arrive use it up. Once it has fallen,\n"
        "by an arrival, a rule or a removal, a file never raises it, and so is safe to load "
        "twice.\n"
        "Open the next pre-order for the one SKU, or with --reopen. For a SKU that is expected or\n"
        "kept only outside " DEFAULT_WAREHOUSE ", incoming needs its warehouse named.",
    .examples = EXAMPLES("lockstock stock rules TEA --keep-back 2 --low-at 5",
                         "lockstock stock rules GAME --incoming 100 --warehouse leeds",
                         "lockstock stock rules rules.csv --dry-run"),
    .fields =
        FIELDS({"FILE|SKU", "operand"},
               {"--keep-back", "keep_back", FIELD_NUMBER, "N",
                "units on the shelf that are not sold", .most = LIMIT_QUANTITY},
               {"--backorder-limit", "backorder_limit", FIELD_NUMBER, "N",
                "units that may be sold beyond the shelf, at any one time", .most = LIMIT_QUANTITY},
               {"--incoming", "incoming", FIELD_NUMBER, "N",
                "units still on their way, which are sold as pre-orders", .most = LIMIT_QUANTITY},
               {"--low-at", "low_at", FIELD_NUMBER, "N",
                "the level is low when this many or fewer sell", .most = LIMIT_QUANTITY},
               DRY_RUN_FIELD,
               {"--reopen", "reopen", FIELD_SWITCH, NULL,
                "let a file raise incoming where it has fallen before"},
               BULK_FILE_FIELDS,
               {"--incoming-column", "incoming_column", FIELD_TEXT, "NAME",
                "the column of pre-orders (default incoming, unless it is a shop's export)"},
               CHUNKS_ID_FIELD),
    .run = run,
    .retry_advice = NOTHING_CHANGED,
};
