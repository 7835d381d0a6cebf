#include "lib/mq/members.h"

#include "lib/base/clock.h"
#include "lib/codec/json.h"
#include "lib/http/client.h"

enum { TIMEOUT_MS = 2000, HTTP_OK = 200 };

struct answer {
    struct arena *arena;
    int http_status;
    const json_t *body;
};

bool mq_validate_management_urls(struct arena *arena, const char *urls, struct status *status)
{
    struct http_target target;
    for (char **url = url_split_list(arena, urls); *url; url++)
        if (!http_target_parse(arena, *url, &target, status))
            return false;
    return true;
}

static void keep_answer(void *context, int http_status, struct bytes reply)
{
    struct answer *answer = context;
    answer->http_status = http_status;
    answer->body = json_adopt(answer->arena, json_loadb(reply.data, reply.size, 0, NULL));
}

static const json_t *describe_queue(struct arena *arena, http_client *client,
                                    const struct url *broker, const char *queue,
                                    struct status *status)
{
    const char *login = arena_printf(arena, "%s:%s", broker->user, broker->password);
    char *encoded =
        arena_adopt(arena, g_base64_encode((const guchar *)login, strlen(login)), g_free);
    char *vhost = arena_adopt(arena, g_uri_escape_string(broker->path, NULL, false), g_free);
    struct answer answer = {arena};
    struct http_exchange exchange = {
        arena_printf(arena, "api/queues/%s/%s?columns=members,online", vhost, queue),
        .deadline_ms = clock_now_ms() + TIMEOUT_MS,
        .done = keep_answer,
        .context = &answer,
        .failure = status,
        .headers =
            (const char *const[]){"Authorization", arena_printf(arena, "Basic %s", encoded), NULL}};
    http_client_send(client, &exchange);
    while (http_client_load(client) > 0)
        http_client_run(client, g_get_monotonic_time() + G_USEC_PER_SEC);
    if (answer.http_status == HTTP_OK && json_is_array(json_object_get(answer.body, "online")))
        return answer.body;
    if (answer.http_status != 0)
        status_set(status, CODE_UNAVAILABLE,
                   "the management plugin lists no members of %s (HTTP %d); the broker's user "
                   "needs the tag \"monitoring\"",
                   queue, answer.http_status);
    return NULL;
}

static bool ask_node(struct arena *arena, const struct mq_source *source, const char *url,
                     struct mq_members *members, struct status *status)
{
    const struct url *broker = source->nodes->pdata[0];
    if (broker->is_secure && g_ascii_strncasecmp(url, "https:", strlen("https:")) != 0)
        return status_invalid(status, "with amqps, the management URL must be https too, or the "
                                      "broker's password would travel in the clear");
    http_client *client = http_client_open(arena, url, (struct bytes){0}, &source->tls, status);
    if (!client)
        return false;
    *members = (struct mq_members){.spare = INT64_MAX};
    for (const struct mq_queue *queue = source->topology->queues; queue->name; queue++) {
        const json_t *found = describe_queue(arena, client, broker, queue->name, status);
        if (!found)
            return false;
        int64_t running = (int64_t)json_array_size(json_object_get(found, "online"));
        int64_t majority = (int64_t)json_array_size(json_object_get(found, "members")) / 2 + 1;
        int64_t spare = MAX(running - majority, 0);
        if (spare < members->spare || (spare == members->spare && running < members->running))
            *members = (struct mq_members){running, spare};
    }
    return true;
}

bool mq_count_members(const struct mq_source *source, const char *urls, struct mq_members *members,
                      struct status *status)
{
    struct arena arena = {0};
    bool is_counted = false;
    for (char **url = url_split_list(&arena, urls); *url && !is_counted; url++)
        is_counted = ask_node(&arena, source, *url, members, status);
    arena_clear(&arena);
    return is_counted;
}
