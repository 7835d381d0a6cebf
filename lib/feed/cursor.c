#include "lib/feed/cursor.h"

#include <inttypes.h>

const char *cursor_format(struct arena *arena, const char *feed, struct cursor cursor)
{
    return arena_printf(arena, "%s.%" PRId64 "%s%s", feed, cursor.place, *cursor.parcel ? "." : "",
                        cursor.parcel);
}

bool cursor_parse(struct arena *arena, const char *feed, const char *text, struct cursor *cursor,
                  struct status *status)
{
    char **parts = arena_adopt(arena, g_strsplit(text, ".", 3), (GDestroyNotify)g_strfreev);
    if (strlen(text) > CURSOR_MAX_SIZE || g_strv_length(parts) < 2 || !text_equal(parts[0], feed) ||
        !g_ascii_string_to_signed(parts[1], 10, 0, INT64_MAX / 2, &cursor->place, NULL))
        return status_invalid(status, "is not the cursor of an earlier reply from the %s feed",
                              feed);
    cursor->parcel = parts[2] ? parts[2] : "";
    return true;
}
