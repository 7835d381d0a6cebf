#include "lib/http/poster.h"

#include "lib/base/clock.h"
#include "lib/base/mailbox.h"
#include "lib/base/ticker.h"
#include "lib/http/signature.h"

#include <inttypes.h>

enum {
    /* Each is a file descriptor, which the rest of the program needs too. Further posts wait. */
    MAX_CONNECTIONS = 256,
    LOOKUP_PERIOD_MS = 5000,
    /* A post that gets no answer brings the next lookup forward, as far as this. */
    LOOKUP_GAP_MS = 200,
};

struct poster {
    struct arena arena;
    struct http_target target;
    GPtrArray *keys;
    struct mailbox mailbox;
    ticker *resolver;
    pthread_t thread;

    /* The thread's own. */
    http_client *client;
    bool has_addresses;
    GQueue waiting;

    pthread_mutex_t mutex;
    char **new_addresses;
    struct status lookup_failure;
    bool is_cancelled, is_stopped;
};

static const struct status given_up = {CODE_UNAVAILABLE, "", "the post was given up"};

static bool validate_secrets(struct arena *arena, const char *secrets, struct status *status)
{
    return signature_read_keys(arena, secrets, status) != NULL;
}

struct setting setting_webhook_secret(const char **target)
{
    return (struct setting){"webhook-secret",
                            SETTING_SECRET,
                            target,
                            "SECRET",
                            "signs what is posted: whsec_ and base64; of several with commas, each",
                            .validate = validate_secrets};
}

bool poster_validate_url(struct arena *arena, const char *url, struct status *status)
{
    struct http_target target;
    return http_target_parse(arena, url, &target, status);
}

/* After a failure the old addresses stay, since they may well outlast the name server's trouble. */
static void look_up(poster *poster)
{
    struct status failure = {0};
    char **addresses = url_look_up(&poster->target.url, &failure);
    pthread_mutex_lock(&poster->mutex);
    if (addresses) {
        g_strfreev(poster->new_addresses);
        poster->new_addresses = addresses;
    } else {
        poster->lookup_failure = failure;
    }
    pthread_mutex_unlock(&poster->mutex);
}

static struct pause look_up_again(void *poster)
{
    look_up(poster);
    return (struct pause){LOOKUP_GAP_MS, LOOKUP_PERIOD_MS};
}

static void fail(struct post *post, const struct status *cause)
{
    post->status = *cause;
    post->done(post);
}

static void on_done(void *context, int http_status, struct bytes reply)
{
    struct post *post = context;
    post->http_status = http_status;
    post->reply = arena_bytes(post->arena, reply.size > 0 ? reply : bytes_of(""));
    if (http_status == 0)
        ticker_wake(post->poster->resolver);
    else if (http_status / 100 == 2)
        post->status = (struct status){0};
    else
        status_set(&post->status, CODE_UNAVAILABLE, "%s answered with HTTP status %d%s",
                   post->poster->target.authority, http_status,
                   http_status / 100 == 3 ? ", and redirects are not followed" : "");
    post->done(post);
}

static void sign_and_send(poster *poster, struct post *post)
{
    const char *now = arena_printf(post->arena, "%" PRId64, g_get_real_time() / G_USEC_PER_SEC);
    const char *signature = signature_make(post->arena, poster->keys, post->id, now, post->body);
    bool is_traced = post->traceparent && *post->traceparent;
    const char *headers[][2] = {{"User-Agent", "Lockstock/" LOCKSTOCK_VERSION},
                                {"webhook-id", post->id},
                                {"webhook-timestamp", now},
                                {"webhook-signature", signature},
                                {is_traced ? "traceparent" : NULL, post->traceparent},
                                {NULL}};
    post->exchange =
        (struct http_exchange){"",
                               post->body,
                               post->deadline_ms,
                               on_done,
                               post,
                               &post->status,
                               .headers = arena_copy(post->arena, headers, sizeof headers)};
    http_client_send(poster->client, &post->exchange);
}

