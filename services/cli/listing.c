#include "services/cli/listing.h"

#include "lib/codec/json.h"
#include "proto/contract/limits.h"
#include "services/cli/failure.h"
#include "services/cli/request.h"
#include "services/cli/view/csv.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"

#include <errno.h>

static void note_damaged(const json_t *page, json_t *rest)
{
    json_t *damaged = json_object_get(page, "damaged_ids");
    for (size_t i = 0; i < json_array_size(damaged); i++)
        output_note("%s is left out, because its stored row is damaged.",
                    json_string_value(json_array_get(damaged, i)));
    json_t *earlier = json_object_get(rest, "damaged_ids");
    if (earlier)
        json_array_extend(earlier, damaged);
    else if (rest && damaged)
        json_object_set(rest, "damaged_ids", damaged);
}

/* The optional `rest` gathers the pages' `damaged_ids`. */
static bool follow_pages(struct cli *cli, const struct listing *listing, listing_visitor *visit,
                         void *context, json_t *rest)
{
    int64_t left = listing->limit > 0 ? listing->limit : INT64_MAX;
    const json_t *page = NULL;
    do {
        struct arena arena = {0};
        *listing->page_size = (int32_t)MIN(left, LIMIT_PAGE_SIZE);
        page = request_send(cli, &arena, listing->method, listing->request);
        const json_t *rows = json_object_get(page, listing->key);
        for (size_t i = 0; i < json_array_size(rows); i++, left--)
            visit(context, json_array_get(rows, i));
        note_damaged(page, rest);
        *listing->page_token = arena_text(&cli->arena, member_text(page, "next_page_token"));
        arena_clear(&arena);
    } while (**listing->page_token && left > 0);
    return page != NULL;
}

bool listing_visit(struct cli *cli, const struct listing *listing, listing_visitor *visit,
                   void *context)
{
    return follow_pages(cli, listing, visit, context, NULL);
}

/* Holds the output until every page has come, since half a file would pass for a whole one. */
struct spool {
    FILE *file;
    GString *piece;
    const struct column *columns;
    size_t rows;
};

static bool spool_open(struct cli *cli, struct spool *spool)
{
    spool->file = tmpfile();
    if (spool->file)
        spool->piece = g_string_new("");
    else
        status_invalid(&cli->status, "cannot make a temporary file: %s", g_strerror(errno));
    return spool->file != NULL;
}

static void spool_piece(struct spool *spool)
{
    (void)fputs(spool->piece->str, spool->file);
    g_string_truncate(spool->piece, 0);
}

/* Prints it if it is complete, and returns whether it did. */
static bool spool_close(struct cli *cli, struct spool *spool, bool is_complete)
{
    spool_piece(spool);
    if (is_complete && (ferror(spool->file) || fseek(spool->file, 0, SEEK_SET) != 0))
        is_complete = status_invalid(&cli->status, "cannot write a temporary file in " P_tmpdir);
    char chunk[BUFSIZ];
    for (size_t size = 0; is_complete && (size = fread(chunk, 1, sizeof chunk, spool->file)) > 0;)
        (void)fwrite(chunk, 1, size, stdout);
    (void)fclose(spool->file);
    g_string_free(spool->piece, true);
    return is_complete;
}

static void append_json(void *context, const json_t *row)
{
    struct spool *spool = context;
    if (spool->rows++ > 0)
        g_string_append_c(spool->piece, ',');
    output_append_json(spool->piece, row);
    spool_piece(spool);
}

static bool print_json(struct cli *cli, const struct listing *listing)
{
    struct spool spool = {0};
    if (!spool_open(cli, &spool))
        return false;
    json_t *rest = json_adopt(&cli->arena, json_object());
    g_string_printf(spool.piece, "{\"%s\":[", listing->key);
    if (!spool_close(cli, &spool, follow_pages(cli, listing, append_json, &spool, rest)))
        return false;
    json_object_set_new(rest, "next_page_token", json_string(*listing->page_token));
    (void)fputs("],", stdout);
    json_dumpf(rest, stdout, JSON_COMPACT | JSON_EMBED);
    puts("}");
    return true;
}

static void note_limit(const struct listing *listing)
{
    if (**listing->page_token)
        output_note("There may be more %s: raise --limit, or leave it out.", listing->key);
}

static void append_row(void *table, const json_t *row)
{
    table_add(table, row);
}

static bool print_table(struct cli *cli, const struct listing *listing,
                        const struct column *columns)
{
    table *table = table_new(&cli->arena, columns);
    if (!listing_visit(cli, listing, append_row, table))
        return false;
    if (table_is_empty(table))
        printf("No %s.\n", listing->key);
    else
        table_print(table, stdout);
    note_limit(listing);
    return true;
}

static void append_line(void *context, const json_t *row)
{
    struct spool *spool = context;
    csv_append_row(spool->piece, spool->columns, row);
    spool_piece(spool);
}

static bool print_csv(struct cli *cli, const struct listing *listing, const struct column *columns)
{
    struct spool spool = {.columns = columns};
    if (!spool_open(cli, &spool))
        return false;
    csv_append_header(spool.piece, columns);
    if (!spool_close(cli, &spool, listing_visit(cli, listing, append_line, &spool)))
        return false;
    note_limit(listing);
    return true;
}

enum exit_status listing_run(struct cli *cli, const struct listing *listing,
                             const struct column *columns)
{
    cli->retry_advice = "Nothing was changed.";
    bool is_printed = false;
    if (listing->is_csv)
        is_printed = print_csv(cli, listing, columns);
    else if (cli->options.is_json)
        is_printed = print_json(cli, listing);
    else
        is_printed = print_table(cli, listing, columns);
    return is_printed ? EXIT_DONE : failure_report(cli);
}
