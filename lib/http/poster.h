#pragma once

/* Posts signed JSON to one URL of the shop's, from a thread of its own. Any thread may call these,
 * and none waits for the network. A post may arrive twice; see `is_foreign` in client.h. */

#include "lib/http/client.h"
#include "lib/runtime/settings.h"

typedef struct poster poster;

struct poster_config {
    const char *url, *secrets;
    /* Optional: goes as a bearer token. */
    struct bytes token;
    const struct tls_files *tls;
};

/* It and its arena are in use until `done`. */
struct post {
    /* The caller sets these. The last is optional. */
    struct arena *arena;
    const char *id, *body;
    int64_t deadline_ms;
    /* Must not block. It may run on any thread, and before `poster_send` returns. */
    void (*done)(struct post *post);
    const char *traceparent;

    /* OK after a 2xx. Otherwise a retryable code, with a message that is fit for a log. */
    struct status status;
    /* 0 if no answer came. */
    int http_status;
    struct bytes reply;

    /* The poster's own. */
    struct http_exchange exchange;
    poster *poster;
    GList link;
};

struct setting setting_webhook_secret(const char **target);
/* For the setting that has the URL. */
bool poster_validate_url(struct arena *arena, const char *url, struct status *status);

/* Fails only on a bad setting. The host's name is looked up now, and again every few seconds. */
poster *poster_open(const struct poster_config *config, struct status *status);
void poster_send(poster *poster, struct post *post);
/* Soon fails the posts that are not done. */
void poster_cancel(poster *poster);
/* Fails every post, now and from now on, and waits for their `done`. Accepts NULL. */
void poster_stop(poster *poster);
/* Stops and frees. Accepts NULL. */
void poster_free(poster *poster);
