/* A feed's cursors: one that is accepted means the same when it is written again. */

#include "lib/feed/cursor.h"
#include "tests/fuzz/fuzz.h"

static void fuzz(struct arena *arena, struct bytes input)
{
    struct status status = {0};
    struct cursor cursor;
    if (!cursor_parse(arena, "order", arena_bytes(arena, input).data, &cursor, &status)) {
        check_refusal(&status);
        return;
    }
    g_assert(cursor.place >= 0 && cursor.place <= INT64_MAX / 2);
    const char *text = cursor_format(arena, "order", cursor);
    struct cursor again;
    g_assert(cursor_parse(arena, "order", text, &again, &status));
    g_assert(again.place == cursor.place && text_equal(again.parcel, cursor.parcel));
    g_assert(!cursor_parse(arena, "stock", text, &again, &status));
}
