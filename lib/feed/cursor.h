#pragma once

#include "lib/base/status.h"

/* A reader has seen the events up to a place. */
struct cursor {
    int64_t place;
    /* The name of the parcel that has the last of them, or empty if that is not known. */
    const char *parcel;
};

enum { CURSOR_MAX_SIZE = 128 };

/* `feed` is the feed's name, so that one's cursor is not taken for the other's. */
const char *cursor_format(struct arena *arena, const char *feed, struct cursor cursor);
/* The message goes on from the field's name. */
bool cursor_parse(struct arena *arena, const char *feed, const char *text, struct cursor *cursor,
                  struct status *status);
