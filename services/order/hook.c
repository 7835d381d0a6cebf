#include "services/order/hook.h"

#include "lib/codec/decode.h"
#include "lib/codec/encode.h"
#include "lib/codec/json.h"
#include "lib/http/poster.h"
#include "lib/rpc/address.h"
#include "lib/rpc/client.h"
#include "lib/rpc/tokens.h"
#include "lockstock/v1/hook.pb-c.h"

enum { HTTP_CONFLICT = 409 };

struct hook {
    ProtobufCService http_stub;
    /* One of these. */
    poster *poster;
    rpc_client *client;
};

/* One call over HTTP. */
struct hook_post {
    /* Not the call's, since an Amend may be asked about many times, and its order be large. */
    struct arena arena;
    struct post post;
    struct rpc_outcall *call;
    ProtobufCClosure done;
};

static bool is_http(const char *url)
{
    return g_ascii_strncasecmp(url, "http", strlen("http")) == 0;
}

static bool validate_url(struct arena *arena, const char *url, struct status *status)
{
    return is_http(url) ? poster_validate_url(arena, url, status)
                        : address_parse_list(arena, url, status) != NULL;
}

struct setting setting_hook_url(const char **target)
{
    return (struct setting){
        "hook-url",
        SETTING_SECRET,
        target,
        "URL",
        "whom to ask after the stock is locked: http[s]://host/path, or a HookService",
        .validate = validate_url};
}

/* Empty if there is none. Whatever else the body is, the order is refused. */
static const char *read_message(struct arena *arena, struct bytes body)
{
    const char *text = arena_adopt(arena, g_utf8_make_valid(body.data, (gssize)body.size), g_free);
    const json_t *refusal = json_adopt(arena, json_loads(text, JSON_DECODE_INT_AS_REAL, NULL));
    const char *message = json_string_value(json_object_get(refusal, "message"));
    return message ? message : "";
}

static void on_answer(struct post *post)
{
    struct hook_post *asked = CONTAINER_OF(post, struct hook_post, post);
    struct rpc_outcall *call = asked->call;
    ProtobufCClosure done = asked->done;
    call->status = post->status;
    if (post->http_status == HTTP_CONFLICT)
        status_set(&call->status, CODE_FAILED_PRECONDITION, "%s",
                   read_message(post->arena, post->reply));
    call->reply = call->status.code == CODE_OK
                      ? message_new(call->arena, &ls__check_response__descriptor)
                      : NULL;
    arena_clear(&asked->arena);
    done(call->reply, call);
}

static const char *write_json(struct arena *arena, const ProtobufCMessage *order,
                              struct status *status)
{
    struct arena scratch = {0};
    const json_t *value = json_from_msgpack(&scratch, encode_to_arena(&scratch, order), status);
    char *text = value ? json_dumps(value, JSON_COMPACT) : NULL;
    arena_clear(&scratch);
    if (!text)
        status_set(status, CODE_INTERNAL, "cannot write the order as JSON");
    return arena_adopt(arena, text, free);
}

static void post_order(ProtobufCService *stub, G_GNUC_UNUSED unsigned method,
                       const ProtobufCMessage *order, ProtobufCClosure done, void *outcall)
{
    struct rpc_outcall *call = outcall;
    struct hook_post *asked = ARENA_NEW(call->arena, struct hook_post);
    struct arena *arena = &asked->arena;
    *asked = (struct hook_post){.call = call, .done = done};
    /* Each question is a new message: a hook that drops repeated ids must still answer this one. */
    g_autofree char *id = g_uuid_string_random();
    asked->post = (struct post){arena,     arena_printf(arena, "msg_%s", id),
                                NULL,      call->deadline_ms,
                                on_answer, call->traceparent};
    asked->post.body = write_json(arena, order, &asked->post.status);
    if (asked->post.body)
        poster_send(CONTAINER_OF(stub, hook, http_stub)->poster, &asked->post);
    else
        on_answer(&asked->post);
}

static bool validate_for_http(const struct hook_config *config, struct status *status)
{
    for (const char *at = config->token; *at; at++)
        if (!g_ascii_isprint(*at))
            return status_invalid(status, "LOCKSTOCK_HOOK_TOKEN (--hook-token) must be printable "
                                          "ASCII for an HTTP hook");
    return *config->secrets ||
           status_invalid(status, "LOCKSTOCK_WEBHOOK_SECRET (--webhook-secret) is required "
                                  "when LOCKSTOCK_HOOK_URL is http:// or https://");
}

hook *hook_open(const struct hook_config *config, const struct tls_files *tls,
                struct status *status)
{
    hook hook = {{&ls__hook_service__descriptor, post_order}};
    /* The hook is the shop's code, and never sees the token that may do everything. */
    if (!is_http(config->url))
        hook.client = rpc_client_open(&(struct rpc_client_config){&ls__hook_service__descriptor,
                                                                  config->url, config->token,
                                                                  .is_foreign = true, .tls = *tls},
                                      status);
    else if (validate_for_http(config, status))
        hook.poster = poster_open(
            &(struct poster_config){config->url, config->secrets, tokens_first(config->token), tls},
            status);
    return hook.client || hook.poster ? g_memdup2(&hook, sizeof hook) : NULL;
}

ProtobufCService *hook_stub(hook *hook)
{
    return hook->client ? rpc_client_stub(hook->client) : &hook->http_stub;
}

void hook_stop(hook *hook)
{
    if (!hook)
        return;
    rpc_client_stop(hook->client);
    poster_stop(hook->poster);
}

void hook_free(hook *hook)
{
    if (!hook)
        return;
    rpc_client_free(hook->client);
    poster_free(hook->poster);
    g_free(hook);
}
