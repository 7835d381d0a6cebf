#include "services/gateway/headers.h"

struct reader {
    struct headers *headers;
    const char *content_length, *transfer_encoding;
    struct status *status;
    bool has_failed;
};

static bool is_header_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!g_ascii_isgraph(*at))
            return false;
    return *name != '\0';
}

static bool read_header(struct reader *reader, const char *name, const char *value)
{
    const struct {
        const char *name, **target;
    } wanted[] = {
        {"Authorization", &reader->headers->authorization},
        {"Content-Length", &reader->content_length},
        {"Idempotency-Key", &reader->headers->idempotency_key},
        {"Transfer-Encoding", &reader->transfer_encoding},
    };
    if (!is_header_name(name))
        return status_invalid(reader->status, "a header's name is empty or has a space in it");
    if (strcasecmp(name, "traceparent") == 0)
        reader->headers->traceparent = value;
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
        if (strcasecmp(name, wanted[i].name) != 0)
            continue;
        if (*wanted[i].target)
            return status_invalid(reader->status, "the header %s is given twice", wanted[i].name);
        *wanted[i].target = value;
    }
    return true;
}

static enum MHD_Result visit(void *context, enum MHD_ValueKind kind, const char *name,
                             const char *value)
{
    (void)kind;
    struct reader *reader = context;
    reader->has_failed = !read_header(reader, name, value ? value : "");
    return reader->has_failed ? MHD_NO : MHD_YES;
}

static bool check_framing(const struct reader *reader, const char *version)
{
    struct status *status = reader->status;
    if (!reader->transfer_encoding)
        return !reader->content_length ||
               g_ascii_string_to_unsigned(reader->content_length, 10, 0, UINT64_MAX,
                                          &reader->headers->content_length, NULL) ||
               status_invalid(status, "Content-Length must be a number");
    if (reader->content_length)
        return status_invalid(status, "send Content-Length or Transfer-Encoding, not both");
    return (strcasecmp(reader->transfer_encoding, "chunked") == 0 &&
            !text_equal(version, MHD_HTTP_VERSION_1_0)) ||
           status_invalid(status, "Transfer-Encoding can only be chunked, in HTTP/1.1");
}

/* Older versions of libmicrohttpd keep the spaces after a value. */
static const char *trim(struct arena *arena, const char *value)
{
    return value ? g_strchomp(arena_copy(arena, value, strlen(value) + 1)) : NULL;
}

bool headers_read(struct arena *arena, struct MHD_Connection *connection, const char *version,
                  struct headers *headers, struct status *status)
{
    *headers = (struct headers){0};
    struct reader reader = {.headers = headers, .status = status};
    MHD_get_connection_values(connection, MHD_HEADER_KIND, visit, &reader);
    headers->authorization = trim(arena, headers->authorization);
    headers->idempotency_key = trim(arena, headers->idempotency_key);
    headers->traceparent = trim(arena, headers->traceparent);
    return !reader.has_failed && check_framing(&reader, version);
}

const char *headers_token(const struct headers *headers)
{
    static const char scheme[] = "Bearer ";
    if (!headers->authorization)
        return "";
    if (strncasecmp(headers->authorization, scheme, sizeof scheme - 1) != 0)
        return NULL;
    const char *token = headers->authorization + sizeof scheme - 1;
    return token + strspn(token, " ");
}
