#include "lib/codec/json.h"
#include "services/load/channel.h"

/* For an error page from something in front of the gateway. */
static enum code code_of_status(int http_status)
{
    if (http_status == 502 || http_status == 503)
        return CODE_UNAVAILABLE;
    if (http_status == 429)
        return CODE_RESOURCE_EXHAUSTED;
    return http_status == 504 ? CODE_DEADLINE_EXCEEDED : CODE_UNKNOWN;
}

static void read_error(struct channel_call *call, int http_status, struct bytes text)
{
    const char *name = "";
    const char *reason = "";
    const char *message = "";
    json_t *error = json_parse(call->arena, text, &call->status);
    bool is_ours = json_unpack(error, "{ss s?s s?s}", "code", &name, "reason", &reason, "message",
                               &message) == 0;
    call->retry_after_ms =
        json_integer_value(json_object_get(json_object_get(error, "details"), "retry_after_ms"));
    enum code code = code_from_name(bytes_of(name));
    if (!is_ours || code == CODE_OK)
        status_set(&call->status, code_of_status(http_status),
                   "HTTP status %d, and not from a Lockstock gateway", http_status);
    else if (text_equal(reason, "NO_SUCH_ROUTE"))
        /* As NOT_FOUND, it would pass for an answer about an order. */
        status_invalid(&call->status, "--gateway-url has a wrong path: %s", message);
    else
        status_set_reason(&call->status, code, reason, "%s", message);
}

static void on_done(void *context, int http_status, struct bytes reply)
{
    struct channel_call *call = context;
    struct status ignored;
    if (http_status == 200 && call->wants_reply)
        call->reply = json_parse(call->arena, reply, &ignored);
    else if (http_status != 200 && http_status != 0)
        read_error(call, http_status, reply);
    channel_finish(call);
}

static const char *escape(struct arena *arena, const json_t *value)
{
    if (json_is_integer(value))
        return arena_printf(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return arena_adopt(arena, g_uri_escape_string(json_string_value(value), NULL, false), g_free);
}

void channel_send_http(struct channel_call *call, const char *route,
                       const ProtobufCMessage *request)
{
    struct arena *arena = call->arena;
    json_t *fields = json_from_request(arena, request);
    struct http_exchange *exchange = ARENA_NEW(arena, struct http_exchange);
    const char *target = strchr(route, '/') + 1;
    const char *brace = strchr(target, '{');
    if (brace) {
        const char *name = arena_printf(arena, "%.*s", (int)strcspn(brace + 1, "}"), brace + 1);
        target = arena_printf(arena, "%.*s%s%s", (int)(brace - target), target,
                              escape(arena, json_object_get(fields, name)), strchr(brace, '}') + 1);
        json_object_del(fields, name);
    }
    const char *body = NULL;
    if (g_str_has_prefix(route, "POST"))
        body = arena_adopt(arena, json_dumps(fields, JSON_COMPACT), free);
    for (void *at = json_object_iter(fields); at && !body; at = json_object_iter_next(fields, at))
        target = arena_printf(arena, "%s%c%s=%s", target, strchr(target, '?') ? '&' : '?',
                              json_object_iter_key(at), escape(arena, json_object_iter_value(at)));
    *exchange =
        (struct http_exchange){target, body, call->deadline_ms, on_done, call, &call->status};
    http_client_send(call->channel->gateway, exchange);
}
