#include "services/cli/view/output.h"

#include "services/cli/view/text.h"

static int append(const char *piece, size_t size, void *text)
{
    g_string_append_len(text, piece, (gssize)size);
    return 0;
}

void output_append_json(GString *text, const json_t *value)
{
    json_dump_callback(value, append, text, JSON_COMPACT | JSON_ENCODE_ANY);
}

void output_json(const json_t *value)
{
    json_dumpf(value, stdout, JSON_COMPACT);
    (void)putchar('\n');
}

void output_indented_json(const json_t *value)
{
    struct arena arena = {0};
    GString *text = g_string_new("");
    json_dump_callback(value, append, text, JSON_INDENT(2));
    /* JSON lets some control characters through. Escaped, they are still the same JSON. */
    for (char *rest = text->str; rest;)
        puts(text_escape(&arena, strsep(&rest, "\n")));
    g_string_free(text, true);
    arena_clear(&arena);
}

void output_note(const char *format, ...)
{
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *note = arena_adopt(&arena, g_strdup_vprintf(format, arguments), g_free);
    va_end(arguments);
    (void)fflush(stdout);
    (void)fprintf(stderr, "%s\n", text_escape(&arena, note));
    arena_clear(&arena);
}
