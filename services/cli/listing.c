#include "services/cli/listing.h"

#include "proto/contract/limits.h"
#include "services/cli/lookup.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"

#include <errno.h>

bool listing_next_page(struct cli *cli, struct listing *listing)
{
    int64_t left = listing->limit > 0 ? listing->limit - listing->count : INT64_MAX;
    if (listing->page) {
        const char *token = member_text(listing->page, "next_page_token");
        listing->is_complete = !*token || left <= 0;
        if (listing->is_complete)
            return false;
        json_object_set_new(listing->request, "page_token", json_string(token));
    } else if (!listing->arena) {
        listing->arena = INNER_ARENA(&cli->arena);
    }
    arena_clear(listing->arena);
    listing->page = listing->rows = NULL;
    listing->next_row = 0;
    if (listing->is_dated && !request_stock_time(cli, &listing->read_at_ms))
        return false;
    int64_t size = listing->page_size > 0 ? listing->page_size : LIMIT_PAGE_SIZE;
    json_object_set_new(listing->request, "page_size", json_integer(MIN(left, size)));
    listing->page = request_send(cli, listing->arena, listing->method, listing->request);
    listing->rows = json_object_get(listing->page, listing->key);
    listing->count += (int64_t)json_array_size(listing->rows);
    return listing->page != NULL;
}

json_t *listing_next_row(struct cli *cli, struct listing *listing)
{
    while (listing->next_row == json_array_size(listing->rows))
        if (!listing_next_page(cli, listing))
            return NULL;
    return json_array_get(listing->rows, listing->next_row++);
}

json_t *listing_all_rows(struct cli *cli, struct listing listing)
{
    json_t *rows = json_build(&cli->arena, "[]");
    while (listing_next_page(cli, &listing))
        json_array_extend(rows, listing.rows);
    return listing.is_complete ? rows : NULL;
}

json_t *listing_warehouses(struct cli *cli)
{
    return listing_all_rows(cli, (struct listing){STOCK_METHOD("ListWarehouses"), "warehouses",
                                                  json_build(&cli->arena, "{}")});
}

void listing_note_damaged(const struct listing *listing)
{
    const json_t *damaged = json_object_get(listing->page, "damaged_ids");
    for (size_t i = 0; i < json_array_size(damaged); i++)
        output_note("%s is left out, because its stored row is damaged.",
                    json_string_value(json_array_get(damaged, i)));
}

static void gather_damaged(const json_t *page, json_t *rest)
{
    json_t *damaged = json_object_get(page, "damaged_ids");
    if (json_array_extend(json_object_get(rest, "damaged_ids"), damaged) != 0)
        json_object_set(rest, "damaged_ids", damaged);
}

/* Gives `file` the rows of all pages, and in JSON the reply's other members. */
static bool write_pages(struct cli *cli, struct listing *listing, enum table_form form, FILE *file)
{
    const struct command *command = cli->command;
    json_t *rest = json_build(&cli->arena, "{}");
    if (form == TABLE_JSON)
        (void)fprintf(file, "{\"%s\":", listing->key);
    table *table = table_begin(&cli->arena, file, form,
                               form == TABLE_CSV ? command->csv_columns : command->columns);
    while (listing_next_page(cli, listing)) {
        for (size_t i = 0; i < json_array_size(listing->rows); i++) {
            json_t *row = json_array_get(listing->rows, i);
            if (listing->is_dated)
                json_object_set_new(row, "read_at_ms", json_integer(listing->read_at_ms));
            table_add(table, row);
        }
        listing_note_damaged(listing);
        gather_damaged(listing->page, rest);
    }
    if (!listing->is_complete)
        return false;
    if (form == TABLE_ALIGNED && listing->count == 0)
        (void)fprintf(file, "No %s.\n", listing->key);
    else
        table_end(table);
    if (form == TABLE_JSON) {
        json_object_set_new(rest, "next_page_token",
                            json_string(member_text(listing->page, "next_page_token")));
        (void)fputc(',', file);
        json_dumpf(rest, file, JSON_COMPACT | JSON_EMBED);
        (void)fputs("}\n", file);
    }
    return true;
}

/* Holds the output until every page has come, since half a file would pass for a whole one. */
static bool print_file(struct cli *cli, struct listing *listing, enum table_form form)
{
    FILE *file = tmpfile();
    if (!file)
        return status_invalid(&cli->status, "cannot make a temporary file: %s", g_strerror(errno));
    bool is_whole = write_pages(cli, listing, form, file);
    if (is_whole && (ferror(file) || fseek(file, 0, SEEK_SET) != 0))
        is_whole = status_invalid(&cli->status, "cannot write a temporary file in " P_tmpdir);
    char chunk[BUFSIZ];
    for (size_t size = 0; is_whole && (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        (void)fwrite(chunk, 1, size, stdout);
    (void)fclose(file);
    return is_whole;
}

static enum table_form choose_form(const struct cli *cli)
{
    if (json_object_get(cli->given, "csv"))
        return TABLE_CSV;
    if (cli->options.is_json)
        return TABLE_JSON;
    return cli->command->columns ? TABLE_ALIGNED : TABLE_CSV;
}

enum exit_status listing_run(struct cli *cli)
{
    const struct command *command = cli->command;
    enum table_form form = choose_form(cli);
    struct listing listing = {command->method, command->list, cli->given,
                              member_number(cli->given, "limit"),
                              .is_dated = command->has_dated_csv && form == TABLE_CSV};
    json_object_del(cli->given, "limit");
    json_object_del(cli->given, "csv");
    cli->retry_advice = NOTHING_CHANGED;
    bool is_printed = form == TABLE_ALIGNED ? write_pages(cli, &listing, form, stdout)
                                            : print_file(cli, &listing, form);
    if (!is_printed)
        return failure_report(cli);
    if (form != TABLE_JSON && *member_text(listing.page, "next_page_token"))
        output_note("There may be more %s: raise --limit, or leave it out.", listing.key);
    json_t *warehouse = json_object_get(cli->given, "warehouse");
    if (warehouse && listing.count == 0)
        lookup_note_warehouses(cli, json_build(&cli->arena, "[O]", warehouse), false);
    return EXIT_DONE;
}
