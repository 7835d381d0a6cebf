#include "services/gateway/long_poll.h"

#include "lib/base/clock.h"
#include "lib/codec/document.h"
#include "lib/feed/feed.h"

enum { MAX_CALL_WAIT_MS = 2000 };

struct long_poll long_poll_begin(const struct target *target)
{
    gint64 wait_ms = 0;
    bool waits = g_ascii_string_to_signed(target_parameter(target, "wait_ms"), 10, 1,
                                          FEED_MAX_WAIT_MS, &wait_ms, NULL);
    return (struct long_poll){waits ? clock_now_ms() + wait_ms : 0};
}

static void add_parameter(GPtrArray *parameters, const char *name, const char *value)
{
    g_ptr_array_add(parameters, (void *)name);
    g_ptr_array_add(parameters, (void *)value);
}

int64_t long_poll_aim(const struct long_poll *poll, struct arena *arena, struct target *target)
{
    if (!poll->until_ms)
        return 0;
    int64_t left_ms = poll->until_ms - clock_now_ms();
    int wait_ms = (int)CLAMP(left_ms, 0, MAX_CALL_WAIT_MS);
    GPtrArray *parameters = arena_list(arena);
    for (char **pair = target->parameters; *pair; pair += 2) {
        bool is_start = text_equal(pair[0], "after") || text_equal(pair[0], "from_now");
        if (text_equal(pair[0], "wait_ms"))
            add_parameter(parameters, pair[0], arena_printf(arena, "%d", wait_ms));
        else if (!is_start || !poll->cursor)
            add_parameter(parameters, pair[0], pair[1]);
    }
    if (poll->cursor)
        add_parameter(parameters, "after", poll->cursor);
    g_ptr_array_add(parameters, NULL);
    target->parameters = (char **)parameters->pdata;
    return wait_ms;
}

void long_poll_hear(struct long_poll *poll, struct arena *arena, const struct rpc_outcall *call)
{
    struct document answer;
    struct status unread;
    poll->cursor = NULL;
    if (!poll->until_ms || call->status.code != CODE_OK ||
        !document_open(&answer, call->envelope, DOCUMENT_MAX_VALUES, &unread))
        return;
    const msgpack_object *page = document_find_as(&answer.root, "body", MSGPACK_OBJECT_MAP);
    const msgpack_object *events = document_find_as(page, "events", MSGPACK_OBJECT_ARRAY);
    const msgpack_object *cursor = document_find_as(page, "cursor", MSGPACK_OBJECT_STR);
    if (events && events->via.array.size == 0 && cursor)
        poll->cursor = arena_bytes(arena, document_bytes(cursor)).data;
    document_close(&answer);
}

bool long_poll_goes_on(const struct long_poll *poll)
{
    return poll->cursor && clock_now_ms() < poll->until_ms;
}
