#include "lib/rpc/trace.h"

static const char pattern[] = "xx-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-xxxxxxxxxxxxxxxx-xx";
enum { ID_OFFSET = 3, ID_SIZE = 32 };

const char *trace_accept(struct arena *arena, struct bytes traceparent)
{
    if (traceparent.size != sizeof pattern - 1)
        return "";
    for (size_t i = 0; i < traceparent.size; i++)
        if (pattern[i] == '-' ? traceparent.data[i] != '-' : !g_ascii_isxdigit(traceparent.data[i]))
            return "";
    return arena_bytes(arena, traceparent).data;
}

const char *trace_id(struct arena *arena, const char *traceparent)
{
    if (!*traceparent)
        return "";
    return arena_bytes(arena, (struct bytes){traceparent + ID_OFFSET, ID_SIZE}).data;
}

const char *trace_next_item(struct arena *arena, struct bytes *item_traces)
{
    const char *comma =
        item_traces->size > 0 ? memchr(item_traces->data, ',', item_traces->size) : NULL;
    if (!comma)
        return "";
    struct bytes item = {item_traces->data, (size_t)(comma - item_traces->data)};
    *item_traces = (struct bytes){comma + 1, item_traces->size - item.size - 1};
    return trace_accept(arena, item);
}