/* Returns the first deadline of those that still wait. */
static int64_t send_waiting(poster *poster, const struct status *lookup_failure)
{
    static const struct status too_late = {CODE_DEADLINE_EXCEEDED, "",
                                           "the time ran out before the post was sent"};
    int64_t now_ms = clock_now_ms();
    int64_t next_ms = now_ms + MINUTE_MS;
    for (GList *link = poster->waiting.head, *next = NULL; link; link = next) {
        struct post *post = link->data;
        next = link->next;
        if (post->deadline_ms > now_ms && http_client_load(poster->client) >= MAX_CONNECTIONS) {
            next_ms = MIN(next_ms, post->deadline_ms);
            continue;
        }
        g_queue_unlink(&poster->waiting, link);
        if (post->deadline_ms <= now_ms) {
            fail(post, &too_late);
        } else if (poster->has_addresses) {
            sign_and_send(poster, post);
        } else {
            ticker_wake(poster->resolver);
            fail(post, lookup_failure);
        }
    }
    return next_ms;
}

static void *run(void *context)
{
    poster *poster = context;
    for (;;) {
        pthread_mutex_lock(&poster->mutex);
        GQueue posts = mailbox_take(&poster->mailbox);
        char **addresses = g_steal_pointer(&poster->new_addresses);
        struct status lookup_failure = poster->lookup_failure;
        bool is_stopped = poster->is_stopped;
        bool is_cancelled = poster->is_cancelled || is_stopped;
        poster->is_cancelled = false;
        pthread_mutex_unlock(&poster->mutex);

        for (GList *link = NULL; (link = g_queue_pop_head_link(&posts));)
            g_queue_push_tail_link(&poster->waiting, link);
        if (addresses) {
            http_client_set_addresses(poster->client, addresses);
            poster->has_addresses = true;
        }
        if (is_cancelled) {
            http_client_cancel(poster->client, &given_up);
            while (poster->waiting.head)
                fail(g_queue_pop_head_link(&poster->waiting)->data, &given_up);
        }
        if (is_stopped)
            return NULL;
        http_client_run(poster->client, send_waiting(poster, &lookup_failure) * 1000);
    }
}

poster *poster_open(const struct poster_config *config, struct status *status)
{
    poster *poster = g_new(struct poster, 1);
    *poster = (struct poster){.mutex = PTHREAD_MUTEX_INITIALIZER};
    struct arena *arena = &poster->arena;
    poster->keys = signature_read_keys(arena, config->secrets, status);
    if (poster->keys && http_target_parse(arena, config->url, &poster->target, status))
        poster->client =
            http_client_new(arena,
                            &(struct http_client_config){poster->target, config->token, config->tls,
                                                         .is_foreign = true},
                            status);
    if (!poster->client) {
        arena_clear(arena);
        g_free(poster);
        return NULL;
    }
    mailbox_open(&poster->mailbox);
    http_client_watch(poster->client, poster->mailbox.signal);
    look_up(poster);
    poster->resolver = ticker_start("lookup", look_up_again, poster);
    poster->thread = thread_start("poster", run, poster);
    return poster;
}

void poster_send(poster *poster, struct post *post)
{
    post->poster = poster;
    post->link = (GList){post};
    post->http_status = 0;
    pthread_mutex_lock(&poster->mutex);
    bool is_stopped = poster->is_stopped;
    if (!is_stopped)
        mailbox_post(&poster->mailbox, &post->link);
    pthread_mutex_unlock(&poster->mutex);
    if (is_stopped)
        fail(post, &given_up);
}

/* Returns whether the flag was down. */
static bool raise_flag(poster *poster, bool *flag)
{
    pthread_mutex_lock(&poster->mutex);
    bool was_down = !*flag;
    *flag = true;
    pthread_mutex_unlock(&poster->mutex);
    mailbox_wake(&poster->mailbox);
    return was_down;
}

void poster_cancel(poster *poster)
{
    raise_flag(poster, &poster->is_cancelled);
}

void poster_stop(poster *poster)
{
    if (poster && raise_flag(poster, &poster->is_stopped))
        pthread_join(poster->thread, NULL);
}

void poster_free(poster *poster)
{
    if (!poster)
        return;
    poster_stop(poster);
    ticker_free(poster->resolver);
    g_strfreev(poster->new_addresses);
    arena_clear(&poster->arena);
    mailbox_close(&poster->mailbox);
    pthread_mutex_destroy(&poster->mutex);
    g_free(poster);
}
