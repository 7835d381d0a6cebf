#include "services/cli/csv/records.h"

#include "lib/base/arena.h"
#include "services/cli/csv/text.h"

#include <csv.h>

#define NO_BREAK_SPACE "\xC2\xA0"

/* What libcsv grows a field by. Its own 128 bytes are slow when an open quote takes a whole file.
 */
enum { FIELD_GROWTH = 16 * 1024 };

struct splitter {
    record_visit *visit;
    void *context;
    char delimiter;
    size_t line;
    /* The record so far. */
    struct bytes source;
    struct arena arena;
    GPtrArray *fields;
    size_t first_line;
    bool has_content;
    bool is_stopped;
};

static size_t blank_size(const char *first, const char *pair, size_t size)
{
    if (size >= 1 && g_ascii_isspace(*first))
        return 1;
    return size >= 2 && memcmp(pair, NO_BREAK_SPACE, 2) == 0 ? 2 : 0;
}

static struct bytes trim(struct bytes text)
{
    for (size_t size = 0; (size = blank_size(text.data, text.data, text.size)) > 0;)
        text = (struct bytes){text.data + size, text.size - size};
    for (size_t size = 1; size > 0 && text.size > 1; text.size -= size)
        size = blank_size(text.data + text.size - 1, text.data + text.size - 2, text.size);
    return text;
}

static void on_field(void *data, size_t size, void *context)
{
    struct splitter *splitter = context;
    struct bytes field = trim((struct bytes){data, size});
    splitter->has_content |= field.size > 0;
    g_ptr_array_add(splitter->fields, (void *)arena_bytes(&splitter->arena, field).data);
}

static void open_parser(struct csv_parser *parser, unsigned char options, char delimiter)
{
    csv_init(parser, options);
    csv_set_delim(parser, (unsigned char)delimiter);
    csv_set_realloc_func(parser, g_realloc);
    csv_set_free_func(parser, g_free);
    csv_set_blk_size(parser, FIELD_GROWTH);
}

static bool is_strictly_quoted(struct bytes source, char delimiter)
{
    struct csv_parser parser;
    open_parser(&parser, CSV_STRICT, delimiter);
    bool is_strict = csv_parse(&parser, source.data, source.size, NULL, NULL, NULL) == source.size;
    csv_free(&parser);
    return is_strict;
}

static void on_record(int terminator, void *context)
{
    (void)terminator;
    struct splitter *splitter = context;
    struct record record = {splitter->first_line, (const char *const *)splitter->fields->pdata,
                            splitter->fields->len};
    record.has_stray_quote =
        splitter->line > record.line && !is_strictly_quoted(splitter->source, splitter->delimiter);
    if (splitter->has_content && !splitter->is_stopped)
        splitter->is_stopped = !splitter->visit(splitter->context, &record);
    arena_clear(&splitter->arena);
    g_ptr_array_set_size(splitter->fields, 0);
    splitter->has_content = false;
    splitter->first_line = 0;
}

size_t records_split(struct bytes text, char delimiter, record_visit *visit, void *context)
{
    struct splitter splitter = {visit, context, delimiter, .fields = g_ptr_array_new()};
    struct csv_parser parser;
    /* Not strict, so that 12" RULER is a field. Every line ending outside quotes ends a record. */
    open_parser(&parser, CSV_REPALL_NL, delimiter);
    /* A line at a time, because libcsv does not count them. */
    while (text.size > 0 && !splitter.is_stopped) {
        size_t size = text_line_size(text);
        splitter.line++;
        if (splitter.first_line == 0) {
            splitter.first_line = splitter.line;
            splitter.source = (struct bytes){text.data, 0};
        }
        splitter.source.size += size;
        csv_parse(&parser, text.data, size, on_field, on_record, &splitter);
        text = (struct bytes){text.data + size, text.size - size};
    }
    csv_parse(&parser, "\n", 1, on_field, on_record, &splitter);
    csv_free(&parser);
    arena_clear(&splitter.arena);
    g_ptr_array_unref(splitter.fields);
    return splitter.is_stopped ? 0 : splitter.first_line;
}
