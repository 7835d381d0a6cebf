/* Transcoding both ways: the input is read as JSON, and then as msgpack. */

#include "lib/codec/json.h"
#include "lib/codec/document.h"
#include "lib/codec/json_text.h"
#include "tests/fuzz/fuzz.h"

/* Not json_equal, which cannot find a key that holds a NUL. */
static const char *dump(struct arena *arena, const json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    g_assert(text);
    return arena_adopt(arena, text, free);
}

static void check_round_trip(struct arena *arena, json_t *value)
{
    struct status status = {0};
    struct bytes packed;
    if (!json_to_msgpack(arena, value, &packed, &status)) {
        g_assert(strstr(status.message, "nested"));
        return;
    }
    const char *text = dump(arena, value);
    g_assert(text_equal(text, dump(arena, json_from_msgpack(arena, packed, &status))));
    struct document document;
    bool is_open = document_open(&document, packed, DOCUMENT_MAX_VALUES, &status);
    g_assert(is_open && bytes_equal(json_text_of(arena, &document.root), bytes_of(text)));
    document_close(&document);
}

static void fuzz(struct arena *arena, struct bytes input)
{
    struct status status = {0};
    json_t *value = json_parse(arena, input, &status);
    if (value)
        check_round_trip(arena, value);
    else
        check_refusal(&status);

    value = json_from_msgpack(arena, input, &status);
    if (value)
        check_round_trip(arena, value);
    else
        check_refusal(&status);
}
