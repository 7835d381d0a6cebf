#include "services/cli/csv/text.h"

#include <errno.h>
#include <stdio.h>

enum { MAX_SIZE_MIB = 1024, CHUNK_SIZE = 16 * 1024 };

static bool read_stream(FILE *stream, GString *content, struct status *status)
{
    char chunk[CHUNK_SIZE];
    for (size_t size = 0; (size = fread(chunk, 1, sizeof chunk, stream)) > 0;) {
        if (content->len >= (size_t)MAX_SIZE_MIB << 20)
            return status_invalid(status, "it is larger than %d MiB", MAX_SIZE_MIB);
        g_string_append_len(content, chunk, (gssize)size);
    }
    return !ferror(stream) || status_invalid(status, "%s", g_strerror(errno));
}

static bool has_mark(struct bytes text, const char *mark)
{
    return text.size >= strlen(mark) && memcmp(text.data, mark, strlen(mark)) == 0;
}

static bool decode(struct arena *arena, struct bytes *text, struct status *status)
{
    if (has_mark(*text, "\xEF\xBB\xBF")) {
        *text = (struct bytes){text->data + 3, text->size - 3};
    } else if (has_mark(*text, "\xFF\xFE") || has_mark(*text, "\xFE\xFF")) {
        char *converted =
            g_convert(text->data, (gssize)text->size, "UTF-8", "UTF-16", NULL, &text->size, NULL);
        if (!converted)
            return status_invalid(status, "it starts as UTF-16, but is not");
        text->data = arena_adopt(arena, converted, g_free);
    }
    return !memchr(text->data, '\0', text->size) ||
           status_invalid(status, "it is not text; save it as CSV");
}

bool text_load(struct arena *arena, const char *path, struct bytes *text, struct status *status)
{
    FILE *stream = text_equal(path, "-") ? stdin : fopen(path, "rbe");
    if (!stream)
        return status_invalid(status, "%s", g_strerror(errno));
    GString *content = g_string_new("");
    bool is_read = read_stream(stream, content, status);
    if (stream != stdin)
        (void)fclose(stream);
    text->size = content->len;
    text->data = arena_adopt(arena, g_string_free(content, false), g_free);
    return is_read && decode(arena, text, status);
}
