/* Transcoding both ways: the input is read as JSON, and then as msgpack. */

#include "lib/codec/json.h"
#include "tests/fuzz/fuzz.h"

/* Not json_equal, which cannot find a key that holds a NUL. */
static const char *dump(struct arena *arena, const json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    g_assert(text);
    return arena_adopt(arena, text, free);
}

static void check_round_trip(struct arena *arena, json_t *value)
{
    struct status status = {0};
    struct bytes packed;
    if (json_to_msgpack(arena, value, &packed, &status))
        g_assert(
            text_equal(dump(arena, value), dump(arena, json_from_msgpack(arena, packed, &status))));
    else
        g_assert(strstr(status.message, "nested"));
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
