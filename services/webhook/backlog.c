#include "services/webhook/backlog.h"

#include "lib/codec/document.h"
#include "lib/codec/encode.h"
#include "lib/codec/json.h"

/* One at a time, since a tree of JSON takes many times the memory of its text. */
static bool read_event(struct arena *arena, const msgpack_object *object,
                       struct backlog_event *event, struct status *status)
{
    struct arena scratch = {0};
    struct encoder encoder;
    encoder_open(&encoder);
    msgpack_pack_object(&encoder.packer, *object);
    const json_t *value = json_from_msgpack(&scratch, encoder_bytes(&encoder), status);
    const char *id = json_string_value(json_object_get(value, "id"));
    char *json = id ? json_dumps(value, JSON_COMPACT) : NULL;
    if (json)
        *event = (struct backlog_event){arena_text(arena, id), arena_adopt(arena, json, free),
                                        json_integer_value(json_object_get(value, "at_ms"))};
    encoder_close(&encoder);
    arena_clear(&scratch);
    return json || status_set(status, CODE_UNKNOWN, "cannot write an event as JSON");
}

static bool read_page(struct backlog *backlog, const msgpack_object *body, struct status *status)
{
    const msgpack_object *events = document_find_as(body, "events", MSGPACK_OBJECT_ARRAY);
    const msgpack_object *cursor = document_find_as(body, "cursor", MSGPACK_OBJECT_STR);
    if (!events || !cursor)
        return status_set(status, CODE_UNKNOWN, "the reply is not a page of events");
    const msgpack_object_array *list = &events->via.array;
    backlog->events = ARENA_ARRAY(&backlog->arena, struct backlog_event, list->size);
    for (size_t i = 0; i < list->size; i++)
        if (!read_event(&backlog->arena, &list->ptr[i], &backlog->events[i], status))
            return false;
    backlog->count = list->size;
    backlog->cursor = arena_bytes(&backlog->arena, document_bytes(cursor)).data;
    return true;
}

bool backlog_read(struct backlog *backlog, struct bytes envelope, struct status *status)
{
    struct document document;
    if (!document_open(&document, envelope, DOCUMENT_MAX_VALUES, status))
        return false;
    bool is_read =
        read_page(backlog, document_find_as(&document.root, "body", MSGPACK_OBJECT_MAP), status);
    document_close(&document);
    return is_read;
}

void backlog_clear(struct backlog *backlog)
{
    arena_clear(&backlog->arena);
    *backlog = (struct backlog){0};
}

const char *backlog_post_id(struct arena *arena, const struct backlog *backlog, size_t count)
{
    const struct backlog_event *events = backlog->events + backlog->delivered;
    return arena_printf(arena, "msg_%s_%s", events[0].id, events[count - 1].id);
}

const char *backlog_post_body(struct arena *arena, const struct backlog *backlog, size_t count)
{
    GString *body = g_string_new("{\"events\":[");
    for (size_t i = 0; i < count; i++) {
        g_string_append(body, i > 0 ? "," : "");
        g_string_append(body, backlog->events[backlog->delivered + i].json);
    }
    g_string_append(body, "]}");
    return arena_adopt(arena, g_string_free(body, false), g_free);
}
