#include "services/cli/csv/text.h"

#include <errno.h>
#include <stdio.h>

enum { MAX_SIZE_MIB = 1024, CHUNK_SIZE = 16 * 1024 };

#define UTF8_MARK "\xEF\xBB\xBF"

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

bool text_load(struct arena *arena, const char *path, struct bytes *content, struct status *status)
{
    FILE *stream = text_equal(path, "-") ? stdin : fopen(path, "rbe");
    if (!stream)
        return status_invalid(status, "%s", g_strerror(errno));
    GString *buffer = g_string_new("");
    bool is_read = read_stream(stream, buffer, status);
    if (stream != stdin)
        (void)fclose(stream);
    content->size = buffer->len;
    content->data = arena_adopt(arena, g_string_free(buffer, false), g_free);
    return is_read;
}

size_t text_line_size(struct bytes text)
{
    size_t size = 0;
    while (size < text.size && text.data[size] != '\n' && text.data[size] != '\r')
        size++;
    bool is_pair = size + 1 < text.size && memcmp(text.data + size, "\r\n", 2) == 0;
    return MIN(size + 1 + is_pair, text.size);
}

static bool has_mark(struct bytes text, const char *mark)
{
    return text.size >= strlen(mark) && memcmp(text.data, mark, strlen(mark)) == 0;
}

/* The line of the byte that follows `before`. */
static size_t line_after(struct bytes before)
{
    size_t line = 1;
    for (size_t size = 0; (size = text_line_size(before)) > 0;) {
        line += before.data[size - 1] == '\n' || before.data[size - 1] == '\r';
        before = (struct bytes){before.data + size, before.size - size};
    }
    return line;
}

static bool refuse_bytes(struct bytes before, const char *encoding, struct status *status)
{
    return status_invalid(status,
                          "line %zu: the text is not %s; name its encoding, as in --encoding "
                          "windows-1252, or save it as UTF-8",
                          line_after(before), encoding);
}

static bool convert(struct arena *arena, const char *encoding, struct bytes *text,
                    struct status *status)
{
    size_t read = 0;
    size_t size = 0;
    GError *error = NULL;
    char *converted =
        g_convert(text->data, (gssize)text->size, "UTF-8", encoding, &read, &size, &error);
    bool is_unknown = error && error->code != G_CONVERT_ERROR_ILLEGAL_SEQUENCE;
    g_clear_error(&error);
    if (is_unknown)
        return status_invalid(status, "--encoding %s is not known; iconv -l lists the names",
                              encoding);
    if (!converted)
        converted = g_convert(text->data, (gssize)read, "UTF-8", encoding, NULL, &size, NULL);
    bool is_whole = read == text->size;
    *text = (struct bytes){arena_adopt(arena, converted, g_free), size};
    return is_whole || refuse_bytes(*text, encoding, status);
}

bool text_decode(struct arena *arena, const char *encoding, struct bytes *text,
                 struct status *status)
{
    bool is_utf8 =
        !encoding || g_ascii_strcasecmp(encoding, "UTF-8") == 0 || has_mark(*text, UTF8_MARK);
    bool is_utf16 = is_utf8 && (has_mark(*text, "\xFF\xFE") || has_mark(*text, "\xFE\xFF"));
    if ((is_utf16 || !is_utf8) && !convert(arena, is_utf16 ? "UTF-16" : encoding, text, status))
        return false;
    if (has_mark(*text, UTF8_MARK))
        *text = (struct bytes){text->data + strlen(UTF8_MARK), text->size - strlen(UTF8_MARK)};
    const char *nul = memchr(text->data, '\0', text->size);
    if (nul)
        return status_invalid(status, "line %zu: a NUL byte is not text; save the file as CSV%s",
                              line_after((struct bytes){text->data, (size_t)(nul - text->data)}),
                              encoding ? ", or name its encoding, as in --encoding UTF-16LE" : "");
    const char *end = NULL;
    return !encoding || g_utf8_validate_len(text->data, text->size, &end) ||
           refuse_bytes((struct bytes){text->data, (size_t)(end - text->data)}, "UTF-8", status);
}
